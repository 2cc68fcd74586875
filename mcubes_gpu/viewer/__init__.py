"""The window. What it shows is a `State`, which works and is tested without one."""
