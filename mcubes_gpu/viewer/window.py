"""The viewer's window and its OpenGL context."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

import pyglet

from mcubes_gpu.core import Error, NoDisplayError
from mcubes_gpu.gl import (
    adopt_current,
    default_context_kept,
    headless,
    load_triton_first,
    versions_to_try,
)


@contextlib.contextmanager
def open_window(size: tuple[int, int]) -> Iterator[Any]:
    """Open a moderngl-window window, whose context is current until the block ends."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise NoDisplayError("DISPLAY is not set")
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise Error("macOS opens a window only on the main thread. Call view() from there.")
    load_triton_first()
    with _pyglet_options(), default_context_kept():
        window = _create(size)
        try:
            window.on_resize(*window._window.get_size())
            yield window
        finally:
            window.close()


@contextlib.contextmanager
def _pyglet_options() -> Iterator[None]:
    """Set pyglet's options. Restore all of them, since importing moderngl-window changes some."""
    previous = dict(pyglet.options.items())
    pyglet.options.shadow_window, pyglet.options.dpi_scaling = False, "scaled"
    try:
        yield
    finally:
        for name, value in previous.items():
            setattr(pyglet.options, name, value)


def _create(size: tuple[int, int]) -> Any:
    """Try each OpenGL version. The libraries ask for a forward-compatible core profile."""
    for version in versions_to_try():
        try:
            from moderngl_window.context.pyglet.window import Window

            return Window(
                title="mcubes-gpu",
                size=size,
                gl_version=divmod(version // 10, 10),
                context_creation_func=adopt_current,
            )
        except Exception as error:  # the exception's type depends on the platform
            if type(error).__name__ == "NoSuchDisplayException":
                raise NoDisplayError(f"cannot connect to {os.environ.get('DISPLAY')}") from error
            failure = error
    with headless() as device:  # this raises a better error if OpenGL is missing or old
        found = device.capabilities
    raise Error(
        f"Cannot open a window with OpenGL 4.1 ({failure}), although {found.renderer} works "
        f"without one. Is GLX missing, or another OpenGL context current on this thread?"
    ) from failure
