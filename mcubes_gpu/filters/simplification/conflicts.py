"""Which collapses can go in one round. Of any that cannot, the one of lowest rank goes."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.simplification.fans import Corners


def independent(ranks: Array, neighbours: Array, count: int) -> Mask:
    """Of `count` ranks, each that is no neighbour of a lower one that is chosen."""
    both = neighbours < count
    earlier, later = np.minimum(ranks, neighbours)[both], np.maximum(ranks, neighbours)[both]
    chosen = np.ones(count, bool)
    while len(earlier):
        chosen[later[~marked(later, count)[earlier]]] = False
        undecided = chosen[earlier] & chosen[later]
        earlier, later = earlier[undecided], later[undecided]
    return chosen


def clashing(made: Corners, is_new: Mask, targets: Array, ranks: Array, keys: Array) -> Indices:
    """The collapses that would make a face or an edge that another makes.

    `is_new` says which faces' last edge is, and `keys` hash the vertices.
    """
    edges = keys.take(targets[made.owners]) + keys.take(made.previous) + made.pieces.astype("u8")
    hashes = np.append(edges + keys.take(made.next), edges[is_new])
    owners = np.append(made.owners, made.owners[is_new])
    ordered = np.sort(hashes)
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if not len(repeated):
        return made.owners[:0]
    groups = np.searchsorted(repeated[:-1], hashes)
    places = np.flatnonzero(repeated[groups] == hashes)
    return _not_first(owners[places], groups[places], ranks)


def crushing(made: Corners, gains: Array, room: Array, ranks: Array) -> tuple[Indices, bool]:
    """The collapses that would leave a piece too little volume, and whether each would alone.

    `gains` are for each face made, and `room` is what each piece can lose.
    """
    crushed = np.bincount(made.pieces, gains, len(room)) < -room
    within = made.only(crushed[made.pieces])
    others = _not_first(within.owners, within.pieces, ranks)
    return (others, False) if len(others) else (within.owners, True)


def marked(places: Array, count: int) -> Mask:
    mask = np.zeros(count, bool)
    mask[places] = True
    return mask


def _not_first(owners: Indices, groups: Array, ranks: Array) -> Indices:
    firsts = np.full(groups.max(initial=0) + 1, ranks.max())
    np.minimum.at(firsts, groups, ranks[owners])
    return np.asarray(owners[ranks[owners] > firsts[groups]])
