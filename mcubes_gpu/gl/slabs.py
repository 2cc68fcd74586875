"""Submitting long work in parts, called slabs.

Windows resets a GPU that spends two seconds on one submission, and nothing can interrupt one.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import NamedTuple

from mcubes_gpu.gl.raw import Raw

Triple = tuple[int, int, int]

_MIN_SLAB = 1 << 10  # invocations
_SLAB_SECONDS = 0.05
FRAME_SLABS = 8  # slabs that a frame submits together
_MAX_GROWTH = 8  # a field may be cheap at its border and costly inside


class Slab(NamedTuple):
    """A box of invocations, numbered consecutively from `first` with x fastest."""

    size: Triple
    corner: Triple = (0, 0, 0)
    first: int = 0

    @property
    def length(self) -> int:
        return self.size[0] * self.size[1] * self.size[2]

    def part(self, first: int, limit: int) -> "Slab":
        """Cut up to `limit` invocations from `first`: whole slices, else rows, else part of one."""
        if first == 0 and limit >= self.length:
            return self
        width, height, depth = self.size
        z, in_slice = divmod(first, width * height)
        y, x = divmod(in_slice, width)
        if x or limit < width:
            size = (min(limit, width - x), 1, 1)
        elif y or limit < width * height:
            size = (width, min(limit // width, height - y), 1)
        else:
            size = (width, height, min(limit // (width * height), depth - z))
        return Slab(size, (self.corner[0] + x, self.corner[1] + y, self.corner[2] + z), first)


@dataclass
class Pace:
    """The number of calls to a user's code in one slab, which is found by timing the code."""

    calls: int = 1 << 14

    def slab_length(self, limit: int, calls_each: int) -> int:
        return min(limit, max(1, self.calls // calls_each // _MIN_SLAB) * _MIN_SLAB)


class Submitter:
    """The queue of GPU work. Outside a frame each submission waits, so Ctrl-C finds it short."""

    def __init__(self, gl: Raw) -> None:
        self._gl = gl
        self.may_wait = False  # false in a frame
        self.cancelled = threading.Event()

    def slabs(self, whole: Slab, limit: int, together: int = 1) -> Iterator[Slab]:
        """Cut `whole` into slabs of up to `limit`, and submit them `together` at a time."""
        for number, slab in enumerate(self._cut(whole, lambda: limit)):
            if number and number % together == 0:
                self.submit()
            yield slab

    def ranges(self, total: int, limit: int) -> Iterator[tuple[int, int]]:
        """Yield (first, count) for each slab of `total` items, and submit between slabs."""
        return ((slab.first, slab.length) for slab in self.slabs(Slab((total, 1, 1)), limit))

    def paced(self, whole: Slab, limit: int, pace: Pace, calls_each: int) -> Iterator[Slab]:
        """Yield slabs that are short in time too. Each wait updates `pace`, which frames reuse."""
        begun, queued = time.perf_counter(), 0
        for slab in self._cut(whole, lambda: pace.slab_length(limit, calls_each)):
            yield slab
            queued += slab.length * calls_each
            enough = pace.calls / 2 if self.may_wait else pace.calls * FRAME_SLABS
            if queued >= enough and slab.first + slab.length < whole.length:
                self.submit()
                if self.may_wait:
                    seconds = max(time.perf_counter() - begun, _SLAB_SECONDS / _MAX_GROWTH)
                    pace.calls = int(queued * _SLAB_SECONDS / seconds)
                begun, queued = time.perf_counter(), 0

    def uploaded(self, was_idle: bool = False) -> None:
        """Submit a texture upload, or zink may let the next pass overtake it.

        zink may also let the next upload overtake an earlier pass, unless the GPU `was_idle`.
        """
        if was_idle:
            self._gl.Flush()
        else:
            self.submit()

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError

    def _cut(self, whole: Slab, limit: Callable[[], int]) -> Iterator[Slab]:
        done, length = 0, whole.length
        while done < length:
            self.stop_if_cancelled()
            yield (slab := whole.part(done, limit()))
            done += slab.length

    def submit(self) -> None:
        """Flush the issued commands, and outside a frame wait until they are done."""
        self.stop_if_cancelled()
        if self.may_wait:
            self._gl.Finish()
        else:
            self._gl.Flush()
