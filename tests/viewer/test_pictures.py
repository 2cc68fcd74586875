"""Several levels, colours, meshes and timepoints in the viewer."""

import gc
import shlex
import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.filters.color_source import ColorSource
from mcubes_gpu.viewer import controls, export, level_editing
from tests.pictures import ball, box_around, save_beating

DISTANCE = "sqrt(x^2 + y^2 + z^2)"


def levels_of(state):
    return [(member.settings.level, member.settings.inside) for member in state.live.surfaces]


def test_levels_are_added_moved_and_removed_on_one_texture(start):
    session = start(DISTANCE, level=0.8, resolution=24)
    state, readings = session.state, session.display.readings
    level_editing.add(state, 0.3)
    level_editing.move(state, 0.4)
    assert levels_of(state) == [(0.8, "below"), (0.4, "below")]
    assert [level.opacity for level in state.live.parts] == [0.3, 1]
    assert len({member.samples for member in state.live.surfaces}) == 1
    counts = [len(mc.extract(DISTANCE, level, resolution=24).faces) for level in (0.8, 0.4)]
    session.until(lambda: (readings.triangles, readings.all_triangles) == (counts[1], sum(counts)))
    state.opener.rebuild(resolution=16)
    session.settle()
    assert (len(levels_of(state)), state.selected) == (2, 1)
    for _ in range(2):
        level_editing.remove(state, 0)
    session.settle()
    assert (levels_of(state), state.message) == ([(0.4, "below")], None)


def test_lobes_move_come_and_go_in_pairs(start):
    session = start("x * exp(-8 * (x^2 + y^2 + z^2))", level=-0.02, resolution=16)
    state = session.state
    level_editing.set_lobes(state, True)
    level_editing.add(state, 0.06)
    level_editing.move(state, 0.07)
    assert levels_of(state) == [
        (0.02, "above"),
        (-0.02, "below"),
        (0.07, "above"),
        (-0.07, "below"),
    ]
    level_editing.remove(state, 1)
    assert levels_of(state) == [(0.07, "above"), (-0.07, "below")]
    level_editing.move(state, 0)
    assert "cannot be 0" in state.message.text
    level_editing.set_lobes(state, False)
    assert levels_of(state) == [(0.07, "below")]


@pytest.mark.parametrize("kind", ["live", "lobes", "smooth", "coloured"])
def test_the_command_line_gives_the_same_picture_and_the_same_file(start, command, kind):
    session = start("x * exp(-6 * (x^2 + y^2 + z^2))", level=0.03, inside="above", resolution=20)
    state = session.state
    level_editing.set_lobes(state, kind == "lobes")
    level_editing.add(state, 0.09)
    state.refilter(smooth=2 * (kind == "smooth"))
    if kind == "coloured":
        state.refilter(color_by=ColorSource("y + z"), colormap="jet", limits=(-0.5, 0.5))
    else:
        level_editing.paint(state, color=(1, 0, 1), opacity=0.8)
    state.overlay(background=(1, 1, 0.8), scale_bar=True, box=False)
    state.camera = replace(state.camera, up="-y", orthographic=True)
    session.settle()
    controls.press(session, "F")
    export.save_mesh(state, Path("own.glb"))
    session.settle()
    assert state.camera.zoom > 1.3

    picture = session.display.image()
    words = shlex.split(export.command_line(state, "render"))
    assert command(*words[1:], "--size", "160x120")[::2] == (0, "")
    np.testing.assert_array_equal(Image.open(words[-1]), picture)
    words = shlex.split(export.command_line(state, "export"))
    assert command(*words[1:])[::2] == (0, "")
    assert Path(words[-1]).read_bytes() == Path("own.glb").read_bytes()


def test_the_window_hears_that_an_stl_loses_a_colour(start):
    session = start("sphere", resolution=8)
    level_editing.paint(session.state, color=(1, 0, 0))
    export.save_mesh(session.state, Path("a.stl"))
    session.settle()
    assert "Saved" in session.state.message.text and "no colours" in session.state.message.text


def test_meshes_are_shown_and_exported_and_no_key_upsets_them(start):
    meshes = {"a": ball().styled(opacity=0.5), "b": ball(0.4).colored_by("z")}
    session = start(meshes)
    state = session.state
    state.overlay(box=False)
    controls.press(session, "R")
    session.settle()
    np.testing.assert_array_equal(session.display.image(), mc.render(meshes, size=(160, 120)))
    for key in ("UP", "PLUS", "SPACE", "P", "O", "W", "E", "RIGHT", "LEFT", "M"):
        controls.press(session, key)
        session.settle()
        assert not (state.message and state.message.is_error), (key, state.message)
    assert (state.style.mode, len(state.scene.finished)) == ("indexed", 2)
    assert session.title.startswith("2 meshes | indexed")
    assert set(trimesh.load("surface.glb").geometry) == {"a", "b"}


def width(session):
    red, _, blue = np.asarray(session.display.image()).transpose(2, 0, 1)
    return np.ptp(box_around(red > blue)[::2])


@pytest.mark.parametrize("options", [{}, {"smooth": 1}])
def test_a_4d_file_plays_round_at_one_level_and_lets_each_timepoint_go(start, options):
    save_beating("4d.nii.gz", [4, 6, 9])
    session = start("4d.nii.gz", level=1, **options)
    state, seen, volumes = session.state, [], []
    state.overlay(box=False)
    for _ in range(7):
        session.settle()
        seen.append((state.live.request.timepoint, width(session)))
        volumes.append(weakref.ref(state.live.request.parsed.content))
        session.frame(0.1)
    session.settle()
    assert [timepoint for timepoint, _ in seen] == [0, 1, 2, 0, 1, 2, 0]
    assert seen[2][1] / seen[0][1] == pytest.approx(8 / 3, rel=0.1)
    assert (state.settings.level, state.message) == (1, None)
    gc.collect()
    assert sum(volume() is not None for volume in volumes) <= 2  # the panel's two late figures


def test_a_chosen_timepoint_is_what_is_exported_and_copied(start):
    save_beating("4d.nii", [4, 6, 9])
    session = start("4d.nii", level=0)
    state = session.state
    state.playing, state.opener.playback.wanted = False, 2
    state.opener.rebuild(closed=True)
    session.until(lambda: state.live.request.timepoint == 2)
    assert state.options.source.closed and "timepoint 2" in session.title
    assert "--timepoint 2" in export.command_line(state, "export")
    export.save_mesh(state, Path("a.stl"))
    session.settle()
    np.testing.assert_allclose(trimesh.load_mesh("a.stl").extents, 18, atol=0.01)


def test_a_file_that_goes_while_it_plays_pauses_it(start):
    save_beating("4d.nii", [4, 6])
    session = start("4d.nii", level=0)
    Path("4d.nii").unlink()
    session.frame(0.1)
    session.settle()
    assert not session.state.playing and "does not exist" in session.state.message.text
