"""Slices, labels and atoms in the viewer, with no window."""

import shlex
from pathlib import Path

import nibabel
import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.rendering.slicing.sections import Section
from mcubes_gpu.viewer import controls, export, level_editing, pointing, slice_editing
from mcubes_gpu.viewer.sections import sections_for
from tests.pictures import ball, save_beating
from tests.viewer.conftest import SIZE

NUMBERED = np.arange(9 * 11 * 13, dtype="i2").reshape(9, 11, 13)


def labelled():
    data = np.zeros((13, 6, 6), "u1")
    data[1:4, 1:5, 1:5], data[5:8, 1:5, 1:5], data[9:12, 1:5, 1:5] = 1, 2, 40
    return data


def showing(session, layout):
    slice_editing.set_layout(session.state, layout)
    session.settle()
    return session


def pixel_of(session, axis, point):
    """Where a point is in a pane of a grid with z up, from the pane's place alone."""
    (pane,) = (one for one in session.state.picture.panes(SIZE) if one.axis == axis)
    low, high = session.state.source.grid.extent()
    right, up = np.delete((np.array(point) - low) / (high - low), axis)
    return tuple(pane.place[:2] + np.array([right, 1 - up]) * pane.place.size)


def reading(session, pixel):
    session.pointer = pixel
    return session.value_under_pointer()


def test_v_goes_through_planes_and_panes_and_back(start):
    session, seen = start("sphere", resolution=16), []
    for _ in range(4):
        session.settle()
        seen.append(np.asarray(session.display.image()))
        controls.press(session, "V")
    assert all((seen[a] != seen[b]).mean() > 0.1 for a, b in ((0, 1), (1, 2), (0, 2)))
    np.testing.assert_array_equal(seen[3], seen[0])
    slice_editing.move(session.state, 2, 0.25)
    for _ in range(3):
        controls.press(session, "V")
    assert str(session.state.style.slicing.planes[2]) == "z:0.25"


def test_the_pointer_reads_a_volumes_real_value_in_each_pane(start):
    volume = mc.Volume(NUMBERED, (2, 1, 1.5), (10, 0, 0), scale=0.5, offset=-3, unit="mm")
    session = showing(start(volume), "panes")
    slice_editing.cross_at(session.state, np.array([14, 7, 9]), 2)
    slice_editing.move(session.state, 2, 4.5)
    session.settle()
    for axis in range(3):
        value, place, sample = reading(session, pixel_of(session, axis, (14, 7, 4.5))).splitlines()
        assert (float(value), sample) == (NUMBERED[2, 7, 3] / 2 - 3, "sample [2, 7, 3]")
        assert place.endswith(" mm")
    assert reading(session, (SIZE[0] - 1, 1)) is reading(session, (SIZE[0] + 9, 30)) is None


def test_the_pointer_reads_a_plane_unless_the_surface_hides_it(start):
    session = showing(start("sqrt(x^2 + y^2 + z^2) - 0.3", resolution=24), "planes")
    value, place = reading(session, (SIZE[0] / 2 + 20, SIZE[1] / 2 - 5)).splitlines()
    point = np.array(place[4:-1].split(","), float)
    assert float(value) == pytest.approx(np.linalg.norm(point) - 0.3, abs=2e-3) and 0 in point
    assert reading(session, (SIZE[0] / 2, SIZE[1] / 2)) is reading(session, (1, 1)) is None


