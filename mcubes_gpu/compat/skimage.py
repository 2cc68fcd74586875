"""A drop-in replacement for scikit-image's `marching_cubes`."""

from collections.abc import Sequence

import numpy as np

from mcubes_gpu.api import extract
from mcubes_gpu.core import Array, Error, InputError, one_of
from mcubes_gpu.core.arrays import components
from mcubes_gpu.filters.pieces import renumbered
from mcubes_gpu.geometry import Mesh, Volume
from mcubes_gpu.geometry.grid import UNIT_CUBE
from mcubes_gpu.marching_cubes.sites import without_margins
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, TRILINEAR

_TOPOLOGIES = {"lewiner": TRILINEAR, "lorensen": DEFAULT_TOPOLOGY}


class _NoSurfaceError(Error, RuntimeError):
    pass


def marching_cubes(
    volume: Array,
    level: float | None = None,
    *,
    spacing: Sequence[float] = (1.0, 1.0, 1.0),
    gradient_direction: str = "descent",
    step_size: int = 1,
    allow_degenerate: bool = True,
    method: str | None = None,
    mask: Array | None = None,
) -> tuple[Array, Array, Array, Array]:
    """Return `(verts, faces, normals, values)`, as `skimage.measure.marching_cubes` does.

    The `method` "lewiner", which is the default, has the topology of the trilinear interpolant.
    "lorensen" has one fixed, crack-free rule, and adds no vertex inside a cell.
    """
    topology = _TOPOLOGIES[one_of("method", "lewiner" if method is None else method, _TOPOLOGIES)]
    one_of("gradient_direction", gradient_direction, ("descent", "ascent"))
    data, level, step = _checked(volume, level, spacing, step_size, mask)
    data = np.ascontiguousarray(data[::step, ::step, ::step])

    mesh = Mesh(np.empty((0, 3)), np.empty((0, 3), np.int32))
    if min(data.shape) > 1:  # for scikit-image, only what is strictly above the level is inside
        mesh = extract(Volume(data, scale=-1), -level, inside="below", topology=topology)
    vertices, faces, normals = mesh.vertices, mesh.faces, mesh.normals
    cells = None
    if mask is not None:  # a cell is masked by its far corner
        cells = np.asarray(mask, bool)[::step, ::step, ::step][1:, 1:, 1:]
        corners = vertices[faces].min(axis=1).astype(np.intp)
        used, faces = renumbered(len(vertices), faces[cells[tuple(corners.T)]])
        vertices, normals = vertices[used], normals[used]
    if not len(faces):
        raise _NoSurfaceError("No surface found at the given iso value.")

    values = _local_ranges(data, vertices, cells)
    vertices = without_margins(data, level, vertices).astype(np.float32) * np.float32(step)
    if gradient_direction == "descent":
        faces = faces[:, ::-1]
    if not np.array_equal(spacing, (1, 1, 1)):
        vertices = vertices * np.asarray(spacing)
    if allow_degenerate:
        return vertices, faces, normals, values
    used, faces = _collapse_degenerate(vertices := vertices.astype(np.float32), faces)
    return vertices[used], faces.astype(np.int64), normals[used], values[used]


def _checked(
    volume: Array, level: float | None, spacing: Sequence[float], step: int, mask: Array | None
) -> tuple[Array, float, int]:
    if not isinstance(volume, np.ndarray) or volume.ndim != 3:
        raise InputError("Input volume should be a 3D numpy array.")
    if min(volume.shape) < 2:
        raise InputError("Input array must be at least 2x2x2.")
    small_integers = volume.dtype.kind in "iu" and volume.itemsize <= 2  # exact without conversion
    is_exact = small_integers and not np.ma.is_masked(volume)
    data = np.asarray(volume) if is_exact else np.ma.filled(volume.astype("f4", copy=False), np.nan)
    low, high = (np.float32(pick.reduce(data, axis=None)) for pick in (np.fmin, np.fmax))
    if np.isnan(low):
        raise _NoSurfaceError("No surface found: every sample is NaN or masked.")
    if level is not None and (float(level) < low or float(level) > high):
        raise InputError("Surface level must be within volume data range.")
    if len(spacing) != 3:
        raise InputError("`spacing` must consist of three floats.")
    if int(step) < 1:
        raise InputError("step_size must be at least one.")
    if mask is not None and np.shape(mask) != volume.shape:
        raise InputError("volume and mask must have the same shape.")
    return data, float(0.5 * (low + high) if level is None else level), int(step)


def _local_ranges(data: Array, vertices: Array, cells: Array | None) -> Array:
    """Return, for each vertex, the widest range of values in any unmasked cell that it touches."""
    flat, offsets = data.ravel(), np.ravel_multi_index(tuple(UNIT_CUBE.T), data.shape)
    sides = np.array([np.ceil(vertices.T) - 1, vertices.T], np.intp)  # cells before and after
    sides.clip(0, np.subtract(data.shape, 2)[:, None], out=sides)
    ranges = np.zeros(len(vertices), np.float32)
    # On any two axes these make all four pairs, and so they give the four cells around any edge.
    for i, j, k in ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)):
        cell = sides[i, 0], sides[j, 1], sides[k, 2]
        first = np.ravel_multi_index(cell, data.shape)
        corners = np.array([flat[offset:].take(first) for offset in offsets], np.float32)
        span = np.fmax.reduce(corners) - np.fmin.reduce(corners)
        np.fmax(ranges, span, out=ranges, where=cells is None or cells[cell])
    return ranges


def _collapse_degenerate(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Weld the ends of each zero-length edge, and drop the faces that had one."""
    following = faces[:, [1, 2, 0]]
    no_length = (vertices[faces] == vertices[following]).all(axis=2)
    groups = components(len(vertices), faces[no_length], following[no_length])
    first_of_group = np.unique(groups, return_index=True)[1]
    return renumbered(len(vertices), first_of_group[groups][faces[~no_length.any(axis=1)]])
