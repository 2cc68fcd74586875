"""Meshing one surface of a source of any size: a plan cuts it into bricks, which are then welded.

A brick is meshed by the shaders that mesh a whole source, from its own samples and a halo around
them, here or on a cluster. A source that fits is one brick.
"""