def test_a_new_level_moves_the_outline_and_resamples_nothing(start, monkeypatch):
    session = showing(start(NUMBERED.astype("f4"), level=400), "panes")
    before = np.asarray(session.display.image())
    monkeypatch.setattr(Section, "_resample", lambda *_: pytest.fail("it was resampled"))
    level_editing.move(session.state, 900)
    session.settle()
    after = session.display.image()
    assert (np.asarray(after) != before)[SIZE[1] // 2 :].any()
    monkeypatch.undo()
    fresh = showing(start(NUMBERED.astype("f4"), level=900), "panes")
    np.testing.assert_array_equal(after, fresh.display.image())


def test_the_wheel_steps_through_uneven_layers_and_stops_at_the_last(start):
    heights = [20, 10, 5, 2, 1, 0]
    volume = mc.Volume(NUMBERED[..., :6], coordinates=(range(9), range(11), heights))
    session, visited = showing(start(volume), "panes"), []
    for layers in (-1, -1, -2, -1, 1):
        picture = session.state.picture
        hit = pointing.hit_in_pane(picture, picture.panes(SIZE)[0], pixel_of(session, 2, (4, 4, 0)))
        slice_editing.step(session.state, hit.point, 2, layers)
        visited.append(session.state.style.slicing.planes[2].position)
    assert visited == [5, 2, 0, 0, 1]


def test_timepoints_keep_the_window_and_another_source_gets_its_own(start):
    save_beating("a.nii", [4, 9])
    session = showing(start("a.nii"), "panes")
    state, window = session.state, session.state.style.slicing.window
    state.playing, state.opener.playback.wanted = False, 1
    session.until(lambda: state.live.request.timepoint == 1)
    assert reading(session, pixel_of(session, 2, (12, 12, 12))).startswith("9\n")
    assert state.style.slicing.window == window
    slice_editing.move(state, 2, 20)
    state.opener.open("sphere")
    session.settle()
    assert state.style.slicing.window != window and state.style.slicing.planes[2].position is None
    controls.press(session, "LEFT")
    state.opener.bring_back()
    assert state.style.slicing.planes[2].position == 20


@pytest.mark.parametrize("layout", ["planes", "panes"])
def test_the_copied_command_draws_the_same_picture(start, command, layout):
    nibabel.Nifti1Image(labelled(), np.eye(4)).to_filename("a.nii")
    Path("a.xyz").write_text("1\n\nO 6e7 3e7 5e7\n")
    session = showing(start("a.nii", all_labels=True, closed=True), layout)
    state = session.state
    slice_editing.move(state, 0, 2.2)
    slice_editing.drag_window(state, 0.3, -0.1)
    state.restyle(hidden=frozenset([2]))
    state.show_atoms("a.xyz")
    controls.press(session, "L")
    session.settle()
    words = shlex.split(export.command_line(state, "render"))[1:]
    assert command(*words, "--size", "{}x{}".format(*SIZE))[0] == 0
    np.testing.assert_allclose(
        np.asarray(Image.open("a.png"), int), session.display.image(), atol=1
    )


def test_a_label_map_lists_its_labels_and_a_hidden_one_is_not_drawn_or_exported(start):
    session = start(labelled())
    state = session.state
    state.opener.set_labels(True)
    session.until(lambda: state.scene.finished)
    assert state.scene.listed() == [(1, "label 1"), (2, "label 2"), (40, "label 40")]
    every = len(session.drawn())
    state.restyle(hidden=frozenset([2]))
    assert len(session.drawn()) == every * 2 // 3
    export.save_mesh(state, Path("{label}.stl"))
    session.settle()
    assert sorted(path.name for path in Path().iterdir()) == ["1.stl", "40.stl"]
    assert trimesh.load_mesh("40.stl").bounds[0, 0] == 8.5
    export.save_mesh(state, Path("{label}.stl"))
    session.settle()
    assert "1.stl exists already" in state.message.text
    state.restyle(hidden=frozenset([1, 2, 40]))
    with pytest.raises(mc.Error, match="Everything is hidden"):
        export.save_mesh(state, Path("a.glb"))
    state.opener.set_labels(False)
    session.until(lambda: not state.scene.finished)
    assert len(session.drawn()) == every


def test_only_hidden_labels_are_left_out_at_other_timepoints_and_names_outlast_a_switch(start):
    data = np.stack([labelled() * (labelled() < 40), labelled()], axis=-1)
    nibabel.Nifti1Image(data, np.eye(4)).to_filename("a.nii")
    session = start("a.nii", all_labels=True, closed=True, names={2: "spleen"})
    state = session.state
    state.playing = False
    for is_on in (False, True):
        state.opener.set_labels(is_on)
        session.settle()
    state.restyle(hidden=frozenset([1]))
    state.adjust(topology="trilinear")
    state.advance(0)  # the meshes are being made again
    export.save_mesh(state, Path("o/{timepoint} {name}.stl"))
    session.settle()
    written = sorted(path.stem for path in Path("o").iterdir())
    assert written == ["0 spleen", "1 label 40", "1 spleen"]


def test_a_bad_file_of_atoms_leaves_the_picture_as_it_was(start):
    state = start("sphere", resolution=8).state
    Path("a.pdb").write_text("nothing")
    state.show_atoms("a.pdb")
    assert "no atom" in state.message.text and state.style.atoms is None


def test_the_panel_opens_on_what_suits_the_source(start):
    def opened(source, **options):
        sections = sections_for(start(source, **options).state)
        return {title for title in sections if sections[title]} - {"Export"}

    assert opened("sphere", resolution=8) == {"Source", "Surface", "Mode"}
    assert opened(NUMBERED) == {"Surface", "Slices"}
    assert opened(NUMBERED, crop=(0, 5), largest=True) - opened(NUMBERED) == {
        "Crop",
        "Clean and simplify",
    }
    assert opened(labelled(), all_labels=True) == {"Labels", "Slices"}
    assert opened([ball(), ball(2)]) == {"Meshes", "Style"}


def test_escape_closes_the_help_before_the_window(start):
    session = start("sphere", resolution=8)
    for key in ("H", "ESCAPE"):
        controls.press(session, key)
    assert session.running and not session.help_shown
    controls.press(session, "ESCAPE")
    assert not session.running
