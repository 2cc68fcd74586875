"""Timing of a frame's stages, in milliseconds, without stalling it.

A GPU is timed by timer queries, which are read later. A software renderer answers those wrongly,
but finishes each stage before the call returns, so it is timed by the CPU's clock.
"""

import collections
import time
from collections.abc import Callable, Sequence

from mcubes_gpu.viewer.readback import AsyncReadback


class Stopwatch:
    def __init__(self, readback: AsyncReadback) -> None:
        self._device, self._readback = readback.device, readback
        self.by_queries = not self._device.capabilities.software
        self.frames: collections.deque[float] = collections.deque(maxlen=60)
        self.stages: Sequence[float] = (0, 0, 0)
        self.by_mode: dict[str, float] = {}

    def time(self, mode: str, stages: Sequence[Callable[[], object]]) -> bool:
        """Run the stages, and return whether the frame counts: one that compiles does not."""
        compiled = self._device.programs.compiled
        readers = [self._timed(stage) for stage in stages]
        fair = self._device.programs.compiled == compiled

        def record() -> None:
            times = [read() for read in readers]
            if fair:
                self.stages, self.by_mode[mode] = times, sum(times)
                self.frames.append(sum(times))

        self._readback.later(record)
        return fair

    def _timed(self, stage: Callable[[], object]) -> Callable[[], float]:
        if self.by_queries:
            return self._device.timers.time(stage)
        begun = time.perf_counter()
        stage()
        taken = 1000 * (time.perf_counter() - begun)
        return lambda: taken
