"""Sliding vertices within the surface until no new face is flipped or a sliver."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import runs
from mcubes_gpu.filters.pieces import mask_of
from mcubes_gpu.filters.sharpening.creases import Creases
from mcubes_gpu.filters.sharpening.draft import CAP, CREASE, SMOOTH, Vertices, touching
from mcubes_gpu.filters.sharpening.edges import sides_of
from mcubes_gpu.filters.sharpening.features import features
from mcubes_gpu.filters.sharpening.field import CLOSE, FieldProbe
from mcubes_gpu.filters.sharpening.vectors import cross, dot, length, unit

_ROUNDS = 19
_RINGS = 3  # rings of vertices around the bad faces that may move
_GOOD_ASPECT = 0.03


class _Adjacency:
    def __init__(self, vertices: Array, values: Array, count: int) -> None:
        self.sizes = np.bincount(vertices, minlength=count)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._values = np.sort(vertices.astype(np.int64) << 32 | values) & 0xFFFFFFFF

    def of(self, vertices: Indices) -> tuple[Indices, Array]:
        """Return the vertices' concatenated lists, as (index into `vertices`, value)."""
        owners, places = runs(self.sizes[vertices])
        return owners, self._values[self._starts[vertices][owners] + places]


def untangle(
    verts: Vertices, field: FieldProbe, faces: Array, creases: Creases, changed: Mask
) -> Indices:
    """Relax bad faces' vertices, and return those that could not be put back on the surface."""
    watched = touching(faces, changed)
    if not (bad := watched[:, verts.aspect_ratios(watched) < _GOOD_ASPECT]).size:
        return np.empty(0, np.intp)
    kinds, count, near = verts.kinds, len(verts), bad
    is_near = np.zeros(count, bool)
    for _ in range(_RINGS):
        is_near[near] = True
        near = touching(faces, is_near)
    faces = near
    tails, heads = sides_of(faces)
    follows = (kinds[tails] < CREASE) | (kinds[heads] >= CREASE)
    links = _Adjacency(tails[follows], heads[follows], count)
    fans = _Adjacency(tails, np.tile(np.arange(faces.shape[1]), 3), count)
    tangents = np.zeros((3, count))
    tangents[:, creases.vertices] = unit(cross(creases.normals[:, 0], creases.normals[:, 1]))
    is_on_a_line = (kinds == CREASE) & (links.sizes == 2) & verts.free.all(axis=0)
    is_movable = is_near & ((kinds == SMOOTH) | (kinds == CAP) | is_on_a_line)

    moved, watched = np.zeros(count, bool), bad
    for number in range(_ROUNDS):
        chosen = _distinct(watched[:, verts.aspect_ratios(watched) < _GOOD_ASPECT], count)
        if number % 4 == 3:  # let the neighbours make room
            chosen = _distinct(faces[:, fans.of(chosen)[1]], count)
        if not len(active := chosen[is_movable[chosen]]):
            break
        own, (owners, neighbours) = verts.take(active), links.of(active)
        sums = np.array([np.bincount(owners, row) for row in verts.points[:, neighbours]])
        steps = _within_surface(own, tangents[:, active], sums / links.sizes[active] - own.points)
        verts.points[:, active] = np.clip(own.points + 0.6 * steps, 0, field.last)
        moved[active] = True
        watched = faces[:, _distinct(fans.of(active)[1], faces.shape[1])]
    on_creases = Creases(*(rows[..., moved[creases.vertices]] for rows in creases))
    lost = _onto_surface(verts, field, np.flatnonzero(moved & (kinds == SMOOTH)))
    return np.append(lost, _onto_creases(verts, field, on_creases))


def _distinct(numbers: Array, count: int) -> Indices:
    return np.flatnonzero(mask_of(numbers, count))


def _within_surface(own: Vertices, tangents: Array, steps: Array) -> Array:
    steps, across = steps * own.free, unit(own.normals * own.free)
    along = tangents * dot(steps, tangents)
    return np.where(own.kinds == CREASE, along, steps - across * dot(steps, across))


def _onto_surface(verts: Vertices, field: FieldProbe, numbers: Indices) -> Indices:
    own = verts.take(numbers)
    points, normals, found = field.projected(own.points, own.normals, own.free)
    found &= dot(normals, own.normals) > 0.7
    verts.points[:, numbers[found]] = points[:, found]
    verts.normals[:, numbers[found]] = normals[:, found]
    # Beside a crease the field may be nonlinear. Accept a vertex that is already on its plane.
    has_stayed = (length(points - own.points) < CLOSE) & (dot(normals, own.normals) > 0.95)
    return numbers[~found & ~has_stayed]


def _onto_creases(verts: Vertices, field: FieldProbe, creases: Creases) -> Indices:
    if not len(creases.vertices):
        return creases.vertices
    around, normals = verts.take(np.tile(creases.vertices, (2, 1))), creases.normals
    others = normals[:, ::-1]
    is_concave = field.is_inside(around.points[:, 0] + 0.3 * unit(normals[:, 0] - others[:, 0]))
    offsets = unit(others - normals * dot(others, normals)) * np.where(is_concave, 0.5, -0.5)
    around.points, around.normals = around.points + offsets, normals
    points, _, found = features(field, around)
    verts.points[:, creases.vertices[found]] = points[:, found]
    return creases.vertices[~found]
