"""Frame-time captures: timing the modes side by side, and reporting on it."""
