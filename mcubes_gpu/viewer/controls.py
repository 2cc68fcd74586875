"""The keys. The help overlay lists them from here."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mcubes_gpu.core import built_in_scenes, unused
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.rendering.style import SHADINGS
from mcubes_gpu.viewer import export, level_editing
from mcubes_gpu.viewer.session import Session

_RESOLUTIONS = (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)


class Binding(NamedTuple):
    label: str
    meaning: str
    actions: dict[str, Callable[[Session], object]]  # by pyglet's names for the keys
    needs_source: bool = False  # whether it does nothing while meshes are shown


def _step_level(session: Session, step: int) -> None:
    state, histogram = session.state, session.display.readings.histogram
    size = 0.02
    if not state.source.has_resolution and histogram is not None and histogram.low < histogram.high:
        size = float(f"{(histogram.high - histogram.low) / 100:.1g}")
    level_editing.move(state, float(f"{state.settings.level + size * step:.12g}"))


def _step_scene(session: Session, step: int) -> None:
    """Step through the built-in scenes. The user's own source comes before the first."""
    state = session.state
    is_own = state.argument not in built_in_scenes()
    own = [""] if is_own or state.opener.set_aside else []
    if name := _after("" if is_own else str(state.argument), [*own, *built_in_scenes()], step):
        state.opener.open(name)
    else:
        state.opener.bring_back()


def _step_resolution(session: Session, step: int) -> None:
    now = max(session.state.live.whole_grid.shape)
    beyond = [count for count in _RESOLUTIONS[::step] if (count - now) * step > 0]
    if beyond and session.state.source.has_resolution:
        session.state.opener.rebuild(resolution=beyond[0])


def _export(session: Session) -> None:
    export.save_mesh(session.state, unused(Path(export.suggested_mesh_name(session.state))))


def _next_shading(session: Session) -> None:
    session.state.restyle(shading=_after(session.state.style.shading, SHADINGS))


def _next_mode(session: Session) -> None:
    session.state.set_mode(_after(session.state.style.mode, MODE_NAMES))


def _after(name: str, names: Sequence[str], step: int = 1) -> str:
    return names[(names.index(name) + step) % len(names)] if name in names else names[0]


BINDINGS = (
    Binding("M", "next mode", {"M": _next_mode}),
    Binding("Space", "pause or play time", {"SPACE": lambda s: s.state.toggle_playing()}),
    Binding(
        "Left, Right",
        "previous or next scene",
        {"LEFT": lambda s: _step_scene(s, -1), "RIGHT": lambda s: _step_scene(s, 1)},
    ),
    Binding(
        "Up, Down",
        "raise or lower the level",
        {"UP": lambda s: _step_level(s, 1), "DOWN": lambda s: _step_level(s, -1)},
        needs_source=True,
    ),
    Binding(
        "+, -",
        "raise or lower the resolution",
        {
            "PLUS EQUAL NUM_ADD": lambda s: _step_resolution(s, 1),
            "MINUS NUM_SUBTRACT": lambda s: _step_resolution(s, -1),
        },
        needs_source=True,
    ),
    Binding("W", "smooth, flat or wireframe", {"W": _next_shading}),
    Binding("B", "box and axes", {"B": lambda s: s.state.overlay(box=not s.state.overlays.box)}),
    Binding("R", "reset the camera", {"R": lambda s: s.state.reset_camera()}),
    Binding("F", "fill the view with the surfaces", {"F": lambda s: s.state.fit_camera()}),
    Binding("P", "inspect the pyramid", {"P": lambda s: s.display.inspector.toggle()}),
    Binding("O", "octree of occupied and empty space", {"O": lambda s: s.display.octree.toggle()}),
    Binding("S", "save a screenshot", {"S F12": Session.save_screenshot}),
    Binding("E", "export the mesh, under a new name", {"E": _export}),
    Binding("C", "copy the command for this view", {"C": Session.copy_command}),
    Binding("Tab", "hide or show the panel", {"TAB": Session.toggle_panel}),
    Binding("H", "this help", {"H F1 QUESTION": Session.toggle_help}),
    Binding("Esc", "quit", {"ESCAPE": Session.quit}),
)
MOUSE = (
    ("Drag", "orbit"),
    ("Right or Shift drag", "pan"),
    ("Wheel", "zoom"),
    ("Right click the histogram", "add or remove a level"),
    ("Drop a file or folder", "open it"),
)


def press(session: Session, key: str) -> None:
    for binding in BINDINGS:
        for keys, action in binding.actions.items():
            if key in keys.split() and (session.state.has_source or not binding.needs_source):
                with session.state.reporting():
                    action(session)
