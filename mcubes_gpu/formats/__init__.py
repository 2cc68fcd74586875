"""Files: one reader or writer to a module, found by extension.

A module is imported only when its format is met, and its library with it.
"""
