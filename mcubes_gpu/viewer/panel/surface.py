"""The level, on the histogram or typed, and the other options of the surface."""

import numpy as np
from imgui_bundle import imgui

from mcubes_gpu.sources.formula import constant
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY, SIDES, TRILINEAR
from mcubes_gpu.sources.statistics import Histogram
from mcubes_gpu.viewer.panel import widgets
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import State

_HEIGHT = 54
_BARS = 64


def draw(session: Session) -> None:
    state = session.state
    if not state.loaded.options.labels.all_labels:
        _level(session)
    _shape(state)
    _filters(state)


def _level(session: Session) -> None:
    state, readings = session.state, session.display.readings
    label = state.loaded.options.source.label
    if label is None and not state.shows_spheres:
        readings.hold_histogram = _histogram(state, readings.histogram)
    name, value = ("level", state.settings.level) if label is None else ("label", label)
    if (typed := widgets.typed_number(name, value)) is not None:
        with state.reporting():
            (state.adjust if label is None else state.rebuild)(**{name: constant(typed)})

    imgui.align_text_to_frame_padding()
    imgui.text_disabled("inside is")
    imgui.same_line()
    if (inside := widgets.choice("inside", state.settings.inside, SIDES)) != state.settings.inside:
        state.adjust(inside=inside)
    imgui.same_line(-0.0, 24)
    changed, closed = imgui.checkbox("closed", bool(state.loaded.options.source.closed))
    if changed:
        state.rebuild(closed=closed)


def _shape(state: State) -> None:
    changed, is_on = imgui.checkbox("trilinear topology", state.settings.topology == TRILINEAR)
    if changed:
        state.adjust(topology=TRILINEAR if is_on else DEFAULT_TOPOLOGY)
    if state.source.has_field:
        imgui.same_line()
        changed, is_on = imgui.checkbox("sharp edges", state.settings.sharp)
        if changed:
            state.adjust(sharp=is_on)


def _filters(state: State) -> None:
    imgui.push_item_width(100)
    sigma = widgets.settled_slider("blur", state.loaded.options.source.blur, 0, 8, False)
    imgui.same_line()
    iterations = widgets.settled_slider(
        "smooth", state.options.arguments().get("smooth", 0), 0, 50, True
    )
    imgui.pop_item_width()
    if sigma is not None:
        state.rebuild(blur=round(sigma, 2))
    if iterations is not None:
        state.refilter(smooth=int(iterations))


def _histogram(state: State, histogram: Histogram | None) -> bool:
    """On a log scale, with the inside lit. Says whether its marker is being dragged."""
    (left, top), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    bottom, pen, colour = top + _HEIGHT, imgui.get_window_draw_list(), imgui.get_color_u32
    imgui.invisible_button("histogram", (width, _HEIGHT))
    pen.add_rect_filled((left, top), (left + width, bottom), colour(widgets.WELL))
    if histogram is None or not histogram.low < histogram.high:
        return False

    low, high, counts = histogram
    held = imgui.is_item_active()
    if held:
        share = min(max((imgui.get_mouse_pos().x - left) / width, 0), 1)
        digits = 3 - int(np.log10(high - low))  # no finer than a pixel can mean
        state.adjust(level=round(low + share * (high - low), digits))
    marker = left + width * min(max((state.settings.level - low) / (high - low), 0), 1)

    heights = np.log1p(counts.reshape(_BARS, -1).sum(axis=1))
    heights *= (_HEIGHT - 16) / max(heights.max(), 1)
    inside, outside = colour(imgui.Col_.slider_grab), colour(imgui.Col_.button_hovered)
    below, above = (outside, inside) if state.settings.inside == "above" else (inside, outside)
    ends, point = np.linspace(left, left + width, _BARS + 1).tolist(), imgui.ImVec2
    for start, end, peak in zip(ends, ends[1:], (bottom - heights).tolist(), strict=False):
        fill = below if end < marker else above
        pen.add_rect_filled(point(start, peak), point(end, bottom), fill)
    for end, side in ((low, 0), (high, 1)):
        words = f"{end:.4g}"
        room = width - 8 - imgui.calc_text_size(words).x
        pen.add_text((left + 4 + side * room, top), colour(widgets.DIM), words)
    pen.add_rect_filled((marker - 1, top), (marker + 1, bottom), colour(widgets.ACCENT))
    pen.add_circle_filled((marker, top + _HEIGHT / 2), 4.5, colour(widgets.ACCENT))
    return held
