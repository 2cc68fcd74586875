"""The window's events, which go to the panel if it wants them, and else to the view."""

from pathlib import Path
from typing import Any

from imgui_bundle import imgui
from pyglet.window import key, mouse

from mcubes_gpu.viewer import controls
from mcubes_gpu.viewer.session import Session

_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
_MODIFIERS = {
    "CTRL": imgui.Key.mod_ctrl,
    "SHIFT": imgui.Key.mod_shift,
    "ALT": imgui.Key.mod_alt,
    "COMMAND": imgui.Key.mod_super,  # a Mac pastes with this
}
_KEYS = {
    **{name: f"{name.lower()}_arrow" for name in ("LEFT", "RIGHT", "UP", "DOWN")},
    **{
        name: name.lower()
        for name in ("TAB", "HOME", "END", "DELETE", "BACKSPACE", "ESCAPE", *"ACVXYZ")
    },
    **dict.fromkeys(("ENTER", "RETURN", "NUM_ENTER"), "enter"),
}


class Events:
    """Handlers for a pyglet window. Each returns True, so that pyglet does no more about it."""

    def __init__(self, window: Any, session: Session) -> None:
        self._window, self._session, self._io = window, session, imgui.get_io()
        self.happened = True
        self._turning = False  # whether the drag began in the view
        self._pointer = (0, 0)  # in pixels; on a Mac, an event's dx and dy are not
        clipboard = imgui.get_platform_io()
        clipboard.platform_get_clipboard_text_fn = lambda _: window.get_clipboard_text()
        clipboard.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard_text(text)
        window.push_handlers(self)

    def on_mouse_motion(self, x: int, y: int, *_: object) -> bool:
        self._pointer, scale = (x, y), self._window.scale
        self._io.add_mouse_pos_event(x / scale, (self._window.height - y) / scale)
        return self._handled()

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> bool:
        self.on_mouse_motion(x, y)
        self._io.add_mouse_button_event(_BUTTONS.get(button, 3), True)
        self._turning = self._in_view(x)
        return True

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> bool:
        self._io.add_mouse_button_event(_BUTTONS.get(button, 3), False)
        return self._handled()

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> bool:
        # A press can come before the panel has seen where the pointer is, so ask it again.
        if self._turning and not self._io.want_capture_mouse:
            state, side = self._session.state, max(1, min(self._session.display.size))
            pans = buttons != mouse.LEFT or modifiers & key.MOD_SHIFT
            move = state.camera.panned if pans else state.camera.orbited
            state.camera = move((x - self._pointer[0]) / side, (self._pointer[1] - y) / side)
        return self.on_mouse_motion(x, y)

    def on_mouse_scroll(self, x: int, y: int, sideways: float, steps: float) -> bool:
        if self._in_view(x) and not self._io.want_capture_mouse:
            self._session.state.camera = self._session.state.camera.zoomed(steps)
        else:
            self._io.add_mouse_wheel_event(sideways, steps)
        return self._handled()

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        typing = self._io.want_text_input
        if not typing and not modifiers & (key.MOD_CTRL | key.MOD_ALT | key.MOD_COMMAND):
            controls.press(self._session, key.symbol_string(symbol))
        return self._forward(symbol, typing, down=True)

    def on_key_release(self, symbol: int, modifiers: int) -> bool:
        return self._forward(symbol, True, down=False)

    def on_text(self, text: str) -> bool:
        self._io.add_input_characters_utf8(text)
        return self._handled()

    def on_file_drop(self, x: int, y: int, paths: list[str]) -> bool:
        # Several files at once are the slices of their folder.
        self._session.state.opener.open(Path(paths[0]).parent if len(paths) > 1 else Path(paths[0]))
        return self._handled()

    def on_deactivate(self) -> None:
        self._io.clear_input_keys()

    def on_close(self) -> bool:
        self._session.running = False
        return True

    def on_expose(self) -> None:
        self._handled()

    def _in_view(self, x: int) -> bool:
        return x < self._session.display.size[0]

    def _forward(self, symbol: int, wanted: bool, down: bool) -> bool:
        name = key.symbol_string(symbol)
        if name[1:] in _MODIFIERS:
            self._io.add_key_event(_MODIFIERS[name[1:]], down)
        elif wanted and name in _KEYS:
            self._io.add_key_event(getattr(imgui.Key, _KEYS[name]), down)
        return self._handled()

    def _handled(self) -> bool:
        self.happened = True
        return True
