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


def clashing(made: Corners, targets: Array, ranks: Array, keys: Array) -> Indices:
    """The collapses that would make an edge or a face that another makes. `keys` hash vertices."""
    to, a, b = (keys.take(corner) for corner in (targets[made.owners], made.next, made.previous))
    hashes = np.add([3 * to + a, 3 * b + to, to + a + b], made.pieces.astype(np.uint64)).ravel()
    ordered = np.sort(hashes)
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if not len(repeated):
        return made.owners[:0]
    groups = np.searchsorted(repeated[:-1], hashes)
    places = np.flatnonzero(repeated[groups] == hashes)
    return _not_first(made.owners[places % len(to)], groups[places], ranks)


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
