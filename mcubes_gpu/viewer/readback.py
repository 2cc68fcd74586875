"""Reading from the GPU so long after asking that the answer is already there."""

import collections
import time
from collections.abc import Callable

_FRAMES, _SECONDS = 3, 0.05  # drivers run up to two frames behind


class AsyncReadback:
    def __init__(self) -> None:
        self._frame = 0
        self._waiting: collections.deque[tuple[int, float, Callable[[], None]]] = (
            collections.deque()
        )

    def later(self, read: Callable[[], None]) -> None:
        self._waiting.append((self._frame + _FRAMES, time.monotonic() + _SECONDS, read))

    def tick(self) -> bool:
        """Call once a frame. Says whether anything was read."""
        self._frame += 1
        now, count = time.monotonic(), len(self._waiting)
        while self._waiting and self._waiting[0][0] <= self._frame and self._waiting[0][1] <= now:
            self._waiting.popleft()[2]()
        return len(self._waiting) < count
