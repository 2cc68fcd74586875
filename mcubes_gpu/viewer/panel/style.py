"""Shading, the clip plane, the camera, and what goes around the surfaces."""

from dataclasses import replace

from imgui_bundle import imgui

from mcubes_gpu.geometry.upright import UPS
from mcubes_gpu.rendering.style import SHADINGS, Clip
from mcubes_gpu.rendering.subject import atoms_of
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets

_AXES = ("off", "x", "y", "z")


def draw(session: Session) -> None:
    state, style = session.state, session.state.style
    shading = widgets.choice("", style.shading, SHADINGS)
    imgui.same_line()
    state.overlay(box=imgui.checkbox("box", state.overlays.box)[1])

    clip = style.clip
    before = _AXES[0 if clip is None else clip.axis + 1]
    if (chosen := widgets.choice("clip", before, _AXES)) != before:
        axis = _AXES.index(chosen) - 1  # the half that is cut away is the one nearer the eye
        keep_high = bool(state.camera.axes()[2][axis] < 0)
        clip = None if axis < 0 else Clip(axis, 0.5, keep_high)
    if clip is not None:
        position = imgui.slider_float("##clip", clip.position, 0, 1, "%.3f")[1]
        imgui.same_line()
        clip = Clip(clip.axis, position, clip.keep_high != imgui.button("Flip", (-1, 0)))
    state.restyle(shading=shading, clip=clip)

    _view(state)
    _beside(state)

    widgets.key_buttons(session, {"Reset camera": "R", "Fit": "F", "Pyramid": "P"})
    session.display.octree.is_shown = imgui.checkbox("octree", session.display.octree.is_shown)[1]
    imgui.set_item_tooltip("Space with a surface in it is gold, and empty space blue.")
    if isinstance(state.scene.world, ParticleSource):
        state.restyle(spheres=imgui.checkbox("draw as spheres", style.spheres)[1])


def _view(state: ViewerState) -> None:
    camera = state.camera
    if (color := widgets.swatch("##background", state.overlays.background)) is not None:
        state.overlay(background=color)
    imgui.set_item_tooltip("background")
    imgui.same_line()
    imgui.set_next_item_width(62)
    up = UPS[imgui.combo("##up", UPS.index(camera.up), [f"{up} up" for up in UPS])[1]]
    imgui.same_line()
    orthographic = imgui.checkbox("orthographic", camera.orthographic)[1]
    state.camera = replace(camera, up=up, orthographic=orthographic)
    imgui.same_line()
    state.overlay(scale_bar=imgui.checkbox("scale bar", state.overlays.scale_bar)[1])


def _beside(state: ViewerState) -> None:
    """Show the controls of the legend and the atoms."""
    state.overlay(legend=imgui.checkbox("legend", state.overlays.legend)[1])
    imgui.same_line()
    imgui.set_next_item_width(-44)
    hint = "the source's own" if atoms_of(state.subject, None) else "an XYZ, PDB or CIF file"
    if (typed := widgets.typed_text("atoms", str(state.style.atoms or ""), hint)) is not None:
        state.show_atoms(typed.strip(" \"'"))
    imgui.set_item_tooltip("Type a path, or none. You can also drop a PDB or an mmCIF file.")
