"""The area of the shape that a mask was sampled from.

The faces of a mask's voxels overstate that area by up to three quarters, and its mesh by up to a
third, since both have steps. But a patch of steps has the right area as seen along the true normal.
So the area is the sum of each face's area vector, dotted with an estimate of that normal.

An error in the normals can only lose area, and there are two estimates. Blurring the faces' normals
suits curves, but rounds off edges. The proportions of the steps keep edges and thin plates, but cut
across tight curves. The larger area is the better one.
"""

import itertools

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, Indices, Mask
from mcubes_gpu.core.box import box_of, grown, slices
from mcubes_gpu.geometry import Grid, lengths

_MAX_BLUR_ROUNDS = 200
_LONG = 3  # in voxels: where two runs of faces this long meet, the shape has an edge


def voxel_faces(padded: Mask, box: Box) -> Indices:
    """List the outer faces of a mask's voxels in `box`. `padded` has one more voxel on every side.

    A row has a face's lowest corner, the axis that it lies across, and 1 or -1 for the way out.
    The voxel i has the corners i and i + 1.
    """
    rows, inner = [], grown(box_of(padded.shape), (-1, -1, -1))
    for axis, sign in itertools.product(range(3), (-1, 1)):
        is_outer = padded & ~np.roll(padded, -sign, axis)
        corners = np.argwhere(is_outer[slices(inner)]) + [along.start for along in box]
        corners[:, axis] += sign > 0
        rows.append(np.column_stack([corners, np.tile([axis, sign], (len(corners), 1))]))
    return np.concatenate(rows)


def mask_area(faces: Indices, grid: Grid) -> float:
    """Estimate the area from all of a mask's `voxel_faces`."""
    corners, axes, signs, shape = faces[:, :3].T, faces[:, 3], faces[:, 4], np.add(grid.shape, 1)

    # These two turn an area vector or a normal from index space into world space.
    depths = np.column_stack([grid.thicknesses(a).take(corners[a], mode="clip") for a in range(3)])
    stretch = depths.prod(axis=1, keepdims=True) / depths
    to_world = np.linalg.inv(grid.axes) * abs(np.linalg.det(grid.axes))
    areas = (np.eye(3)[axes] * signs[:, None] * stretch) @ to_world

    sides = np.linalg.norm(grid.axes, axis=0)
    terrace = (sides.max() / sides).prod()  # the faces on a typical step, which the blur must span
    rounds = min(round(2 + 2 * terrace**0.75), _MAX_BLUR_ROUNDS)
    blurred = _blurred(areas, corners, axes, shape, rounds)
    stepped = (_step_normals(faces, shape) * stretch) @ to_world
    return max(_area_along(normals, areas) for normals in (blurred, stepped))


def _area_along(normals: Floats, areas: Floats) -> float:
    return float((np.vecdot(areas, normals) / np.maximum(lengths(normals), 1e-300)).sum())


def _blurred(areas: Floats, corners: Indices, axes: Indices, shape: Array, rounds: int) -> Floats:
    """In each round, average the faces at each corner, and then the corners of each face."""
    from scipy.sparse import csr_array

    strides = np.array([shape[1] * shape[2], shape[2], 1])
    first, second = strides[axes - 1], strides[axes - 2]
    keys = (strides @ corners)[:, None] + np.column_stack(
        [0 * first, first, second, first + second]
    )
    _, columns, counts = np.unique(keys.ravel(), return_inverse=True, return_counts=True)
    starts = np.arange(0, keys.size + 1, 4)
    to_faces = csr_array((np.full(keys.size, 0.25), columns, starts))
    to_corners = csr_array((1 / counts[columns], columns, starts)).T
    for _ in range(rounds):
        areas = to_faces @ (to_corners @ areas)
    return areas


class _Runs:
    """Straight rows of faces that lie across one axis, and follow each other along another."""

    def __init__(self, faces: Indices, across: int, along: int, shape: Array) -> None:
        corners, signs = faces[:, :3].T, faces[:, 4]
        rows = (corners[3 - across - along] * shape[across] + corners[across]) * 2 + (signs > 0)
        keys = rows * shape[along] + corners[along]
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-2) != 1)
        self.lengths = np.diff(starts, append=len(keys))
        self.of_face = np.empty_like(order)
        self.of_face[order] = np.repeat(np.arange(len(starts)), self.lengths)
        self.signs = signs[order[starts]]
        ends = np.tile(corners[:, order[starts]], 2)  # every run's start, and then every run's end
        ends[along, len(starts) :] += self.lengths
        self.ends = np.ravel_multi_index(tuple(ends), tuple(shape))


def _step_normals(faces: Indices, shape: Array) -> Floats:
    """Tilt each face, in both slices through it, by the heights of the steps at its run's ends."""
    normals = np.eye(3)[faces[:, 3]] * faces[:, 4:]
    across = [np.flatnonzero(faces[:, 3] == axis) for axis in range(3)]
    for a, b in itertools.combinations(range(3), 2):
        treads, risers = _Runs(faces[across[a]], a, b, shape), _Runs(faces[across[b]], b, a, shape)
        # At each end a run meets one of the other kind. Where four meet, two of them share a voxel.
        of_treads = np.argsort(2 * treads.ends + np.tile(treads.signs < 0, 2))
        of_risers = np.argsort(2 * risers.ends + np.repeat([1, 0], len(risers.signs)))
        next_risers, next_treads = np.empty_like(of_treads), np.empty_like(of_risers)
        next_risers[of_treads] = of_risers % len(risers.signs)
        next_treads[of_risers] = of_treads % len(treads.signs)
        next_risers, next_treads = next_risers.reshape(2, -1), next_treads.reshape(2, -1)
        normals[across[a], b] = _slopes(treads, risers, next_risers, next_treads)
        normals[across[b], a] = _slopes(risers, treads, next_treads, next_risers)
    return normals


def _slopes(runs: _Runs, others: _Runs, neighbours: Indices, others_neighbours: Indices) -> Floats:
    """Return each face's slope. The (2, n) `neighbours` are the others at the runs' two ends."""
    heights, signs = others.lengths[neighbours], others.signs[neighbours]
    is_summit = signs[0] != signs[1]  # or a trough
    other_is_summit = np.not_equal(*runs.signs[others_neighbours])[neighbours]
    is_edge = (np.minimum(heights, runs.lengths) >= _LONG) | is_summit & other_is_summit
    slopes = np.where(is_edge, 0, heights).mean(axis=0) / runs.lengths
    slopes[is_summit] /= 2  # a summit is level in its middle
    return np.asarray((slopes * signs[0])[runs.of_face])
