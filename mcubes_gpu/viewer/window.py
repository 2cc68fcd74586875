"""Opening a window with an OpenGL 4.3 context."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

import moderngl
import pyglet

from mcubes_gpu.core import Error, NoDisplayError
from mcubes_gpu.gl import default_context_kept, headless


@contextlib.contextmanager
def open_window(size: tuple[int, int]) -> Iterator[Any]:
    """A moderngl-window window, whose context is current until the block ends."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise NoDisplayError("DISPLAY is not set")
    pyglet.options.shadow_window = False
    pyglet.options.dpi_scaling = "scaled"
    with default_context_kept():
        window = _create(size)
        try:
            window.on_resize(*window._window.get_size())
            yield window
        finally:
            window.close()


def _create(size: tuple[int, int]) -> Any:
    try:
        from moderngl_window.context.pyglet.window import Window

        return Window(
            title="mcubes-gpu", size=size, gl_version=(4, 3), context_creation_func=_adopt_context
        )
    except Exception as error:  # each platform's pyglet raises its own
        if type(error).__name__ == "NoSuchDisplayException":
            raise NoDisplayError(f"cannot connect to {os.environ.get('DISPLAY')}") from error
        with headless() as device:  # if OpenGL itself is missing or old, this says so best
            found = device.capabilities
        raise Error(
            f"Cannot open a window with OpenGL 4.3 ({error}), although {found.renderer} works "
            f"without one. Is GLX missing, or another OpenGL context current on this thread?"
        ) from error


def _adopt_context() -> moderngl.Context:
    moderngl.init_context()
    return moderngl.get_context()
