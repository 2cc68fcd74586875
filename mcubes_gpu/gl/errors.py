"""OpenGL's errors as exceptions.

A driver may allocate memory only when it is first used, and then skips the work and sets a flag.
So the flag is looked at after each allocation and each readback, and before each call returns.
"""

import contextlib
from collections.abc import Iterator

import moderngl

from mcubes_gpu.core import Error, TooLargeError

_OUT_OF_MEMORY, _MAX_FLAGS = "GL_OUT_OF_MEMORY", 8


class Errors:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self.failures = 0  # nothing that was on the device before the last one is to be trusted

    def flags(self) -> list[str]:
        """Those that are set. Asking clears them."""
        found: list[str] = []
        while len(found) < _MAX_FLAGS and (flag := self._ctx.error) != "GL_NO_ERROR":
            found.append(flag)
        return found

    def forget(self) -> None:
        """Clear what other code has caused."""
        if _OUT_OF_MEMORY in self.flags():
            self.failures += 1

    def check(self) -> None:
        """Raise if anything since the last check has failed. This does not wait for the GPU."""
        if flags := self.flags():
            self.failures += 1
            if _OUT_OF_MEMORY in flags:
                raise TooLargeError("The device ran out of memory. Use a smaller grid.")
            raise Error(
                f"OpenGL reported {' and '.join(flags)}, so the result may be wrong. "
                f"Unless your own OpenGL code caused that, test the driver: mcubes-gpu info --check"
            )

    @contextlib.contextmanager
    def checked(self) -> Iterator[None]:
        """Check when the block ends. A flag is also the likely cause of whatever it raised."""
        try:
            yield
        finally:
            self.check()
