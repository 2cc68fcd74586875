"""A drop-in replacement for scikit-image's `marching_cubes`."""

import itertools
from collections.abc import Sequence

import numpy as np

from mcubes_gpu.api import extract
from mcubes_gpu.core import Array, Error, InputError, one_of
from mcubes_gpu.core.arrays import components
from mcubes_gpu.filters.pieces import renumbered
from mcubes_gpu.geometry import Volume
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, TRILINEAR

__all__ = ["marching_cubes"]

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

    mesh = None
    if min(data.shape) > 1:  # for scikit-image, only what is strictly above the level is inside
        mesh = extract(Volume(data, scale=-1), -level, inside="below", topology=topology)
    if mesh is None or not len(mesh.faces):
        raise _NoSurfaceError("No surface found at the given iso value.")
    vertices, faces, normals = mesh.vertices, mesh.faces, mesh.normals
    cells = None
    if mask is not None:  # a cell is masked by its far corner
        cells = np.asarray(mask, bool)[::step, ::step, ::step][1:, 1:, 1:]
        corners = vertices[faces].min(axis=1).astype(np.intp)
        used, faces = renumbered(len(vertices), faces[cells[tuple(corners.T)]])
        vertices, normals = vertices[used], normals[used]
        if not len(faces):
            raise _NoSurfaceError("No surface found at the given iso value.")

    starts = vertices.astype(np.intp)
    axes = (vertices - starts).argmax(axis=1)
    values = _local_ranges(data, starts, axes, cells)
    inner = np.flatnonzero((vertices > starts).all(axis=1))
    values[inner] = _cell_ranges(data, starts[inner])
    on_edges = _unclamped_vertices(data, level, starts, axes)
    on_edges[inner] = vertices[inner]
    vertices = on_edges * np.float32(step)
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
    data = np.asarray(volume, None if small_integers else np.float32)
    low, high = np.float32(data.min()), np.float32(data.max())
    if level is not None and (float(level) < low or float(level) > high):
        raise InputError("Surface level must be within volume data range.")
    if len(spacing) != 3:
        raise InputError("`spacing` must consist of three floats.")
    if int(step) < 1:
        raise InputError("step_size must be at least one.")
    if mask is not None and np.shape(mask) != volume.shape:
        raise InputError("volume and mask must have the same shape.")
    return data, float(0.5 * (low + high) if level is None else level), int(step)


def _unclamped_vertices(data: Array, level: float, starts: Array, axes: Array) -> Array:
    """Interpolate along the edges again, without the margin that keeps vertices off samples."""
    along = np.eye(3, dtype=np.intp)[axes]
    a, b = (data[tuple(ends.T)].astype(np.float64) for ends in (starts, starts + along))
    with np.errstate(invalid="ignore"):
        t = np.where(np.isfinite(b - a), (level - a) / (b - a), 0.5)
    vertices: Array = (starts + along * t[:, None]).astype(np.float32)
    return vertices


def _local_ranges(data: Array, starts: Array, axes: Array, cells: Array | None) -> Array:
    """Return, for each edge, the widest range of values in any cell around it."""
    flat, strides = data.ravel(), np.array(data.strides) // data.itemsize
    ranges = np.zeros(len(starts), np.float32)
    for axis in range(3):
        edges = np.flatnonzero(axes == axis)
        at, (u, v) = starts[edges], np.delete(np.arange(3), axis)
        # Find the extremes on the nine parallel edges. Indices are clamped at the border, which
        # reduces a missing cell to a face, whose range is no wider than the real cell's.
        lows, highs = np.empty((2, 3, 3, len(edges)), np.float32)
        near = {a: np.clip(at[:, a] + [[-1], [0], [1]], 0, data.shape[a] - 1) for a in (u, v)}
        for i, j in itertools.product(range(3), repeat=2):
            index = at[:, axis] * strides[axis] + near[u][i] * strides[u] + near[v][j] * strides[v]
            ends = flat[index], flat[index + strides[axis]]
            lows[i, j], highs[i, j] = np.fmin(*ends), np.fmax(*ends)
        for i, j in itertools.product(range(2), repeat=2):
            cell = np.s_[i : i + 2, j : j + 2]
            span = highs[cell].max(axis=(0, 1)) - lows[cell].min(axis=(0, 1))
            if cells is not None:
                corner = at.copy()
                corner[:, u], corner[:, v] = near[u][i], near[v][j]
                span[~cells[tuple(np.minimum(corner, np.subtract(cells.shape, 1)).T)]] = 0
            ranges[edges] = np.fmax(ranges[edges], span)
    return ranges


def _cell_ranges(data: Array, cells: Array) -> Array:
    corners = np.array([data[tuple((cells + corner).T)] for corner in np.ndindex(2, 2, 2)], "f4")
    return np.asarray(np.fmax.reduce(corners) - np.fmin.reduce(corners))


def _collapse_degenerate(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Weld the ends of each zero-length edge, and drop the faces that had one."""
    following = faces[:, [1, 2, 0]]
    no_length = (vertices[faces] == vertices[following]).all(axis=2)
    groups = components(len(vertices), faces[no_length], following[no_length])
    first_of_group = np.unique(groups, return_index=True)[1]
    return renumbered(len(vertices), first_of_group[groups][faces[~no_length.any(axis=1)]])
