"""The window's events, which go to the panel if it wants them, and else to the view."""

from pathlib import Path
from typing import Any

from imgui_bundle import imgui
from pyglet.window import key, mouse

from mcubes_gpu.core import Floats
from mcubes_gpu.formats.structures import is_macromolecule
from mcubes_gpu.rendering.panes import Figure, Pane
from mcubes_gpu.viewer import controls, pointing, slice_editing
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
        self._pane: Pane | None = None  # the pane that it began in, if any
        self._scrolled = 0.0  # what a touchpad has scrolled short of a whole layer
        self._pointer = (0, 0)  # in pixels; on a Mac, an event's dx and dy are not
        clipboard = imgui.get_platform_io()
        clipboard.platform_get_clipboard_text_fn = lambda _: window.get_clipboard_text()
        clipboard.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard_text(text)
        window.push_handlers(self)

    def on_mouse_motion(self, x: int, y: int, *_: object) -> bool:
        self._pointer, scale = (x, y), self._window.scale
        self._session.pointer = self._pixel
        self._io.add_mouse_pos_event(x / scale, (self._window.height - y) / scale)
        return self._handled()

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> bool:
        self.on_mouse_motion(x, y)
        self._io.add_mouse_button_event(_BUTTONS.get(button, 3), True)
        self._turning, self._pane = self._in_view(x), self._pane_here()
        if self._pane and button == mouse.LEFT and not self._io.want_capture_mouse:
            self._cross_here(self._pane)
        return True

    def on_mouse_leave(self, *_: object) -> bool:
        self._session.pointer = None
        return self._handled()

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> bool:
        self._io.add_mouse_button_event(_BUTTONS.get(button, 3), False)
        return self._handled()

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> bool:
        state, (right, down) = self._session.state, (x - self._pointer[0], self._pointer[1] - y)
        self.on_mouse_motion(x, y)
        # A press can come before the panel has seen where the pointer is, so ask it again.
        if not self._turning or self._io.want_capture_mouse:
            return True
        side = max(1, min(self._session.display.view_size))
        is_plain = buttons == mouse.LEFT and not modifiers & key.MOD_SHIFT
        if self._pane is None:
            move = state.camera.orbited if is_plain else state.camera.panned
            state.camera, self._session.pointer = move(right / side, down / side), None
        elif is_plain:
            self._cross_here(self._pane)
        else:
            slice_editing.drag_window(state, right / side, down / side)
        return True

    def on_mouse_scroll(self, x: int, y: int, sideways: float, steps: float) -> bool:
        state = self._session.state
        self.on_mouse_motion(x, y)
        if not self._in_view(x) or self._io.want_capture_mouse:
            self._io.add_mouse_wheel_event(sideways, steps)
        elif pane := self._pane_here():
            layers = int(self._scrolled + steps)
            self._scrolled += steps - layers
            if layers and (point := self._point_in(pane)) is not None:
                slice_editing.step(state, point, pane.axis, layers)
        else:
            state.camera = state.camera.zoomed(steps)
        return True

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
        state, first = self._session.state, Path(paths[0])
        if is_macromolecule(first):
            state.show_atoms(paths[0])
        else:  # several files at once are the slices of their folder
            state.opener.open(first.parent if paths[1:] else first)
        return self._handled()

    def on_deactivate(self) -> None:
        self._io.clear_input_keys()

    def on_close(self) -> bool:
        self._session.running = False
        return True

    def on_expose(self) -> None:
        self._handled()

    @property
    def _pixel(self) -> pointing.Pixel:
        """The centre of the pixel that the pointer is on, from the top left."""
        return self._pointer[0] + 0.5, self._window.height - self._pointer[1] + 0.5

    def _pane_here(self) -> Pane | None:
        display = self._session.display
        return pointing.pane_at(display.picture, display.size, self._pixel)

    def _point_in(self, pane: Pane) -> Floats | None:
        state = self._session.state
        with state.reporting():  # a slice that has moved may call a user's function
            if isinstance(picture := state.picture, Figure):  # a key may have closed the panes
                return pointing.hit_in_pane(picture, pane, self._pixel).point
        return None

    def _cross_here(self, pane: Pane) -> None:
        if (point := self._point_in(pane)) is not None:
            slice_editing.cross_at(self._session.state, point, pane.axis)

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
