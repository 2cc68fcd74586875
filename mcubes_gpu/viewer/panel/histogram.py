"""The levels on the histogram, and the selected one's value, colour and opacity."""

import numpy as np
from imgui_bundle import imgui

from mcubes_gpu.core import Floats
from mcubes_gpu.fields.formula import constant
from mcubes_gpu.geometry import DEFAULT_COLOR
from mcubes_gpu.meshing.levels import level_of, resolve
from mcubes_gpu.samples.histogram import Histogram
from mcubes_gpu.viewer import level_editing
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets

_HEIGHT = 54
_BARS = 64
_GRIP = 6  # pixels on each side of a marker


def draw(session: Session) -> None:
    state, readings = session.state, session.display.readings
    if (label := state.options.source.label) is not None:
        if (typed := widgets.typed_number("label", label)) is not None:
            with state.reporting():
                state.opener.rebuild(label=constant(typed))
        return
    if not state.shows_spheres:
        readings.hold_histogram = _histogram(state, readings.histogram)
    _value(state, readings.histogram)
    _paint(state)


def _value(state: ViewerState, histogram: Histogram | None) -> None:
    imgui.set_next_item_width(148)
    if (typed := widgets.typed_number("level", state.settings.level)) is not None:
        with state.reporting():
            is_in_sigmas = "sigma" in typed.lower() or "σ" in typed
            level = level_of(typed) if is_in_sigmas else constant(typed)
            level_editing.move(state, resolve(state.source, level))
    imgui.same_line()
    if imgui.button("Add") and histogram is not None and histogram.low < histogram.high:
        end = histogram.high if state.settings.inside == "above" else histogram.low
        level_editing.add(state, _rounded(0.75 * state.settings.level + 0.25 * end, histogram))
    imgui.set_item_tooltip("Or right-click the histogram, to add a level there or to remove one.")
    imgui.same_line()
    if imgui.button("Remove", (-1, 0)):
        level_editing.remove(state, state.selected)


def _paint(state: ViewerState) -> None:
    level = state.live.parts[state.selected]
    if (color := widgets.swatch("##colour", level.color or DEFAULT_COLOR)) is not None:
        level_editing.paint(state, color=color)
    imgui.same_line()
    changed, opacity = imgui.slider_float("##opacity", level.opacity, 0, 1, "opacity %.2f")
    if changed:
        level_editing.paint(state, opacity=min(max(round(opacity, 2), 0), 1))
    imgui.same_line()
    changed, is_on = imgui.checkbox("lobes", state.options.levels.lobes)
    if changed:
        level_editing.set_lobes(state, is_on)


def _histogram(state: ViewerState, histogram: Histogram | None) -> bool:
    """Draw the histogram on a log scale. Return whether a marker is being dragged."""
    (left, top), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    bottom, pen, color = top + _HEIGHT, imgui.get_window_draw_list(), imgui.get_color_u32
    imgui.invisible_button("histogram", (width, _HEIGHT))
    pen.add_rect_filled((left, top), (left + width, bottom), color(widgets.WELL))
    if histogram is None or not histogram.low < histogram.high:
        return False

    low, high, counts = histogram
    _follow_the_mouse(state, histogram, left, width)
    markers = left + width * _shares(state, histogram)
    heights = np.log1p(counts.reshape(_BARS, -1).sum(axis=1))
    heights *= (_HEIGHT - 16) / max(heights.max(), 1)
    inside, outside = color(imgui.Col_.slider_grab), color(imgui.Col_.button_hovered)
    below, above = (outside, inside) if state.settings.inside == "above" else (inside, outside)
    ends, point = np.linspace(left, left + width, _BARS + 1).tolist(), imgui.ImVec2
    for start, end, peak in zip(ends, ends[1:], (bottom - heights).tolist(), strict=False):
        fill = below if end < markers[state.selected] else above
        pen.add_rect_filled(point(start, peak), point(end, bottom), fill)
    for end, side in ((low, 0), (high, 1)):
        words = f"{end:.4g}"
        room = width - 8 - imgui.calc_text_size(words).x
        pen.add_text((left + 4 + side * room, top), color(widgets.DIM), words)
    for number, (marker, level) in enumerate(zip(markers, state.live.parts, strict=True)):
        own = color(imgui.ImVec4(*level.color, 1) if level.color else widgets.ACCENT)
        pen.add_rect_filled((marker - 1, top), (marker + 1, bottom), own)
        if number == state.selected:
            pen.add_circle_filled((marker, top + _HEIGHT / 2), 4.5, own)
    return imgui.is_item_active()


def _follow_the_mouse(state: ViewerState, histogram: Histogram, left: float, width: float) -> None:
    """Move the nearest marker on a drag. A click on a marker only selects it."""
    share = min(max((imgui.get_mouse_pos().x - left) / width, 0), 1)
    value = _rounded(histogram.low + share * (histogram.high - histogram.low), histogram)
    distances = width * abs(_shares(state, histogram) - share)
    nearest = int(distances.argmin())
    if imgui.is_item_activated():
        state.selected = nearest
    is_on_marker = distances[nearest] <= _GRIP
    is_held = imgui.is_item_active() or imgui.is_item_deactivated()  # a release may move it too
    is_moved = is_held and (not is_on_marker or imgui.get_mouse_drag_delta(0, 1).x != 0)
    if imgui.is_item_clicked(imgui.MouseButton_.right):
        if is_on_marker:
            level_editing.remove(state, nearest)
        else:
            level_editing.add(state, value)
    elif is_moved and (value or not state.options.levels.lobes):
        level_editing.move(state, value)


def _shares(state: ViewerState, histogram: Histogram) -> Floats:
    """Return how far along the histogram each level is."""
    values = [part.settings.level for part in state.live.parts]
    return np.interp(values, histogram[:2], (0, 1))


def _rounded(value: float, histogram: Histogram) -> float:
    """Round to about the width of one of the histogram's pixels."""
    return round(value, 3 - int(np.log10(histogram.high - histogram.low)))
