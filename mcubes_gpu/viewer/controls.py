"""The keys, and what the mouse does to the camera."""

from collections.abc import Callable
from typing import NamedTuple

from mcubes_gpu.viewer.state import State


class Binding(NamedTuple):
    keys: tuple[str, ...]  # as pyglet names them
    action: Callable[[State], object]


BINDINGS = (
    Binding(("M",), State.next_mode),
    Binding(("SPACE",), State.toggle_playing),
    Binding(("RIGHT",), lambda state: state.step_scene(1)),
    Binding(("LEFT",), lambda state: state.step_scene(-1)),
    Binding(("UP",), lambda state: state.step_level(1)),
    Binding(("DOWN",), lambda state: state.step_level(-1)),
    Binding(("PLUS", "EQUAL", "NUM_ADD"), lambda state: state.step_resolution(1)),
    Binding(("MINUS", "NUM_SUBTRACT"), lambda state: state.step_resolution(-1)),
    Binding(("R",), State.reset_camera),
)


def press(state: State, key: str) -> None:
    for binding in BINDINGS:
        if key in binding.keys:
            binding.action(state)


def drag(state: State, right: float, down: float, pan: bool) -> None:
    """Distances are in heights of the picture."""
    state.camera = (state.camera.panned if pan else state.camera.orbited)(right, down)
