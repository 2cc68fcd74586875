"""Each vertex's proposed collapse, and its cost.

The cost starts from Garland and Heckbert's quadric, x'Ax + 2b'x + c: the sum of squared distances
from the original's planes. Each is stored relative to its own vertex, to fit float32's precision.
"""

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.filters.pieces import mask_of

from .fans import NOWHERE, Fans

_SHARE = 0.4  # a round tries this share of the proposals, or of the faces still to remove
_MIN_SHARE = 0.02  # a floor, so that the last few faces do not take many rounds


class Proposals:
    """A vertex tries its neighbours from the cheapest up, and starts again when its fan changes."""

    def __init__(self, fans: Fans, count: int) -> None:
        numbers = np.arange(count, dtype=np.int32)
        self.kinds, quadrics = fans.run("survey", {"numbers": numbers}, kind="2i4", quadric="8f4")
        self._quadrics = np.pad(quadrics, ((0, 0), (0, 4)))  # room for b and c
        self._candidates = np.column_stack([numbers, np.zeros_like(numbers), self.kinds])
        self.targets = np.full(count, NOWHERE, np.int32)
        self._costs = np.zeros(count, np.float32)
        self._has_more = np.zeros(count, bool)

    @property
    def active(self) -> int:
        """The number of vertices that may still collapse."""
        return int(np.count_nonzero(self._has_more | (self.targets != NOWHERE)))

    def update(self, fans: Fans) -> None:
        pending = np.flatnonzero(self._has_more & (self.targets == NOWHERE))
        while len(pending):
            rows = {"candidates": self._candidates, "quadrics": self._quadrics}
            rows = {name: array.take(pending, axis=0) for name, array in rows.items()}
            (answers,) = fans.run("propose", rows, proposal="4i4")
            targets, costs, self._candidates[pending, 1], more = answers.T
            self.targets[pending], self._has_more[pending] = targets, more
            self._costs[pending] = costs.view(np.float32)
            pending = pending[(targets == NOWHERE) & (more != 0)]

    def cheapest(self, surplus: int, keys: Array) -> Array:
        """Rank the cheapest vertices. `keys` break near ties, so that a slope goes quickly."""
        ready = np.flatnonzero(self.targets != NOWHERE)
        count = max(_SHARE * min(len(ready), surplus), _MIN_SHARE * len(ready), 1)
        costs = self._costs[ready].view(np.uint32).astype(np.uint64) >> 21  # quarters of an octave
        ordered = np.sort(costs << 54 | keys[ready] >> 42 << 32 | ready.astype(np.uint64))
        return ordered[: int(count)].astype(np.int32)

    def reject(self, vertices: Array) -> None:
        self.targets[vertices] = NOWHERE

    def reset(self, vertices: Array) -> None:
        changed = np.flatnonzero(mask_of(vertices, len(self.targets)))
        self.targets[changed], self._candidates[changed, 1] = NOWHERE, 0
        self._has_more[changed] = self.kinds[changed, 0] > 0

    def accept(self, sources: Array, points: Array) -> None:
        targets = self.targets[sources]
        moves = points[targets] - points[sources]
        rows = self._quadrics[sources].astype(np.float64)
        squares, products, linear = rows[:, 0:3], rows[:, 4:7], rows[:, 8:11]
        pulled = squares * moves + products * moves[:, [1, 2, 0]] + (products * moves)[:, [2, 0, 1]]
        rows[:, 11] += np.vecdot(moves, pulled + 2 * linear)
        linear += pulled
        places = 12 * targets.astype(np.intp)[:, None] + np.arange(12)
        np.add.at(self._quadrics.reshape(-1), places.ravel(), rows.astype(np.float32).ravel())
        self.targets[sources], self._has_more[sources] = NOWHERE, False
