"""Reading from the GPU so long after asking that the answer is already there."""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable

from mcubes_gpu.gl import Arena, Device

Reader = Callable[[], None]

_FRAMES, _SECONDS = 3, 0.05  # drivers run up to two frames behind


class AsyncReadback:
    def __init__(self, device: Device) -> None:
        self.device, self._frame = device, 0
        self._waiting: deque[tuple[int, float, Reader]] = deque()

    def later(self, read: Reader) -> None:
        self._waiting.append((self._frame + _FRAMES, time.monotonic() + _SECONDS, read))

    def tick(self) -> bool:
        """Call once a frame. Says whether anything was read."""
        self._frame += 1
        now, count = time.monotonic(), len(self._waiting)
        while self._waiting and self._waiting[0][0] <= self._frame and self._waiting[0][1] <= now:
            self._waiting.popleft()[2]()
        return len(self._waiting) < count


class Probe:
    """Asks the GPU a question when its subject has changed, but only every so many seconds."""

    def __init__(self, readback: AsyncReadback, interval: float) -> None:
        self._readback, self._interval = readback, interval
        self._arena = readback.device.arena()
        self._subject: Hashable = None
        self._next = 0.0

    def ask(self, subject: Hashable, question: Callable[[Arena], Reader]) -> None:
        """`question` has the GPU fill buffers from an arena, and gives what will read them."""
        if subject == self._subject or time.monotonic() < self._next:
            return
        self._arena.release()
        read = question(self._arena)
        self._subject, self._next, due = subject, math.inf, time.monotonic() + self._interval

        def answer() -> None:
            self._next = due
            read()

        self._readback.later(answer)
