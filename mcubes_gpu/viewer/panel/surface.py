"""The options of the surface."""

from dataclasses import replace

from imgui_bundle import imgui

from mcubes_gpu.flags import values
from mcubes_gpu.meshing.request import can_sharpen
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, SIDES, TRILINEAR
from mcubes_gpu.sources.subsampling import full_resolution
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import histogram, widgets


def draw(session: Session) -> None:
    state = session.state
    if not state.options.labels:
        histogram.draw(session)
        _sides(state)
    _shape(state)
    _filters(state)
    if state.live.request.parsed.has_volume:
        _resampling(state)


def _sides(state: ViewerState) -> None:
    imgui.begin_disabled(state.options.levels.lobes)
    inside = widgets.choice("inside is", state.settings.inside, SIDES)
    if inside != state.settings.inside:
        state.arrange(levels=replace(state.options.levels, inside=inside))
    imgui.end_disabled()
    imgui.same_line(0, 24)
    changed, closed = imgui.checkbox("closed", state.source.closed)
    if changed:
        state.opener.rebuild(closed=closed)


def _shape(state: ViewerState) -> None:
    changed, is_on = imgui.checkbox("trilinear topology", state.settings.topology == TRILINEAR)
    if changed:
        state.adjust(topology=TRILINEAR if is_on else DEFAULT_TOPOLOGY)
    if can_sharpen(state.source):
        imgui.same_line()
        changed, is_on = imgui.checkbox("sharp edges", state.settings.sharp)
        if changed:
            state.adjust(sharp=is_on)


def _filters(state: ViewerState) -> None:
    imgui.push_item_width(100)
    sigma = widgets.settled_slider(
        "blur", min(full_resolution(state.source).blur, default=0), 0, 8, False
    )
    imgui.same_line()
    iterations = widgets.settled_slider("smooth", state.options.filters.smooth, 0, 50, True)
    imgui.pop_item_width()
    if sigma is not None:
        state.opener.rebuild(blur=round(sigma, 2))
    if iterations is not None:
        state.refilter(smooth=int(iterations))


def _resampling(state: ViewerState) -> None:
    typed = widgets.typed_length("resample", state.options.source.resample, "a spacing, or three")
    if typed is not None:
        with state.reporting():
            state.opener.rebuild(resample=values.lengths(typed) if typed.strip() else None)
