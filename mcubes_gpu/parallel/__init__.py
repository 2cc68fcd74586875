"""Data-parallel building blocks. Nothing here knows of cubes."""

__all__: list[str] = []
