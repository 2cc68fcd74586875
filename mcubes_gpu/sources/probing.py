"""An input's values at any points in the world, such as another source's vertices."""

import itertools

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError, track
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.geometry import Grid, Volume, grid_of, real_values
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.sources.calling import Function
from mcubes_gpu.sources.parsing import ParsedInput
from mcubes_gpu.storage import store

_CHUNK = 1 << 16  # points at a time
_TOLERANCE = 1e-3  # cells: rounding can put a cap's vertices this far beyond the grid


def values_at(parsed: ParsedInput, points: Array, time: float, open_device: OpenDevice) -> Array:
    """Evaluate a field at (n, 3) points, or interpolate a volume, which is NaN outside."""
    content = parsed.content
    if isinstance(content, Volume):
        return _interpolated(content, points)
    if callable(content):
        return Function(content).in_batches(points.T.astype(np.float64))
    if not isinstance(content, GlslField):
        raise InputError(f"{parsed.name} has no values to colour by: give a volume or a field.")
    if unset := [name for name, one in content.parameters.items() if one.default is None]:
        raise InputError(f"A formula to colour by has no parameters: write {unset[0]} as a number.")
    if not len(points):
        return np.empty(0)
    inputs = content.inputs(time, content.parameters.completed({}))
    return content.evaluate(open_device(), inputs, points.T, np.zeros((3, 1))).ravel().astype(float)


def _interpolated(volume: Volume, points: Array) -> Floats:
    """Interpolate trilinearly. Only the blocks that hold a point are read, each once."""
    grid, values = grid_of(volume), np.full(len(points), np.nan)
    indices, last = _indices(grid, points.astype(np.float64)), np.subtract(grid.shape, 1)
    rounding = np.finfo(points.dtype).eps * abs(grid.corners()).max() / volume.spacing
    slack = np.minimum(_TOLERANCE + 2 * rounding, 0.25)
    inside = np.flatnonzero(((indices >= -slack) & (indices <= last + slack)).all(axis=1))
    if not len(inside):
        return values
    indices = indices[inside].clip(0, last)
    cells = np.minimum(indices.astype(np.intp), last - 1)
    blocks = np.ravel_multi_index(tuple((cells // store.block_shape(volume.data)).T), grid.shape)
    order = np.argsort(blocks, kind="stable")
    for members in track(np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1), "Sampling"):
        low, high = cells[members].min(axis=0), cells[members].max(axis=0) + 2
        block = store.read(volume.data, tuple(map(range, low, high)))
        for some in np.array_split(members, len(members) // _CHUNK + 1):
            values[inside[some]] = _blend(block, cells[some] - low, indices[some] - cells[some])
    return real_values(volume, values)


def _indices(grid: Grid, points: Floats) -> Floats:
    """Invert `grid.to_world`."""
    indices: Floats = (points - grid.origin) @ np.linalg.inv(grid.axes).T
    if grid.slice_shifts is not None:
        places = np.arange(grid.shape[2]) + grid.slice_shifts[:, 2]
        shifts = [np.interp(indices[:, 2], places, along) for along in grid.slice_shifts.T]
        indices -= np.transpose(shifts)
    return indices


def _blend(block: Array, cells: Array, shares: Floats) -> Floats:
    """Blend each cell's corners. One that is not finite gives NaN, unless it barely counts."""
    total, weights = np.zeros((2, len(cells)))
    for corner in itertools.product((0, 1), repeat=3):
        samples = block[tuple((cells + corner).T)]
        is_finite = np.isfinite(samples)
        weight = np.where(corner, shares, 1 - shares).prod(axis=1) * is_finite
        total += weight * np.where(is_finite, samples, 0)
        weights += weight
    return total / np.where(weights > 1 - _TOLERANCE, weights, np.nan)
