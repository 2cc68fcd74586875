"""File readers and writers. Each format's module and library are imported only when needed."""
