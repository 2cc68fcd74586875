"""Sliding vertices within the surface until no new face is flipped or a sliver."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.pieces import mask_of

from .creases import Creases
from .features import features
from .field import CLOSE, FieldProbe
from .vectors import cross, dot, length, unit
from .vertices import CAP, CREASE, SMOOTH, Vertices, sides_of, touching

_ROUNDS = 19
_RINGS = 3  # rings of vertices around the bad faces that may move
_GOOD_ASPECT = 0.03


def untangle(
    verts: Vertices, field: FieldProbe, faces: Array, creases: Creases, changed: Mask
) -> Indices:
    """Relax bad faces' vertices, and return those that could not be put back on the surface."""
    if not (bad := verts.slivers(touching(faces, changed), _GOOD_ASPECT)).size:
        return np.empty(0, np.intp)
    kinds, count, near = verts.kinds, len(verts), bad
    for _ in range(_RINGS):
        is_near = mask_of(near, count)
        near = touching(faces, is_near)
    # A vertex moves towards the mean of its neighbours. On a crease, only those along it count.
    tails, heads = sides_of(near)
    follows = (kinds[tails] < CREASE) | (kinds[heads] >= CREASE)
    tails, heads = np.divmod(np.sort((tails * count + heads)[follows]), count)
    degrees, tangents = np.bincount(tails, minlength=count), np.zeros((3, count))
    tangents[:, creases.vertices] = unit(cross(creases.normals[:, 0], creases.normals[:, 1]))
    is_on_a_line = (kinds == CREASE) & (degrees == 2) & verts.free.all(axis=0)
    is_movable = is_near & ((kinds == SMOOTH) | (kinds == CAP) | is_on_a_line)

    moved = np.zeros(count, bool)
    for number in range(_ROUNDS):
        if number % 4 == 3:  # let the neighbours make room
            bad = touching(near, mask_of(bad, count))
        if not (moving := mask_of(bad, count) & is_movable).any():
            break
        active, links = np.flatnonzero(moving), np.flatnonzero(moving[tails])
        sums = np.array([np.bincount(tails[links], row[heads[links]]) for row in verts.points])
        own, means = verts.take(active), sums[:, active] / degrees[active]
        steps = _within_surface(own, tangents[:, active], means - own.points)
        verts.points[:, active] = np.clip(own.points + 0.6 * steps, 0, field.last)
        moved |= moving
        bad = verts.slivers(touching(near, moving), _GOOD_ASPECT)
    on_creases = Creases(*(rows[..., moved[creases.vertices]] for rows in creases))
    lost = _onto_surface(verts, field, np.flatnonzero(moved & (kinds == SMOOTH)))
    return np.append(lost, _onto_creases(verts, field, on_creases))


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
    around, normals = verts.take(np.tile(creases.vertices, (2, 1))), creases.normals
    others = normals[:, ::-1]
    is_concave = field.is_inside(around.points[:, 0] + 0.3 * unit(normals[:, 0] - others[:, 0]))
    offsets = unit(others - normals * dot(others, normals)) * np.where(is_concave, 0.5, -0.5)
    around.points, around.normals = around.points + offsets, normals
    points, _, found = features(field, around)
    verts.points[:, creases.vertices[found]] = points[:, found]
    return creases.vertices[~found]
