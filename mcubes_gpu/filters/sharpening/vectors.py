"""Arrays of vectors whose first axis is the coordinate, which is quickest in NumPy."""

import numpy as np

from mcubes_gpu.core import Array


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("i...,i...->...", a, b))


def cross(a: Array, b: Array) -> Array:
    return np.array([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(length(vectors), 1e-30)


def intersect_planes(near: Array, points: Array, normals: Array, free: Array) -> Array:
    """Intersect three planes, or two at the point nearest to `near`. Parallel planes give 1e9.

    `points` and `normals` are (3, planes, n). The result differs from `near` only on `free` axes.
    """
    heights = dot(points - near[:, None], normals)
    a, b, *third = np.moveaxis(normals * free[:, None], 1, 0)
    along = cross(a, b)
    c = third[0] if third else along
    moves = heights[0] * cross(b, c) + heights[1] * cross(c, a)
    moves += heights[2] * along if third else 0
    volume = dot(along, c)
    return np.where(abs(volume) > 1e-6, near + moves / np.where(volume, volume, 1), 1e9)
