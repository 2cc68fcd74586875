"""Moving vertices within the surface until no new face is folded over, or a sliver."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import runs
from mcubes_gpu.filters.sharpening.creases import Creases
from mcubes_gpu.filters.sharpening.draft import CAP, CREASE, SMOOTH, Draft, touching
from mcubes_gpu.filters.sharpening.edges import sides_of
from mcubes_gpu.filters.sharpening.features import features
from mcubes_gpu.filters.sharpening.field import CLOSE, FieldProbe
from mcubes_gpu.filters.sharpening.vectors import cross, dot, length, unit

_ROUNDS = 19
_RINGS = 3  # of vertices around the bad faces, that may move
_PLUMP = 0.03  # a face that is less so is bad


class _Lists:
    """For each vertex, the values that are paired with it."""

    def __init__(self, vertices: Array, values: Array, count: int) -> None:
        self.sizes = np.bincount(vertices, minlength=count)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._values = np.sort(vertices.astype(np.int64) << 32 | values) & 0xFFFFFFFF

    def of(self, vertices: Indices) -> tuple[Indices, Array]:
        """End to end, each with its vertex's place among those."""
        owners, places = runs(self.sizes[vertices])
        return owners, self._values[self._starts[vertices][owners] + places]


def untangle(
    draft: Draft, field: FieldProbe, faces: Array, creases: Creases, changed: Mask
) -> Indices:
    """The vertices of bad faces go towards their neighbours' mean: on a crease, along it.

    Gives those that then could not be put back on the surface.
    """
    watched = touching(faces, changed)
    if not (bad := watched[:, draft.plumpness(watched) < _PLUMP]).size:
        return np.empty(0, np.intp)
    kinds, count, near = draft.kinds, len(draft), bad
    is_near = np.zeros(count, bool)
    for _ in range(_RINGS):
        is_near[near] = True
        near = touching(faces, is_near)
    faces = near
    tails, heads = sides_of(faces)
    follows = (kinds[tails] < CREASE) | (kinds[heads] >= CREASE)
    links = _Lists(tails[follows], heads[follows], count)
    fans = _Lists(tails, np.tile(np.arange(faces.shape[1]), 3), count)
    tangents = np.zeros((3, count))
    tangents[:, creases.vertices] = unit(cross(creases.normals[:, 0], creases.normals[:, 1]))
    is_on_a_line = (kinds == CREASE) & (links.sizes == 2) & draft.free.all(axis=0)
    is_loose = is_near & ((kinds == SMOOTH) | (kinds == CAP) | is_on_a_line)

    moved, watched = np.zeros(count, bool), bad
    for number in range(_ROUNDS):
        chosen = _distinct(watched[:, draft.plumpness(watched) < _PLUMP], count)
        if number % 4 == 3:  # they may need their neighbours to make room
            chosen = _distinct(faces[:, fans.of(chosen)[1]], count)
        if not len(going := chosen[is_loose[chosen]]):
            break
        own, (owners, neighbours) = draft.take(going), links.of(going)
        sums = np.array([np.bincount(owners, row) for row in draft.points[:, neighbours]])
        steps = _within_surface(own, tangents[:, going], sums / links.sizes[going] - own.points)
        draft.points[:, going] = np.clip(own.points + 0.6 * steps, 0, field.last)
        moved[going] = True
        watched = faces[:, _distinct(fans.of(going)[1], faces.shape[1])]
    on_creases = Creases(*(rows[..., moved[creases.vertices]] for rows in creases))
    lost = _onto_surface(draft, field, np.flatnonzero(moved & (kinds == SMOOTH)))
    return np.append(lost, _onto_creases(draft, field, on_creases))


def _distinct(numbers: Array, count: int) -> Indices:
    is_present = np.zeros(count, bool)
    is_present[numbers] = True
    return np.flatnonzero(is_present)


def _within_surface(own: Draft, tangents: Array, steps: Array) -> Array:
    steps, across = steps * own.free, unit(own.normals * own.free)
    along = tangents * dot(steps, tangents)
    return np.where(own.kinds == CREASE, along, steps - across * dot(steps, across))


def _onto_surface(draft: Draft, field: FieldProbe, numbers: Indices) -> Indices:
    own = draft.take(numbers)
    points, normals, found = field.projected(own.points, own.normals, own.free)
    found &= dot(normals, own.normals) > 0.7
    draft.points[:, numbers[found]] = points[:, found]
    draft.normals[:, numbers[found]] = normals[:, found]
    # Beside a crease the field may be uneven. If it agrees that one is on its plane, that will do.
    has_stayed = (length(points - own.points) < CLOSE) & (dot(normals, own.normals) > 0.95)
    return numbers[~found & ~has_stayed]


def _onto_creases(draft: Draft, field: FieldProbe, creases: Creases) -> Indices:
    if not len(creases.vertices):
        return creases.vertices
    around, normals = draft.take(np.tile(creases.vertices, (2, 1))), creases.normals
    others = normals[:, ::-1]
    is_concave = field.is_inside(around.points[:, 0] + 0.3 * unit(normals[:, 0] - others[:, 0]))
    wings = unit(others - normals * dot(others, normals)) * np.where(is_concave, 0.5, -0.5)
    around.points, around.normals = around.points + wings, normals
    points, _, found = features(field, around)
    draft.points[:, creases.vertices[found]] = points[:, found]
    return creases.vertices[~found]
