"""Readback that is delayed by a few frames, so that it does not stall on the GPU."""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable

from mcubes_gpu.gl import Arena, Device

Reader = Callable[[], None]

_DELAY_FRAMES, _DELAY_SECONDS = 3, 0.05  # drivers run up to two frames behind


class AsyncReadback:
    def __init__(self, device: Device) -> None:
        self.device, self._frame = device, 0
        self._queue: deque[tuple[int, float, Reader]] = deque()

    def later(self, read: Reader) -> None:
        self._queue.append((self._frame + _DELAY_FRAMES, time.monotonic() + _DELAY_SECONDS, read))

    def tick(self) -> bool:
        """Run the reads that are due, once a frame. Return whether there were any."""
        self._frame += 1
        now, count = time.monotonic(), len(self._queue)
        while self._queue and self._queue[0][0] <= self._frame and self._queue[0][1] <= now:
            self._queue.popleft()[2]()
        return len(self._queue) < count


class Probe:
    """A GPU query that reruns when its key changes, at most once per `interval` seconds."""

    def __init__(self, readback: AsyncReadback, interval: float) -> None:
        self._readback, self._interval = readback, interval
        self._arena = readback.device.arena()
        self._key: Hashable = None
        self._next = 0.0

    def ask(self, key: Hashable, query: Callable[[Arena], Reader]) -> None:
        """Run `query` if it is due. It fills buffers from an arena, and returns their reader."""
        if key == self._key or time.monotonic() < self._next:
            return
        self._arena.release()
        read = query(self._arena)
        self._key, self._next, due = key, math.inf, time.monotonic() + self._interval

        def answer() -> None:
            self._next = due
            read()

        self._readback.later(answer)
