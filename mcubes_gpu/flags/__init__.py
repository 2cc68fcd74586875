"""The command line's flags: one table of them, and reading and writing them by that table."""
