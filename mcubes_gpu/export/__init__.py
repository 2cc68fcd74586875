"""Writing what a command makes: mesh files, the line that reports on them, and label tables."""
