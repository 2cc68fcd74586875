"""What floats over the view: the source's name, messages, progress and the list of keys."""

import time

from imgui_bundle import imgui

from mcubes_gpu.core import printable
from mcubes_gpu.viewer.controls import HELP
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import Message

from . import widgets

_FLOATING = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.always_auto_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_focus_on_appearing
)
_NEWS_SECONDS = 6


def hint(session: Session, view: imgui.ImVec2) -> None:
    state, scene, pen = session.state, session.state.scene, imgui.get_background_draw_list()
    words = printable(scene.world.name[:70])
    words += f"    {scene.world.grid}" if state.has_level else ""
    if scene.results is not None or not state.has_source:
        words += "" if scene.finished else "    Nothing is left of the surface."
    elif session.display.readings.triangles == 0 and state.has_surfaces:
        words += "    There is no surface at this level."
    pen.add_text((10, 8), imgui.get_color_u32((*state.overlays.ink, 1)), words)
    pen.add_text((view.x - 76, 8), imgui.get_color_u32(widgets.DIM), "H for help")


def caveat(session: Session) -> None:
    if words := session.state.caveat:
        pen = imgui.get_background_draw_list()
        pen.add_text((10, 28), imgui.get_color_u32(widgets.ACCENT), words)


def value_under_pointer(session: Session) -> None:
    if not imgui.get_io().want_capture_mouse and (words := session.value_under_pointer()):
        imgui.begin_tooltip()
        widgets.text(words, width=-1)
        imgui.end_tooltip()


class Notices:
    """An error stays until it is mended or clicked. Other messages last a few seconds."""

    def __init__(self) -> None:
        self._message: Message | None = None
        self._since = 0.0

    @property
    def expiring(self) -> bool:
        news = self._message is not None and not self._message.is_error
        return news and time.monotonic() > self._since + _NEWS_SECONDS

    def draw(self, session: Session, view: imgui.ImVec2) -> None:
        state = session.state
        if state.message is not self._message:
            self._message, self._since = state.message, time.monotonic()
        if self.expiring:
            state.message = self._message = None
        if state.message is None and not state.tasks:
            return
        imgui.set_next_window_pos((8, view.y - 8), pivot=(0, 1))
        imgui.begin("notices", flags=_FLOATING)
        for task in state.tasks:
            widgets.text(task.title[:80], width=view.x - 24)
            unknown = -imgui.get_time()  # a negative share makes the bar sweep
            imgui.progress_bar(unknown if task.progress is None else task.progress, (260, 6), "")
        if state.message is not None:
            text, is_error = state.message
            if text.endswith("^"):  # a caret lines up only in a terminal
                text = text.rpartition("\n")[0]
            widgets.text(text, widgets.ALARM if is_error else None, view.x - 24)
            if imgui.is_item_clicked():
                state.message = None
        imgui.end()


def key_help(session: Session, view: imgui.ImVec2) -> None:
    imgui.set_next_window_pos((view.x / 2, view.y / 2), pivot=(0.5, 0.5))
    imgui.begin("help", flags=_FLOATING & ~imgui.WindowFlags_.no_focus_on_appearing)
    for label, meaning in HELP.items():
        imgui.text_colored(widgets.ACCENT, label)
        imgui.same_line(180)
        imgui.text(meaning)
    if imgui.is_window_hovered() and imgui.is_mouse_clicked(0):
        session.help_shown = False
    imgui.end()
