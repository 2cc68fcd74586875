"""The cross-sections of tubes."""

import functools

import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

import mcubes_gpu as mc
from mcubes_gpu.core.arrays import components


def smoothed_sections(data, level, rounds):
    """Yield the share of its area that each thin section of a skeleton keeps, in random order."""
    rough, smooth = (mc.extract(data, level, closed=True, smooth=n) for n in (0, rounds))
    tree = KDTree(np.argwhere(skeletonize(data >= level)))
    for place in np.random.default_rng(0).permutation(tree.data):
        if not 5 <= len(near := tree.data[tree.query_ball_point(place, 3.5)]) <= 8:
            continue  # an end or a fork
        along = np.linalg.svd(near - near.mean(axis=0))[2][0]
        before, *beside = (section(rough, place + step * along, along) for step in (0, -1, 1))
        if before < np.pi * 1.5**2 and np.isfinite(beside).all():  # a bump on a wall is no tube
            yield section(smooth, place, along) / before


def section(mesh, point, direction, reach=6):
    """The area of the smallest loop around `point` in the plane across `direction`, or NaN."""
    faces = mesh.faces[_first_corners(mesh).query_ball_point(point, reach)]
    used, faces = np.unique(faces, return_inverse=True)
    points = mesh.vertices[used] - np.asarray(point, float)
    heights = points @ direction + 1e-7
    tails, heads = faces.reshape(-1, 3), np.roll(faces.reshape(-1, 3), -1, axis=1)
    cuts, keys = [], []
    for a, b in ((tails, heads), (heads, tails)):  # each cut face has a side up and a side down
        rises = (heights[a] < 0) & (heights[b] >= 0)
        low, high = a[rises], b[rises]
        share = heights[low] / (heights[low] - heights[high])
        cuts.append(points[low] + share[:, None] * (points[high] - points[low]))
        keys.append(low * len(points) + high)
    _, ends = np.unique(keys, return_inverse=True)
    ends = ends.reshape(2, -1)
    loops = components(ends.max(initial=0) + 1, *ends)[ends[0]]
    areas = np.cross(*cuts) @ direction / 2
    turns = np.bincount(loops, np.arctan2(2 * areas, np.vecdot(*cuts)))
    around = abs(np.bincount(loops, areas))[np.isclose(abs(turns), 2 * np.pi)]
    return around.min() if len(around) else np.nan


@functools.lru_cache(maxsize=2)
def _first_corners(mesh):
    return KDTree(mesh.vertices[mesh.faces[:, 0]])
