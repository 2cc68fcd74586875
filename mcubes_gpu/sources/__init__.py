"""Whatever has a surface: a scene, a formula, a function, a volume or particles.

Each is a `Source`, which knows its grid and how to fill a 3D texture. Later stages see only the
texture.
"""
