"""Colouring the surface by another field."""

from imgui_bundle import imgui

from mcubes_gpu.fields.formula import constant
from mcubes_gpu.filters.coloring import ColorSource
from mcubes_gpu.geometry import DEFAULT_COLORMAP
from mcubes_gpu.viewer.session import Session

from . import widgets


def draw(session: Session) -> None:
    state, now = session.state, session.state.options.filters
    typed = widgets.typed_text("field", str(now.color_by or ""), "a path or a formula")
    if typed is not None:
        state.refilter(color_by=ColorSource(name) if (name := typed.strip(" \"'")) else None)
    imgui.begin_disabled(not now.color_by)
    if (typed := widgets.typed_text("colour map", now.colormap)) is not None:
        state.refilter(colormap=typed.strip() or DEFAULT_COLORMAP)
    limits = " ".join(f"{end:.8g}" for end in now.limits or ())
    if (typed := widgets.typed_text("limits", limits, "the surface's own")) is not None:
        with state.reporting():
            state.refilter(limits=list(map(constant, typed.replace(",", " ").split())) or None)
    imgui.end_disabled()
