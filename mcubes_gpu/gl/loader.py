"""The loader of OpenGL functions for the contexts that we open."""

import ctypes
from collections.abc import Callable
from typing import Any

PROTOTYPE = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)
_SLOW = ("glCompileShader", "glLinkProgram")
_TAKES_UINT = PROTOTYPE(None, ctypes.c_uint)


def lookup_of(loader: Any) -> Callable[[str], int]:
    """Return a loader's address lookup, for which moderngl accepts two names."""
    lookup: Callable[[str], int] = getattr(loader, "load_opengl_function", None) or loader.load
    return lookup


class YieldingLoader:
    """A loader that lets other threads run while the driver compiles, so that Ctrl-C works.

    moderngl never releases the GIL and ctypes does, so moderngl gets callbacks that call the driver
    through ctypes. They run no Python code, in which a KeyboardInterrupt would be lost.
    """

    def __init__(self, loader: Any) -> None:
        self._loader, self._lookup = loader, lookup_of(loader)
        self._callbacks = {name: _TAKES_UINT(_TAKES_UINT(self._lookup(name))) for name in _SLOW}

    def load_opengl_function(self, name: str) -> int:
        if name in self._callbacks:
            return ctypes.cast(self._callbacks[name], ctypes.c_void_p).value or 0
        return self._lookup(name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)
