"""Filters and labels, which the viewer runs beside its window."""

import shlex
import threading

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from mcubes_gpu.filters.cavities import Fill
from mcubes_gpu.meshing import label_boxes
from mcubes_gpu.viewer import controls, export, level_editing
from tests.cli.test_finishing import organs


@pytest.fixture
def gate(monkeypatch):
    """Filling waits until this is set."""
    event, apply = threading.Event(), Fill.apply
    monkeypatch.setattr(Fill, "apply", lambda *given: event.wait(30) and apply(*given))
    yield event
    event.set()


def test_frames_go_on_during_a_slow_step_and_only_the_last_result_shows(start, gate):
    session = start("sphere", resolution=20)
    state = session.state
    state.playing = False
    state.refilter(fill=True, triangles=300)
    for level in (0, 0.1):
        level_editing.move(state, level)
        assert session.frame()
        assert len(session.drawn()) == len(mc.extract("sphere", level, resolution=20).faces)
        assert "not finished" in state.caveat
    gate.set()
    session.settle()
    expected = mc.extract("sphere", 0.1, resolution=20).simplify(300)
    np.testing.assert_array_equal(session.drawn(), expected.vertices[expected.faces])
    assert state.finisher.result[1:3] == (300, pytest.approx(expected.volume))
    assert state.caveat is state.message is None


def test_a_moving_scene_shows_each_result_until_the_next(start, whole_slabs):
    session = start("metaballs", resolution=16, closed=True)  # a border allows an odd count
    session.state.refilter(triangles=200)
    seen = []
    while len(seen) < 3:
        session.frame(0.01)
        finished = session.state.scene.finished
        assert finished or not seen
        seen += [finished] * (bool(finished) and finished not in seen)
    assert len(session.drawn()) == 200


def test_an_unfiltered_surface_is_measured_only_while_the_panel_shows_that(start):
    session = start(organs(), level=0.5)
    session.settle()
    assert session.state.finisher.result is None
    session.state.finisher.is_watched = True
    session.settle()
    assert session.state.finisher.result[1:3] == (len(mc.extract(organs(), 0.5).faces), None)
    assert session.state.style.mode == "histopyramid"


def test_bad_values_and_a_crop_that_misses_keep_what_is_shown(start):
    session = start(organs(), level=0.5)
    session.state.refilter(tolerance=-1)
    assert "negative" in session.state.message.text
    session.state.opener.rebuild(crop=[[50] * 3, [60] * 3])
    session.settle()
    assert "misses" in session.state.message.text
    assert (session.state.source.grid.shape, session.state.options.filters.steps) == (
        (20, 12, 10),
        (),
    )


def test_an_oblique_volume_is_cut_at_the_crop_and_is_whole_again_without_it(start):
    volume = mc.Volume(organs(), affine=np.eye(4) + np.diag([0.5, 0, 0], 1))
    session = start(volume, level=0.5)
    for crop, end in [([-99, [12, 99, 99]], 12), (None, mc.extract(volume, 0.5).vertices.max())]:
        session.state.opener.rebuild(crop=crop)
        session.settle()
        found = session.state.surface.build("histopyramid").triangles()[..., 0].max()
        assert end - 0.01 < found <= end


def test_the_resolution_is_that_of_the_uncropped_grid(start):
    session = start("sphere", resolution=32, crop=(0, 1))
    controls.press(session, "PLUS")
    session.settle()
    assert session.state.options.source.resolution == 48
    assert session.state.source.grid.shape == (25, 25, 25)


def test_labels_are_drawn_cropped_exported_and_copied_as_a_command(start, command):
    np.save("a.npy", organs())
    session = start("a.npy", all_labels=True, closed=True, smooth=5, unit="mm", labels=[1, 4])
    state = session.state
    state.opener.rebuild(crop=[[3, 0, 0], [15, 11, 9]])
    session.settle()
    state.refilter(shared_walls=True, triangles=400)
    for key in ("UP", "M", "E"):
        controls.press(session, key)
    session.settle()
    assert (state.style.mode, state.message.text[:5]) == ("indexed", "Saved"), state.message
    np.testing.assert_array_equal(state.live.whole_grid.extent(), [[0, 0, 0], [19, 11, 9]])

    words = shlex.split(export.command_line(state, "export"))
    assert {"--shared-walls", "--crop", "--unit"} < set(words)
    assert command(*words[1:-1], "b.glb")[::2] == (0, "")
    for name in ("a.glb", "b.glb"):
        parts = trimesh.load(name).geometry.values()
        np.testing.assert_array_equal(np.vstack([one.triangles for one in parts]), session.drawn())


def test_the_switches_draw_what_is_exported_and_go_off_with_the_indexed_mode(start, command):
    formula = "max(sin(9 * x) * sin(8 * y) * sin(7 * z) - 0.01, abs(x) + abs(y) + abs(z) - 0.9)"
    session = start(formula, resolution=16)
    state, counts = session.state, set()
    for change in ({}, {"topology": "trilinear"}, {"sharp": True}):
        state.adjust(**change)
        session.settle()
        words = shlex.split(export.command_line(state, "export"))
        assert command(*words[1:-1], "a.stl")[0] == 0
        exported = trimesh.load("a.stl", process=False).triangles
        np.testing.assert_array_equal(session.drawn(), exported)
        counts.add(count := len(exported))
        if "sharp" not in change:
            session.until(lambda count=count: session.display.readings.triangles == count)
    assert (len(counts), state.style.mode, state.message) == (3, "indexed", None)
    controls.press(session, "M")
    assert (state.settings.sharp, state.settings.topology) == (False, "separate")
    assert "is off" in state.message.text


def test_sharp_calls_a_function_on_the_windows_thread_and_refuses_a_blur(start):
    threads = set()

    def cube(x, y, z):
        threads.add(threading.current_thread())
        return np.max(np.abs([x, y, z]), axis=0) - 0.5

    session = start(cube, resolution=12, sharp=True)
    controls.press(session, "E")
    session.settle()
    assert session.state.finisher.result.volume == pytest.approx(1, rel=1e-4)
    assert threads == {threading.current_thread()}
    session.state.opener.rebuild(blur=1.0)
    session.settle()
    assert "--blur" in session.state.message.text
    assert not session.state.options.source.blur


def test_a_new_filter_does_not_search_for_the_labels_again(start, monkeypatch):
    searches, search = [], label_boxes._boxes_in_samples
    monkeypatch.setattr(label_boxes, "_boxes_in_samples", lambda v: searches.append(v) or search(v))
    session = start(organs(), all_labels=True, closed=True)
    session.settle()
    session.state.refilter(triangles=300)
    session.settle()
    assert len(session.drawn()) == 300
    assert len(searches) == 1
