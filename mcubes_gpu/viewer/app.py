"""The viewer's loop."""

import time
from typing import Any

from mcubes_gpu.gl.device import Device
from mcubes_gpu.render.target import BACKGROUND
from mcubes_gpu.sources.options import Options
from mcubes_gpu.sources.resolve import SourceLike, open_source
from mcubes_gpu.viewer import controls
from mcubes_gpu.viewer.state import State
from mcubes_gpu.viewer.window import open_window


def show(source: SourceLike, options: Options, mode: str, size: tuple[int, int]) -> None:
    """Show a source in a window, until that is closed."""
    open_source(source, options)  # a bad source is worth hearing of even with no display
    with open_window(size) as window:
        state = State(Device(window.ctx), source, options, mode)
        _connect(window, state)
        _loop(window, state)


def _connect(window: Any, state: State) -> None:
    from pyglet.window.key import symbol_string

    def on_key(key: int, action: Any, modifiers: Any) -> None:
        if key == window.keys.ESCAPE:
            window.is_closing = True
        elif action == window.keys.ACTION_PRESS:
            controls.press(state, symbol_string(key))

    def on_drag(x: int, y: int, right: int, down: int) -> None:
        pan = not window.mouse_states.left or window.modifiers.shift
        controls.drag(state, right / window.height, down / window.height, pan)

    def on_scroll(sideways: float, steps: float) -> None:
        state.camera = state.camera.zoomed(steps)

    window.key_event_func = on_key
    window.mouse_drag_event_func = on_drag
    window.mouse_scroll_event_func = on_scroll
    window.close_func = lambda: setattr(window, "is_closing", True)


def _loop(window: Any, state: State) -> None:
    last = titled = time.perf_counter()
    frames = 0
    while not window.is_closing:
        window.use()
        window.clear(*BACKGROUND, 1.0)
        state.draw(window.buffer_width / window.buffer_height)
        window.swap_buffers()
        now = time.perf_counter()
        state.advance(now - last)
        last, frames = now, frames + 1
        if now - titled > 0.25:
            window.title = state.title(1000 * (now - titled) / frames)
            titled, frames = now, 0
