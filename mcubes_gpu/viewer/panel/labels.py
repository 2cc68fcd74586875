"""The list of labels, or of the meshes that a user gave, each of which can be hidden."""

from imgui_bundle import imgui

from mcubes_gpu.geometry import DEFAULT_COLOR
from mcubes_gpu.rendering.drawables.finished_mesh import FinishedMesh
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets

_ROWS = 12  # a longer list scrolls


def draw(session: Session) -> None:
    state, listed = session.state, session.state.scene.finished
    if state.has_source:
        changed, is_on = imgui.checkbox("a surface for each label", bool(state.options.labels))
        if changed:
            state.opener.set_labels(is_on)
        if not state.options.labels:
            return
        imgui.same_line()
    if imgui.button("All"):
        state.restyle(hidden=frozenset())
    imgui.same_line()
    if imgui.button("None"):
        state.restyle(hidden=state.style.hidden | {one.key for one in listed})
    height = min(max(len(listed), 1), _ROWS + 0.5) * imgui.get_frame_height_with_spacing()
    imgui.begin_child("labels", (0, height))
    clipper = imgui.ListClipper()  # an atlas has hundreds
    clipper.begin(len(listed))
    while clipper.step():
        for one in listed[clipper.display_start : clipper.display_end]:
            _row(state, one)
    imgui.end_child()


def _row(state: ViewerState, one: FinishedMesh) -> None:
    if imgui.checkbox(f"##shown {one.key}", one.key not in state.style.hidden)[0]:
        state.restyle(hidden=state.style.hidden ^ {one.key})
    imgui.same_line()
    color = imgui.ImVec4(*(one.color or DEFAULT_COLOR), 1)
    imgui.color_button(f"##colour {one.key}", color, imgui.ColorEditFlags_.no_tooltip)
    if state.has_source and one.name != f"label {one.key}":
        imgui.same_line()
        imgui.text_disabled(str(one.key))
    imgui.same_line()
    widgets.text(one.name or "", width=-1)
