"""Where tangent planes meet, and whether the surface truly has a crease or a corner there.

Each function takes columns of two or three vertices that lie `around` a possible feature.
"""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Mask
from mcubes_gpu.filters.sharpening.draft import Draft
from mcubes_gpu.filters.sharpening.field import FieldProbe
from mcubes_gpu.filters.sharpening.vectors import cross, dot, length, meeting, unit

_MAX_REACH = 3.5  # from the middle of those vertices
_OFF_SURFACE = 0.07  # that a feature may be, as at an edge that is rounded a very little
_INSET = 0.1
_CLEAR = 0.05  # a foot that is nearer to a crease is as good as on it
# Of the planes' spread, in each round: a crease keeps nearly all, and a rounded edge a sixteenth.
_KEPT = (0.4, 0.7)


class Features(NamedTuple):
    points: Array
    normals: Array  # (3, sides, n)
    is_sharp: Mask


def is_rounded(field: FieldProbe, around: Draft) -> Mask:
    """A quick test. Is the surface near where the planes meet, and facing halfway between them?"""
    middles, normals = around.points.mean(axis=1), around.normals
    points = meeting(middles, around.points, normals, around.free_between())
    halfway = unit(normals.sum(axis=1))
    distances, found, is_even = field.tangent_planes(points, halfway)
    is_halfway = 1 - dot(found, halfway) < 0.1 * (1 - dot(normals[:, 0], halfway))
    return np.asarray(is_even & is_halfway & (abs(distances) < 0.25))


def features(field: FieldProbe, around: Draft) -> Features:
    """The planes are taken again, nearer and nearer to where they meet.

    On a curved surface that finds the feature more exactly. If it is rounded, they flatten out.
    """
    feet, normals, free = around.points.copy(), around.normals.copy(), around.free_between()
    middles = feet.mean(axis=1)
    points = _within_grid(field, meeting(middles, feet, normals, free), normals, free)
    going = np.flatnonzero(length(points - middles) < _MAX_REACH)
    for least in _KEPT:
        if not len(going):
            return Features(points, normals, np.zeros(middles.shape[1], bool))
        here, old, its_free = (rows.take(going, -1) for rows in (points, normals, free))
        new_feet, new, is_amiss = _nearer_planes(field, here, feet.take(going, -1), old, its_free)
        feet[..., going], normals[..., going] = new_feet, new
        points[:, going] = meeting(here, new_feet, new, its_free)
        going = going[~is_amiss & (_spread(new) > least * _spread(old))]

    within = ((points > -1e-3) & (points < field.last + 1e-3)).all(axis=0)
    going = going[(within & (length(points - middles) < _MAX_REACH))[going]]
    here, own = points[:, going], normals[..., going]
    outward = meeting(here, here[:, None] + _OFF_SURFACE * own, own, free[:, going]) - here
    behind, before = field.is_inside(np.hstack([here - outward, here + outward])).reshape(2, -1)
    is_sharp = np.zeros(points.shape[1], bool)
    is_sharp[going] = behind & ~before
    return Features(np.clip(points, 0, field.last), normals, is_sharp)


def _within_grid(field: FieldProbe, points: Array, normals: Array, free: Array) -> Array:
    """A point on a crease that has left the grid goes back along it, to a little within."""
    if normals.shape[1] == 2:
        along = unit(cross(normals[:, 0], normals[:, 1]))
        is_beyond = free & ((points < 0) | (points > field.last))
        short = (np.clip(points, _INSET, field.last - _INSET) - points) * is_beyond
        ways = np.divide(short, along, np.zeros_like(short), where=abs(along) > 0.05)
        points = points + along * (ways.max(axis=0).clip(0) + ways.min(axis=0).clip(max=0))
    return points


def _nearer_planes(
    field: FieldProbe, points: Array, feet: Array, normals: Array, free: Array
) -> tuple[Array, Array, Mask]:
    """A quarter as far from the points, or where that is on another side already, about half.

    One that lands on a crease stays as it was. So does one that is still on another side, and that
    is amiss unless its foot is nearly on the crease.
    """
    new_feet, new, wings = feet.copy(), normals.copy(), feet - points[:, None]
    others = np.array([np.roll(normals, shift, axis=1) for shift in range(1, feet.shape[1])])
    sides, columns = np.indices(feet.shape[1:]).reshape(2, -1)
    for share in (0.25, 0.55):
        wing, own = wings[:, sides, columns], normals[:, sides, columns]
        rivals = others[..., sides, columns]
        planes = field.projected(points[:, columns] + share * wing, own, free[:, columns])
        likeness = [dot(planes.normals, rival) for rival in rivals]
        is_own = dot(planes.normals, own) >= np.max(likeness, axis=0)
        better = np.flatnonzero(planes.found & is_own)
        new_feet[:, sides[better], columns[better]] = planes.points[:, better]
        new[:, sides[better], columns[better]] = planes.normals[:, better]
        is_clear = [abs(dot(wing, rival)) > _CLEAR * length(rival - own) for rival in rivals]
        again = planes.found & ~is_own & np.all(is_clear, axis=0)
        sides, columns = sides[again], columns[again]
        if not len(columns):
            break
    return new_feet, new, np.bincount(columns, minlength=points.shape[1]) > 0


def _spread(normals: Array) -> Array:
    """About half the square of the least angle between two of them."""
    return np.asarray(1 - dot(normals, np.roll(normals, 1, axis=1)).max(axis=0))
