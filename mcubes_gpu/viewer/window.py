"""Opening a window with an OpenGL context."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

import pyglet

from mcubes_gpu.core import Error, NoDisplayError
from mcubes_gpu.gl import adopt_current, default_context_kept, headless, versions_to_try


@contextlib.contextmanager
def open_window(size: tuple[int, int]) -> Iterator[Any]:
    """A moderngl-window window, whose context is current until the block ends."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise NoDisplayError("DISPLAY is not set")
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise Error("macOS opens a window only on the main thread. Call view() from there.")
    with _pyglet_options(shadow_window=False, dpi_scaling="scaled"), default_context_kept():
        window = _create(size)
        try:
            window.on_resize(*window._window.get_size())
            yield window
        finally:
            window.close()


@contextlib.contextmanager
def _pyglet_options(**wanted: Any) -> Iterator[None]:
    """moderngl-window sets some of its own, on import."""
    usual = dict(vars(pyglet.options))
    vars(pyglet.options).update(wanted)
    try:
        yield
    finally:
        vars(pyglet.options).update(usual)


def _create(size: tuple[int, int]) -> Any:
    """moderngl-window asks for a forward-compatible context, and pyglet for a core profile."""
    for version in versions_to_try():
        try:
            from moderngl_window.context.pyglet.window import Window

            wanted = divmod(version // 10, 10)
            return Window(
                title="mcubes-gpu",
                size=size,
                gl_version=wanted,
                context_creation_func=adopt_current,
            )
        except Exception as error:  # each platform's pyglet raises its own
            if type(error).__name__ == "NoSuchDisplayException":
                raise NoDisplayError(f"cannot connect to {os.environ.get('DISPLAY')}") from error
            failure = error
    with headless() as device:  # if OpenGL itself is missing or old, this says so best
        found = device.capabilities
    raise Error(
        f"Cannot open a window with OpenGL 4.1 ({failure}), although {found.renderer} works "
        f"without one. Is GLX missing, or another OpenGL context current on this thread?"
    ) from failure
