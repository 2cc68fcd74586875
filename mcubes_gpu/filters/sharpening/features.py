"""Intersecting tangent planes, and testing whether the surface has a crease or a corner there.

`around` holds groups of two or three vertices that surround a possible feature. A *foot* is the
point where a plane touches the surface.
"""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Mask

from .field import FieldProbe
from .vectors import cross, dot, intersect_planes, length, unit
from .vertices import Vertices

_MAX_REACH = 3.5  # in cells, from a feature to the mean of its vertices
_OFF_SURFACE = 0.07  # how far off the surface a feature may be, as at a slightly rounded edge
_INSET = 0.1
_CLEAR = 0.05  # a foot nearer than this to a crease counts as on it
# Each round must keep this share of the normals' spread. A crease keeps most, a fillet a sixteenth.
_MIN_SPREADS = (0.4, 0.7)


class Features(NamedTuple):
    points: Array
    normals: Array  # (3, sides, n)
    is_sharp: Mask


def is_rounded(field: FieldProbe, around: Vertices) -> Mask:
    """Test cheaply for a smooth surface near the planes' intersection, facing between them."""
    middles, normals = around.points.mean(axis=1), around.normals
    points = intersect_planes(middles, around.points, normals, around.free_between())
    halfway = unit(normals.sum(axis=1))
    distances, found, is_linear = field.tangent_planes(points, halfway)
    is_halfway = 1 - dot(found, halfway) < 0.1 * (1 - dot(normals[:, 0], halfway))
    return np.asarray(is_linear & is_halfway & (abs(distances) < 0.25))


def features(field: FieldProbe, around: Vertices) -> Features:
    """Locate features by taking the planes again, ever nearer to their intersection.

    On a curved surface this refines a sharp feature. At a rounded one, the planes flatten out.
    """
    feet, normals, free = around.points.copy(), around.normals.copy(), around.free_between()
    middles = feet.mean(axis=1)
    points = _within_grid(field, intersect_planes(middles, feet, normals, free), normals, free)
    active = np.flatnonzero(length(points - middles) < _MAX_REACH)
    for least in _MIN_SPREADS:
        if not len(active):
            return Features(points, normals, np.zeros(middles.shape[1], bool))
        here, old, axes = (rows.take(active, -1) for rows in (points, normals, free))
        new_feet, new, failed = _nearer_planes(field, here, feet.take(active, -1), old, axes)
        feet[..., active], normals[..., active] = new_feet, new
        points[:, active] = intersect_planes(here, new_feet, new, axes)
        active = active[~failed & (_spread(new) > least * _spread(old))]

    within = ((points > -1e-3) & (points < field.last + 1e-3)).all(axis=0)
    active = active[(within & (length(points - middles) < _MAX_REACH))[active]]
    here, own = points[:, active], normals[..., active]
    raised = here[:, None] + _OFF_SURFACE * own
    outward = intersect_planes(here, raised, own, free[:, active]) - here
    behind, before = field.is_inside(np.hstack([here - outward, here + outward])).reshape(2, -1)
    is_sharp = np.zeros(points.shape[1], bool)
    is_sharp[active] = behind & ~before
    return Features(np.clip(points, 0, field.last), normals, is_sharp)


def _within_grid(field: FieldProbe, points: Array, normals: Array, free: Array) -> Array:
    """Slide crease points that lie beyond the grid back along their creases, to just inside."""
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
    """Move the feet to a quarter of their distance, or about half if that crosses a crease.

    A foot that lands on a crease stays where it was. So does one that still crosses, and its
    feature then fails unless the foot was almost on the crease. Return feet, normals and failures.
    """
    new_feet, new, offsets = feet.copy(), normals.copy(), feet - points[:, None]
    others = np.array([np.roll(normals, shift, axis=1) for shift in range(1, feet.shape[1])])
    sides, columns = np.indices(feet.shape[1:]).reshape(2, -1)
    for share in (0.25, 0.55):
        offset, own = offsets[:, sides, columns], normals[:, sides, columns]
        rivals = others[..., sides, columns]
        starts = points[:, columns] + share * offset
        landed, facing, found = field.projected(starts, own, free[:, columns])
        is_own = dot(facing, own) >= np.max([dot(facing, rival) for rival in rivals], axis=0)
        better = np.flatnonzero(found & is_own)
        new_feet[:, sides[better], columns[better]] = landed[:, better]
        new[:, sides[better], columns[better]] = facing[:, better]
        is_clear = [abs(dot(offset, rival)) > _CLEAR * length(rival - own) for rival in rivals]
        again = found & ~is_own & np.all(is_clear, axis=0)
        sides, columns = sides[again], columns[again]
        if not len(columns):
            break
    return new_feet, new, np.bincount(columns, minlength=points.shape[1]) > 0


def _spread(normals: Array) -> Array:
    """Return about half the square of the smallest angle between the normals."""
    return np.asarray(1 - dot(normals, np.roll(normals, 1, axis=1)).max(axis=0))
