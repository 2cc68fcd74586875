"""What the keys do, and the help that lists them."""

from collections.abc import Sequence
from pathlib import Path

from mcubes_gpu.core import built_in_scenes, unused
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.rendering.style import SHADINGS
from mcubes_gpu.samples.histogram import Histogram
from mcubes_gpu.sources.composite import CompositeSource
from mcubes_gpu.viewer import export, level_editing, slice_editing
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

HELP = {
    "Drag": "orbit",
    "Right or Shift drag": "pan",
    "Wheel": "zoom",
    "Drag or wheel on a pane": "move the other slices, or this one",
    "Right drag on a pane": "change the window",
    "Right click the histogram": "add or remove a level",
    "Drop a file or folder": "open it",
    "Ctrl click a slider": "type its value",
    "M": "next mode",
    "Space": "pause or play time",
    "Left, Right": "previous or next scene",
    "Up, Down": "raise or lower the level",
    "+, -": "raise or lower the resolution",
    "W": "smooth, flat or wireframe",
    "V": "slices: as planes, as flat panes, or none",
    "B": "box and axes",
    "L": "legend",
    "R": "reset the camera",
    "F": "fill the view with the surfaces",
    "P": "inspect the pyramid",
    "O": "octree of occupied and empty space",
    "S": "save a screenshot",
    "E": "export the mesh, under a new name",
    "C": "copy the command for this view",
    "Tab": "hide or show the panel",
    "H": "this help",
    "Esc": "close this help, or else quit",
}
_RESOLUTIONS = (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)


def press(session: Session, key: str) -> None:
    """Act on a key, given by pyglet's name for it."""
    with session.state.reporting():
        _act(session, key)


def _act(session: Session, key: str) -> None:
    state, display = session.state, session.display
    match key:
        case "M":
            state.set_mode(_after(state.style.mode, MODE_NAMES))
        case "SPACE":
            state.playing = not state.playing
        case "LEFT" | "RIGHT":
            _step_scene(state, 1 if key == "RIGHT" else -1)
        case "UP" | "DOWN" if state.has_level:
            _step_level(state, display.readings.histogram, 1 if key == "UP" else -1)
        case "PLUS" | "EQUAL" | "NUM_ADD":
            _step_resolution(state, 1)
        case "MINUS" | "NUM_SUBTRACT":
            _step_resolution(state, -1)
        case "W":
            state.restyle(shading=_after(state.style.shading, SHADINGS))
        case "V" if state.shows_source:
            layout = _after(slice_editing.layout_of(state), slice_editing.LAYOUTS)
            slice_editing.set_layout(state, layout)
        case "L":
            state.overlay(legend=not state.overlays.legend)
        case "B":
            state.overlay(box=not state.overlays.box)
        case "R":
            state.reset_camera()
        case "F":
            state.fit_camera()
        case "P":
            display.inspector.is_open = state.has_level and not display.inspector.is_open
        case "O":
            display.octree.is_shown = not display.octree.is_shown
        case "S" | "F12":
            export.save_screenshot(state, display.image())
        case "E":
            export.save_mesh(state, unused(Path(export.suggested_mesh_name(state))))
        case "C":
            session.copy_command()
        case "TAB":
            session.panel_shown = not session.panel_shown
        case "H" | "F1" | "QUESTION":
            session.help_shown = not session.help_shown
        case "ESCAPE" if session.help_shown:
            session.help_shown = False
        case "ESCAPE":
            session.running = False


def _step_level(state: ViewerState, histogram: Histogram | None, step: int) -> None:
    size = 0.02
    has_own_scale = not state.source.has_resolution or isinstance(state.source, CompositeSource)
    if has_own_scale and histogram is not None and histogram.low < histogram.high:
        size = float(f"{(histogram.high - histogram.low) / 100:.1g}")
    level_editing.move(state, float(f"{state.settings.level + size * step:.12g}"))


def _step_scene(state: ViewerState, step: int) -> None:
    """Step through the built-in scenes. The user's own source comes before the first."""
    is_own = state.argument not in built_in_scenes()
    own = [""] if is_own or state.opener.set_aside else []
    if name := _after("" if is_own else str(state.argument), [*own, *built_in_scenes()], step):
        state.opener.open(name)
    else:
        state.opener.bring_back()


def _step_resolution(state: ViewerState, step: int) -> None:
    if state.has_level and state.source.has_resolution:
        now = max(state.live.whole_grid.shape)
        if beyond := [count for count in _RESOLUTIONS[::step] if (count - now) * step > 0]:
            state.opener.rebuild(resolution=beyond[0])


def _after(name: str, names: Sequence[str], step: int = 1) -> str:
    return names[(names.index(name) + step) % len(names)] if name in names else names[0]
