"""From a list of surfaces with their styles to a picture."""
