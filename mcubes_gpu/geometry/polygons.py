"""Cutting polygons into triangles."""

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices
from mcubes_gpu.core.arrays import runs


def triangulated(vertices: Array, sizes: Indices, corners: Indices) -> Indices:
    """Cut the polygons of these `sizes`, whose vertices' numbers lie end to end in `corners`.

    Each becomes a fan, unless that would fold over, as it may in a concave one.
    """
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    starts, (owners, steps) = np.cumsum(sizes) - sizes, runs(np.maximum(sizes - 2, 0))
    faces = corners[starts[owners, None] + (steps[:, None] * (0, 1, 1) + (0, 1, 2))]
    a, b, c = vertices[faces.T]
    areas = np.cross(b - a, c - a)
    normals: Array = np.column_stack([np.bincount(owners, along, len(sizes)) for along in areas.T])
    for polygon in np.unique(owners[np.vecdot(areas, normals[owners]) <= 0]):
        own = corners[starts[polygon] :][: sizes[polygon]]
        first = np.searchsorted(owners, polygon)
        faces[first : first + len(own) - 2] = own[_ears(vertices[own], normals[polygon])]
    return np.asarray(faces)


def _ears(points: Floats, normal: Floats) -> Indices:
    """Cut off, one by one, convex corners whose triangles hold no other corner."""
    left, ears, at, failures = list(range(len(points))), [], 0, 0
    while len(left) > 3:
        ear = [left[(at + step) % len(left)] for step in (-1, 0, 1)]
        triangle, others = points[ear], points[left]
        inward = np.cross(normal, triangle[[1, 2, 0]] - triangle)
        is_held = (np.vecdot(others[:, None] - triangle, inward) >= 0).all(axis=1)
        is_held &= ~(others[:, None] == triangle).all(axis=2).any(axis=1)
        is_ear = (triangle[2] - triangle[0]) @ inward[0] > 0 and not is_held.any()
        if is_ear or failures > len(left):  # a polygon that crosses itself may have no ear
            ears.append(ear)
            left.remove(ear[1])
        at, failures = (at + 1) % len(left), 0 if is_ear else failures + 1
    return np.array([*ears, left])
