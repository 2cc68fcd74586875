"""The panel beside the view, and what floats over the view. Each module draws one part."""

from imgui_bundle import imgui

from mcubes_gpu.viewer.gui import Gui
from mcubes_gpu.viewer.sections import kind_of, sections_for
from mcubes_gpu.viewer.session import Session

from . import (
    coloring,
    finishing,
    labels,
    modes,
    overlays,
    printing,
    pyramid,
    slices,
    style,
    surface,
    widgets,
)
from .crop import CropSection
from .export import ExportSection
from .source import SourceSection

_WIDTHS = {"inspector": 384, "controls": 320}
_MIN_VIEW_WIDTH = 240
_FIXED = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_background
)


class Panel:
    background = widgets.BACKGROUND

    def __init__(self, session: Session, gui: Gui) -> None:
        self._session, self._gui = session, gui
        self._notices = overlays.Notices()
        self._sections = {
            "Source": SourceSection().draw,
            "Surface": surface.draw,
            "Labels": labels.draw,
            "Meshes": labels.draw,
            "Slices": slices.draw,
            "Crop": CropSection().draw,
            "Clean and simplify": finishing.draw,
            "Print": printing.draw,
            "Colour by a field": coloring.draw,
            "Mode": modes.draw,
            "Style": style.draw,
            "Export": ExportSection().draw,
        }
        self._kind, self._suited = "", dict[str, bool]()  # as they were at the last layout
        widgets.apply_theme()

    @property
    def busy(self) -> bool:
        """Whether the panel changes with no event, and so must be redrawn."""
        return self._gui.io.want_text_input or self._notices.expiring

    def width(self, window_width: float) -> float:
        return sum(self._columns(window_width).values())

    def build(self) -> None:
        session, (across, down) = self._session, self._gui.io.display_size
        session.state.finisher.is_watched = False  # unless its section is drawn
        view = imgui.ImVec2(across - self.width(across), down)
        left = view.x
        for name, width in self._columns(across).items():
            imgui.set_next_window_pos((left, 0))
            imgui.set_next_window_size((width, down))
            imgui.begin(name, flags=_FIXED)
            if name == "controls":
                self._controls()
            else:
                pyramid.draw(session, self._gui.reference(session.display.inspector.heat_maps))
            imgui.end()
            left += width
        if left > view.x:
            overlays.hint(session, view)
        overlays.caveat(session)
        overlays.value_under_pointer(session)
        self._notices.draw(session, view)
        if session.help_shown:
            overlays.key_help(session, view)

    def _columns(self, window_width: float) -> dict[str, int]:
        """Return the widths of the wanted columns, as far as they leave room for the view."""
        wanted = {
            "inspector": self._session.display.inspector.is_open,
            "controls": self._session.panel_shown,
        }
        columns: dict[str, int] = {}
        for name, width in _WIDTHS.items():
            if wanted[name] and sum(columns.values()) + width + _MIN_VIEW_WIDTH <= window_width:
                columns[name] = width
        return columns

    def _controls(self) -> None:
        imgui.push_item_width(-widgets.LABEL_WIDTH)
        kind, sections = kind_of(self._session.state), sections_for(self._session.state)
        for title, is_open in sections.items():  # otherwise each stays as the user has left it
            if kind != self._kind or (is_open and not self._suited.get(title)):
                imgui.set_next_item_open(is_open)
            if imgui.collapsing_header(title):
                self._sections[title](self._session)
        self._kind, self._suited = kind, sections
        imgui.pop_item_width()
