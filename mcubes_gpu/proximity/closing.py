"""Making closed, consistently wound surfaces of any triangles, so that they have an inside."""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices
from mcubes_gpu.core.arrays import components
from mcubes_gpu.geometry import lengths
from mcubes_gpu.geometry.welded import (
    border_of,
    distinct_rows,
    manifold_pairs,
    welded,
    without_collapsed,
)

_CRACK = 1e-4  # border vertices this near, as a share of the mesh's size, were meant to be one
_MOSTLY = 0.5
_GROWTH = 1.25  # of the longest diagonal that may cut an ear off a hole, from round to round
_MAX_MATCHED = 100  # border edges at one vertex that are paired by their directions


class Closed(NamedTuple):
    """`faces` and `caps` together have no border. `sheets` had a face on each of their sides."""

    vertices: Floats
    faces: Indices
    caps: Indices
    sheets: Indices


def closed(vertices: Floats, faces: Array) -> Closed:
    kept, faces = welded(vertices, faces, _CRACK)
    vertices = vertices[kept]
    faces, sheets = _without_repeats(faces)
    if len(sheets) > _MOSTLY * (len(faces) + len(sheets)):  # it was made to be seen from both sides
        faces, sheets = np.concatenate([faces, sheets]), sheets[:0]
    faces = _wound_alike(vertices, faces)
    return Closed(vertices, faces, _caps(vertices, *border_of(faces)), sheets)


def areas_of(corners: Array) -> Floats:
    """Return each of the (n, 3, 3) triangles' areas, as a vector along its normal."""
    return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2)


def _without_repeats(faces: Indices) -> tuple[Indices, Indices]:
    """Keep one of each set of equal faces. Set apart those that face both ways equally often."""
    firsts, places = distinct_rows(np.sort(faces, axis=1))
    turns = np.sign(faces[:, [1, 2, 0]] - faces).sum(axis=1)  # 1 one way round, and -1 the other
    agreement, kept = np.bincount(places, turns, len(firsts)) * turns[firsts], faces[firsts]
    kept[agreement < 0] = kept[agreement < 0, ::-1]
    return kept[agreement != 0], kept[agreement == 0]


def _wound_alike(vertices: Floats, faces: Indices) -> Indices:
    """Turn the faces over that disagree with most of the area that they are joined to."""
    (one, other), count = manifold_pairs(faces), len(faces)
    disagree = faces.ravel()[one] == faces.ravel()[other]
    if not disagree.any():
        return faces
    # Each face's front and back are nodes of a graph, whose components are the sides of surfaces.
    fronts, joined = one // 3, other // 3 + count * disagree
    backs, opposite = fronts + count, (joined + count) % (2 * count)
    sides = components(2 * count, np.append(fronts, backs), np.append(joined, opposite))
    front, back = sides[:count], sides[count:]
    areas = np.bincount(front, lengths(areas_of(vertices[faces])), sides.max() + 1)
    is_turned = (areas[back] > areas[front]) | ((areas[back] == areas[front]) & (back < front))
    return np.where(is_turned[:, None], faces[:, ::-1], faces)


def _caps(vertices: Floats, starts: Indices, ends: Indices) -> Indices:
    """Close each loop of the border by cutting off its ears, the small ones first.

    A fan would do as well for the inside, but its long slivers would slow every search.
    """
    caps, rng = [np.empty((0, 3), np.intp)], np.random.default_rng(0)
    following, limit = _following(vertices, starts, ends), 0.0
    while len(starts):
        ahead = starts[following]
        beyond = ahead[following]
        diagonals = lengths(vertices[beyond] - vertices[starts])
        limit = max(limit * _GROWTH, diagonals.min())
        ranks = np.where(diagonals <= limit, rng.permutation(len(starts)), len(starts))
        is_ear = (ranks < ranks[following]) & (ranks < ranks[np.argsort(following)])
        caps.append(np.column_stack([starts, beyond, ahead])[is_ear])
        is_kept = np.ones(len(starts), bool)
        is_kept[following[is_ear]] = False
        following = np.where(is_ear, following[following], following)
        is_kept &= following != np.arange(len(starts))
        starts, following = starts[is_kept], (np.cumsum(is_kept) - 1)[following[is_kept]]
    return without_collapsed(np.concatenate(caps))


def _following(vertices: Floats, starts: Indices, ends: Indices) -> Indices:
    """Give each border edge its successor. Where loops meet, turn back sharply, along a crack."""
    from scipy.optimize import linear_sum_assignment

    arriving, leaving = np.argsort(ends), np.argsort(starts)
    ways = vertices[ends] - vertices[starts]
    ways /= lengths(ways)[:, None]
    _, firsts, counts = np.unique(starts[leaving], return_index=True, return_counts=True)
    for at in np.flatnonzero((counts > 1) & (counts <= _MAX_MATCHED)):
        here = slice(firsts[at], firsts[at] + counts[at])
        _, best = linear_sum_assignment(ways[arriving[here]] @ ways[leaving[here]].T)
        leaving[here] = leaving[here][best]
    following = np.empty_like(starts)
    following[arriving] = leaving
    return following
