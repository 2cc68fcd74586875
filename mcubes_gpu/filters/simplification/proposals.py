"""What each vertex would collapse into, and at what cost.

The cost starts from Garland and Heckbert's quadric: a sum of squared distances from the original's
planes, x'Ax + 2b'x + c. Each is kept about its own vertex, or float32 would lose it.
"""

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.filters.simplification.conflicts import marked
from mcubes_gpu.filters.simplification.fans import NOWHERE, gather
from mcubes_gpu.gl import Device, Inputs

_SHARE = 0.4  # of the proposals, or of the faces that are still to go, that a round draws on
_LEAST_SHARE = 0.02  # or the last few faces would take many rounds


class Proposals:
    """A vertex tries its neighbours from the cheapest up, and starts again when its fan changes."""

    def __init__(self, device: Device, inputs: Inputs, count: int) -> None:
        self._device, numbers = device, np.arange(count, dtype=np.int32)
        surveyed = gather(device, "survey", inputs, {"numbers": numbers}, kind="2i4", quadric="8f4")
        self.kinds = surveyed[0]
        self._quadrics = np.pad(surveyed[1], ((0, 0), (0, 4)))  # then b and c
        self._askers = np.column_stack([numbers, np.zeros_like(numbers), self.kinds])
        self.targets = np.full(count, NOWHERE, np.int32)
        self._costs = np.zeros(count, np.float32)
        self._has_more = np.zeros(count, bool)  # neighbours to try

    @property
    def hopeful(self) -> int:
        """How many vertices may yet go."""
        return int(np.count_nonzero(self._has_more | (self.targets != NOWHERE)))

    def renew(self, inputs: Inputs) -> None:
        asking = np.flatnonzero(self._has_more & (self.targets == NOWHERE))
        while len(asking):
            rows = {"askers": self._askers, "quadrics": self._quadrics}
            rows = {name: array.take(asking, axis=0) for name, array in rows.items()}
            (answers,) = gather(self._device, "propose", inputs, rows, proposal="4i4")
            targets, costs, self._askers[asking, 1], more = answers.T
            self.targets[asking], self._has_more[asking] = targets, more
            self._costs[asking] = costs.view(np.float32)
            asking = asking[(targets == NOWHERE) & (more != 0)]

    def cheapest(self, surplus: int, keys: Array) -> Array:
        """Like costs are shuffled by `keys`, or along a slope each would wait for the last."""
        ready = np.flatnonzero(self.targets != NOWHERE)
        count = max(_SHARE * min(len(ready), surplus), _LEAST_SHARE * len(ready), 1)
        costs = self._costs[ready].view(np.uint32).astype(np.uint64) >> 21  # quarters of an octave
        ordered = np.sort(costs << 54 | keys[ready] >> 42 << 32 | ready.astype(np.uint64))
        return ordered[: int(count)].astype(np.int32)

    def refuse(self, vertices: Array) -> None:
        self.targets[vertices] = NOWHERE

    def disturb(self, vertices: Array) -> None:
        those = np.flatnonzero(marked(vertices, len(self.targets)))
        self.targets[those], self._askers[those, 1] = NOWHERE, 0
        self._has_more[those] = self.kinds[those, 0] > 0

    def accept(self, sources: Array, points: Array) -> None:
        """Each hands its quadric on to its target."""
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
