"""The slices: their layout, their places and their window."""

from imgui_bundle import imgui

from mcubes_gpu.fields.formula import constant
from mcubes_gpu.rendering.slicing.cuts import middle_of
from mcubes_gpu.rendering.slicing.slicer import holds_labels
from mcubes_gpu.rendering.style import Plane
from mcubes_gpu.viewer import slice_editing
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets


def draw(session: Session) -> None:
    state, before = session.state, slice_editing.layout_of(session.state)
    if state.shows_spheres:
        widgets.text(
            "Slices are drawn with the particles' surface, and not with spheres.", widgets.DIM
        )
        return
    imgui.push_id("slices")
    if (layout := widgets.choice("", before, slice_editing.LAYOUTS)) != before:
        slice_editing.set_layout(state, layout)
    if state.style.slicing.shown:
        _places(state)
        _window(state)
    imgui.pop_id()


def _places(state: ViewerState) -> None:
    slicing, grid = state.style.slicing, state.source.grid
    for number, (axis, position) in enumerate(slicing.shown):
        low, high = (end[axis] for end in grid.extent())
        now = (
            middle_of(grid, axis, holds_labels(state.live.request))
            if position is None
            else position
        )
        if (moved := widgets.length_slider(f"{'xyz'[axis]}##{number}", now, low, high)) != now:
            slice_editing.move(state, number, moved)
        if not slicing.panes:
            imgui.same_line(0, 12)
            if imgui.small_button(f"hide##{number}"):
                slice_editing.change(
                    state, planes=slicing.planes[:number] + slicing.planes[number + 1 :]
                )
    for axis in sorted({0, 1, 2} - {plane.axis for plane in slicing.shown}):
        if imgui.button(f"Add a slice across {'xyz'[axis]}"):
            slice_editing.change(state, planes=(*slicing.planes, Plane(axis)))


def _window(state: ViewerState) -> None:
    if (window := state.style.slicing.window) is None:
        return
    typed = widgets.typed_text("window", f"{window[0]:.8g} {window[1]:.8g}", "automatic")
    if typed is not None:
        with state.reporting():
            ends = list(map(constant, typed.replace(",", " ").split()))
            slice_editing.change(state, window=ends or None)
    imgui.set_item_tooltip("The values that are black and white. Or right-drag on a pane.")
