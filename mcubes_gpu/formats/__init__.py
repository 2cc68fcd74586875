"""Files: one reader or writer to a module, found by extension. Plain arrays go in and out.

A module is imported only when its format is met, and its library with it.
"""
