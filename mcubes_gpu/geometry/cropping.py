"""The block of a grid's samples that holds a box in the world, and where that box cuts it."""

import itertools
from typing import Any

import numpy as np

from mcubes_gpu.core import Box, Floats, InputError, Mask, coordinates
from mcubes_gpu.core.box import shape_of
from mcubes_gpu.geometry.grid import Grid

_TOLERANCE = 1e-4  # in cells, so that a corner on a sample adds no layer through rounding
_MAX_DRIFT = 0.01  # in cells, across a block: files round the directions of straight grids


def crop_corners(low: Any, high: Any) -> tuple[Floats, Floats]:
    """Check a crop's corners, each one number or three. Infinity leaves that side uncut."""
    try:
        first, last = (np.broadcast_to(np.asarray(end, np.float64), 3) for end in (low, high))
    except (TypeError, ValueError):
        raise InputError(
            f"A crop's corners are each one number or three, not {low!r} and {high!r}."
        ) from None
    if not (first < last).all():
        raise InputError(
            f"A crop's low corner must be below its high one on each axis, but they are "
            f"{coordinates(first)} and {coordinates(last)}. The order is x y z, then x y z."
        )
    return first, last


def block_holding(grid: Grid, low: Any, high: Any) -> Box:
    low, high = crop_corners(low, high)
    least, greatest = grid.extent()
    near = np.maximum(low, least), np.minimum(high, greatest)
    if (near[0] > near[1]).any() or _are_disjoint(grid, *near):
        raise InputError(
            f"The crop from {coordinates(low)} to {coordinates(high)} misses the volume, which "
            f"reaches from {coordinates(least)} to {coordinates(greatest)}"
            f"{'' if (near[0] > near[1]).any() else ' at a slant'}. These are world coordinates."
        )
    ends = np.where(np.isfinite([low, high]), [low, high], near)
    corners = np.array(list(itertools.product(*ends.T)))
    indices = np.linalg.solve(grid.axes, (corners - grid.origin).T)
    first, last = indices.min(axis=1), indices.max(axis=1)

    k = _covering_range(first[2], last[2], grid.places(2))
    slides = np.zeros((1, 2)) if grid.layers is None else grid.layers.slides[k]
    first, last = first[:2] - slides.max(axis=0), last[:2] - slides.min(axis=0)
    return (*map(_covering_range, first, last, map(grid.places, range(2))), k)


def part_of(grid: Grid, box: Box) -> Grid:
    """Return the grid of the samples in `box`, which keep their world positions."""
    affine = grid.affine.copy()
    affine[:3, 3] = grid.to_world(np.array([[along.start for along in box]]))[0]
    return Grid(shape_of(box), affine, grid.layers and grid.layers.within(box))


def slanted_cut(block: Grid, low: Any, high: Any) -> Floats | None:
    """Return the sides of a box that cut through a block, or None if its border is near enough.

    That is so if the grid's axes run along the world's, on all the axes that have such a side.
    """
    box, outline = np.array(crop_corners(low, high)), block.outline()
    slack = _TOLERANCE * abs(block.axes).sum(axis=1)
    cuts = np.array([outline.min(axis=0) < box[0] - slack, outline.max(axis=0) > box[1] + slack])
    if not (cuts & _are_slanted(block)).any():
        return None
    return np.where(cuts, box, [[-np.inf], [np.inf]])


def within_cut(grid: Grid, box: Box, mask: Mask) -> Mask:
    """Return a mask of the samples in `box` without those that the grid's cut leaves out."""
    if grid.cut is None:
        return mask
    points = grid.to_world(np.argwhere(mask) + np.array([along.start for along in box]))
    kept = np.zeros(mask.shape, bool)
    kept[mask] = ((grid.cut[0] < points) & (points < grid.cut[1])).all(axis=1)
    return kept


def _are_slanted(grid: Grid) -> Mask:
    """Say, for each of the world's axes, whether no layers of samples lie square to it."""
    steps = abs(grid.axes)
    across = steps.argmax(axis=1)  # the grid's axis that is nearest to each of the world's
    drifts = steps * [np.ptp(grid.places(axis)) for axis in range(3)]
    drifts[range(3), across] = 0
    if grid.layers is not None:  # sideways shifts tilt the layers that cross the slices
        drifts[:, :2] += steps[:, :2] * np.ptp(grid.layers.slides, axis=0)
    return np.asarray(drifts.sum(axis=1) > _MAX_DRIFT * steps.max(axis=1))


def _covering_range(low: float, high: float, places: Floats) -> range:
    count = len(places)
    first, last = np.interp([low, high], places, np.arange(count))
    start = int(np.clip(np.floor(first + _TOLERANCE), 0, count - 2))
    return range(start, int(np.clip(np.ceil(last - _TOLERANCE), start + 1, count - 1)) + 1)


def _are_disjoint(grid: Grid, low: Floats, high: Floats) -> bool:
    """Apply the separating axis test, since an oblique grid does not fill its bounding box."""
    edges = np.vstack([np.eye(3), grid.axes.T / np.linalg.norm(grid.axes, axis=0)[:, None]])
    axes = np.cross(edges[:, None], edges).reshape(-1, 3)
    outline = grid.outline() @ axes.T
    middle, reach = axes @ (low + high) / 2, abs(axes) @ (high - low) / 2
    gaps = np.maximum(outline.min(axis=0) - middle, middle - outline.max(axis=0)) - reach
    return bool(gaps.max() > _TOLERANCE * abs(grid.axes).max())
