"""Conflicts between the collapses of one round. The lowest rank, which is the cheapest, wins."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.pieces import mask_of

from .fans import Corners


def independent(ranks: Array, neighbours: Array, count: int) -> Mask:
    """Choose a greedy independent set of `count` ranks, given their pairs of neighbours."""
    both = neighbours < count
    earlier, later = np.minimum(ranks, neighbours)[both], np.maximum(ranks, neighbours)[both]
    chosen = np.ones(count, bool)
    while len(earlier):
        chosen[later[~mask_of(later, count)[earlier]]] = False
        undecided = chosen[earlier] & chosen[later]
        earlier, later = earlier[undecided], later[undecided]
    return chosen


def duplicating(made: Corners, is_new: Mask, targets: Array, ranks: Array, keys: Array) -> Indices:
    """Return the collapses that would make the same face or edge as a cheaper one.

    `is_new` marks the faces whose last edge is new, and `keys` are the vertices' hashes.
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


def flattening(made: Corners, gains: Array, spare: Array, ranks: Array) -> tuple[Indices, bool]:
    """Return collapses that leave a piece too little volume, and whether each does so alone.

    `gains` is each new face's change of volume, and `spare` is what each piece can lose.
    """
    flattened = np.bincount(made.pieces, gains, len(spare)) < -spare
    within = made.only(flattened[made.pieces])
    others = _not_first(within.owners, within.pieces, ranks)
    return (others, False) if len(others) else (within.owners, True)


def _not_first(owners: Indices, groups: Array, ranks: Array) -> Indices:
    firsts = np.full(groups.max(initial=0) + 1, ranks.max())
    np.minimum.at(firsts, groups, ranks[owners])
    return owners[ranks[owners] > firsts[groups]]
