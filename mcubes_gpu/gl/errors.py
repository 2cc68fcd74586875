"""OpenGL's errors as exceptions.

A driver may allocate memory only on first use. If that fails, it skips the work and sets a flag. So
the flags are checked after each allocation and readback, and before each call returns.
"""

import contextlib
from collections.abc import Iterator

import moderngl

from mcubes_gpu.core import Error, TooLargeError

_OUT_OF_MEMORY, _MAX_FLAGS = "GL_OUT_OF_MEMORY", 8


class Errors:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self.failures = 0  # each failure invalidates all that was on the device before it

    def flags(self) -> list[str]:
        """Return the error flags that are set, and clear them."""
        found: list[str] = []
        while len(found) < _MAX_FLAGS and (flag := self._ctx.error) != "GL_NO_ERROR":
            found.append(flag)
        return found

    def forget(self) -> None:
        """Clear errors that other code caused."""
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
        """Check on exit, even after an exception, since a flag is then its likely cause."""
        try:
            yield
        finally:
            self.check()
