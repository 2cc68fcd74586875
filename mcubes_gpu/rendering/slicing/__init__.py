"""Slices: a source's real values on planes of the world, with the outlines of its surfaces.

    Plane -> Cut -> a Section for each 3D texture -> the Slice drawable

A `Cut` is where a plane meets the grid, and a `Section` is a 3D texture resampled there into a 2D
one. A live surface's outline is the contour of its own samples, which the fragment shader finds,
so a new level costs nothing. A finished mesh may have been filtered, so it is intersected instead.
"""
