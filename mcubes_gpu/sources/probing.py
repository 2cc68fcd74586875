"""An input's values at any points in the world, such as another source's vertices."""

from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError, track
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.geometry import Volume, extent_of, grid_of, real_values
from mcubes_gpu.geometry.grid import UNIT_CUBE
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.calling import Function
from mcubes_gpu.sources.composite import MeshSource
from mcubes_gpu.sources.mesh_grid import grid_around
from mcubes_gpu.sources.parsing import ParsedInput
from mcubes_gpu.storage import store

_CHUNK = 1 << 16  # points at a time
_TOLERANCE = 1e-3  # cells: rounding can put a cap's vertices this far beyond the grid
# Smoothing can swell a surface beyond the grid, but by fewer cells than these.
_MAX_OVERHANG, _MAX_MEAN_OVERHANG = 1.5, 0.3


def values_at(
    parsed: ParsedInput, points: Array, time: float, open_device: OpenDevice, is_thresholded: bool
) -> Array:
    """Evaluate a field at (n, 3) points, or interpolate a volume, which is NaN outside.

    A thresholded map's values reach midway to its missing samples, so its clusters keep their size.
    """
    content = parsed.content
    if isinstance(content, Volume):
        return _interpolated(content, points, 0.5 if is_thresholded else 1 - _TOLERANCE)
    if callable(content):
        return Function(content).in_batches(points.T.astype(np.float64))
    if isinstance(content, MeshField):
        return distances(content, points, open_device)
    if not isinstance(content, GlslField):
        raise InputError(f"{parsed.name} has no values to colour by: give a volume or a field.")
    if unset := [name for name, one in content.parameters.items() if one.default is None]:
        raise InputError(f"Only the main field has parameters: write {unset[0]} as a number.")
    if not len(points):
        return np.empty(0)
    inputs = content.inputs(time, content.parameters.completed({}))
    return content.evaluate(open_device(), inputs, points.T, np.zeros((3, 1))).ravel().astype(float)


def distances(mesh: MeshField, points: Array, open_device: OpenDevice) -> Floats:
    """Return the signed distances of (n, 3) points from a mesh."""
    if not len(points):
        return np.empty(0)
    source = MeshSource(mesh, grid_around(*extent_of(mesh.mesh), 2, is_blurred=False), None)
    values = source.values_at(open_device, Settings(0), points.T, np.zeros((3, 1)))
    return values.ravel().astype(float)


def _interpolated(volume: Volume, points: Array, least_known: float) -> Floats:
    """Interpolate trilinearly. A point outside, or beside a missing sample, usually gets NaN.

    The exception is a surface that stays close to known samples everywhere, as the volume's own
    does even when it is smoothed. Such points then take the values nearby.
    """
    grid, values = grid_of(volume), np.full(len(points), np.nan)
    indices, last = grid.to_indices(points.astype(np.float64)), np.subtract(grid.shape, 1)
    least_steps = volume.spacing * [grid.thicknesses(axis).min() for axis in range(3)]
    rounding = np.finfo(points.dtype).eps * abs(grid.corners()).max() / least_steps
    beyond = np.maximum(-indices, indices - last)
    inside = (beyond <= np.minimum(_TOLERANCE + 2 * rounding, 0.25)).all(axis=1)
    values[inside] = _sampled(volume.data, indices[inside], least_known)
    lacking = np.isnan(values) if least_known > 0.5 else ~inside
    if lacking.any() and _only_overhangs(beyond.max(axis=1).clip(0)):
        nearby = _nearby_values(volume.data, indices[lacking], most_strays=len(points) // 8)
        if not np.isnan(nearby).any():
            values[lacking] = nearby
    return real_values(volume, values)


def _only_overhangs(cells_beyond: Floats) -> bool:
    return bool(cells_beyond.max() <= _MAX_OVERHANG and cells_beyond.mean() <= _MAX_MEAN_OVERHANG)


def _nearby_values(data: Any, indices: Floats, most_strays: int) -> Floats:
    """Blend a cell's known corners. A few points in cells that have none look one cell further."""
    values = _sampled(data, indices, least_known=0)
    if 0 < (strays := np.isnan(values)).sum() <= most_strays:
        around = indices[strays, None] + (2 * UNIT_CUBE - 1)
        found = _sampled(data, around.reshape(-1, 3), least_known=0).reshape(-1, 8)
        values[strays] = np.ma.masked_invalid(found).mean(axis=1).filled(np.nan)
    return values


def _sampled(data: Any, indices: Floats, least_known: float) -> Floats:
    """Blend at indices, clamped to the grid. Only the blocks that hold one are read, each once."""
    values, last = np.empty(len(indices)), np.subtract(data.shape, 1)
    if not len(indices):
        return values
    indices = indices.clip(0, last)
    cells = np.minimum(indices.astype(np.intp), last - 1)
    blocks = np.ravel_multi_index(tuple((cells // store.block_shape(data)).T), data.shape)
    order = np.argsort(blocks, kind="stable")
    for members in track(np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1), "Sampling"):
        low, high = cells[members].min(axis=0), cells[members].max(axis=0) + 2
        block = store.read(data, tuple(map(range, low, high)))
        for some in np.array_split(members, len(members) // _CHUNK + 1):
            shares = indices[some] - cells[some]
            values[some] = _blend(block, cells[some] - low, shares, least_known)
    return values


def _blend(block: Array, cells: Array, shares: Floats, least_known: float) -> Floats:
    """Blend each cell's finite corners, or give NaN if they weigh no more than `least_known`."""
    total, weights = np.zeros((2, len(cells)))
    for corner in UNIT_CUBE:
        samples = block[tuple((cells + corner).T)]
        is_finite = np.isfinite(samples)
        weight = np.where(corner, shares, 1 - shares).prod(axis=1) * is_finite
        total += weight * np.where(is_finite, samples, 0)
        weights += weight
    return total / np.where(weights > least_known, weights, np.nan)
