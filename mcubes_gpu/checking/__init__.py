"""`info --check`: whether a driver gives the answers that NumPy does."""
