"""Colouring the surface by another field."""

from imgui_bundle import imgui

from mcubes_gpu.fields.formula import constant
from mcubes_gpu.filters.color_source import ColorSource, color_source
from mcubes_gpu.geometry import DEFAULT_COLORMAP
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets


def draw(session: Session) -> None:
    state, now = session.state, session.state.options.filters
    _field(state, now.color_by)
    imgui.begin_disabled(not now.color_by)
    if (typed := widgets.typed_text("colour map", now.colormap)) is not None:
        state.refilter(colormap=typed.strip() or DEFAULT_COLORMAP)
    limits = " ".join(f"{end:.8g}" for end in now.limits or ())
    if (typed := widgets.typed_text("limits", limits, "the surface's own")) is not None:
        with state.reporting():
            state.refilter(limits=list(map(constant, typed.replace(",", " ").split())) or None)
    if (typed := widgets.typed_number("threshold", now.threshold)) is not None:
        with state.reporting():
            state.refilter(threshold=constant(typed) if typed.strip() else None)
    if (typed := widgets.typed_text("bar title", now.bar_title or "", "its name")) is not None:
        state.refilter(bar_title=typed.strip() or None)
    imgui.end_disabled()


def _field(state: ViewerState, now: ColorSource | None) -> None:
    name, channel = str(now or ""), "" if now is None or now.channel is None else str(now.channel)
    typed_name = widgets.typed_text("field", name, "a path or a formula")
    typed_channel = widgets.typed_text("channel", channel, "an array or a channel of the file")
    if typed_name is not None:
        name, channel = typed_name.strip(" \"'"), ""
    elif typed_channel is not None:
        channel = typed_channel.strip()
    else:
        return
    source, reading = (
        state.argument or state.live.request.parsed.content,
        state.options.source.reading,
    )
    state.refilter(color_by=color_source(name or None, channel or None, source, reading))
