"""RGB vertices in the viewer."""

from pathlib import Path

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.viewer import controls, export, level_editing
from tests.parts import box

GREEN = (
    "float field(vec3 p) { return length(p) - 0.8; } vec3 color(vec3 p) { return vec3(0, 1, 0); }"
)


def strongest(session):
    session.settle()
    assert session.state.message is None or not session.state.message.is_error
    return "rgb"[np.asarray(session.display.image())[60, 80, :3].argmax()]


def saved(session):
    export.save_mesh(session.state, Path("saved.ply"), overwrite=True)
    session.settle()
    return mc.Mesh.load("saved.ply").colors


@pytest.mark.parametrize("smooth", [0, 2])
def test_a_scenes_colours_show_and_are_saved_until_its_level_is_painted(start, smooth):
    session = start(GREEN, resolution=10, smooth=smooth)
    assert strongest(session) == "g" and (saved(session) == (0, 1, 0)).all()
    assert export.suggested_mesh_name(session.state).endswith(".glb")
    level_editing.paint(session.state, color=(0.0, 0.0, 1.0))
    assert strongest(session) == "b" and (saved(session) == (0, 0, 1)).all()


def test_they_stay_in_every_mode_and_when_a_level_is_added(start):
    session = start(GREEN, resolution=10)
    for _ in range(3):
        controls.press(session, "M")
        assert strongest(session) == "g"
    level_editing.add(session.state, -0.3)
    assert [part.color is None for part in session.state.live.parts] == [True, False]


def test_a_coloured_mesh_shows_as_it_is_as_a_file_and_at_a_level(start):
    mesh = box().with_colors(lambda points: 0 * points + (0, 0, 1))
    mesh.save("blue.ply")
    session = start(mesh)
    assert strongest(session) == "b"
    session.state.opener.open("blue.ply")
    assert strongest(session) == "b" and (saved(session) == (0, 0, 1)).all()
    controls.press(session := start(mesh, level=0.1, resolution=12), "M")
    assert strongest(session) == "b" and session.state.style.mode == "indexed"
