"""Timer queries, which measure the GPU's time for some commands without stalling it."""

import ctypes
from collections.abc import Callable

from mcubes_gpu.gl.raw import Raw

_TIME_ELAPSED, _QUERY_RESULT = 0x88BF, 0x8866


class Timers:
    """A pool of 64-bit timer queries. moderngl's have 32 bits, and overflow after 4 seconds."""

    def __init__(self, gl: Raw) -> None:
        self._gl = gl
        self._spare: list[int] = []

    def time(self, work: Callable[[], object]) -> Callable[[], float]:
        """Run `work`. Return a function, to call once, that waits and gives its milliseconds."""
        gl = self._gl
        query = self._spare.pop() if self._spare else gl.generate("Queries")
        gl.BeginQuery(_TIME_ELAPSED, query)
        try:
            work()
        finally:
            gl.EndQuery(_TIME_ELAPSED)

        def read() -> float:
            nanoseconds = ctypes.c_uint64()
            gl.GetQueryObjectui64v(query, _QUERY_RESULT, ctypes.byref(nanoseconds))
            self._spare.append(query)
            return nanoseconds.value / 1e6

        return read

    def release(self) -> None:
        while self._spare:
            self._gl.delete("Queries", self._spare.pop())
