"""`info --check`, which compares a driver's results with NumPy's."""
