"""The filters that clean and decimate the mesh, and the measures of their result."""

from imgui_bundle import imgui

from mcubes_gpu.export.report import measure
from mcubes_gpu.fields.formula import constant
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets


def draw(session: Session) -> None:
    state, now = session.state, session.state.options.filters
    state.finisher.is_watched = not state.shows_spheres
    for name in ("fill", "largest", *(["shared_walls"] if state.options.labels else [])):
        changed, is_on = imgui.checkbox(name.replace("_", " "), getattr(now, name))
        imgui.same_line()
        if changed:
            state.refilter(**{name: is_on})
    imgui.new_line()
    for name in ("min_volume", "triangles", "tolerance"):
        typed = widgets.typed_number(name.replace("_", " "), getattr(now, name))
        if typed is not None:
            with state.reporting():
                state.refilter(**{name: _number(typed)})
    widgets.text(_figures(state), widgets.DIM)


def _number(typed: str) -> float | None:
    if not typed.strip():
        return None
    return int(number) if (number := constant(typed)) % 1 == 0 else number


def _figures(state: ViewerState) -> str:
    if (result := state.finisher.result) is None:
        return "Working." if state.finisher.task else "Not measured."
    if result.volume is None:
        fault = "not watertight" if state.options.keeps_mesh else "open at the border"
        return f"{result.triangles:,} triangles, {fault}"
    return f"{result.triangles:,} triangles, volume {measure(result.volume, result.unit, 3)}"
