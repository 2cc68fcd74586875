"""Mesh files in the viewer, as they are and as distances, and sources as parameters."""

import shlex
from pathlib import Path

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.flags import values
from mcubes_gpu.viewer import controls, export, level_editing
from tests.oracle import noise
from tests.parts import box


@pytest.fixture
def session(start):
    box((20, 10, 6), unit="mm").save("part.stl")
    opened = start("sphere", resolution=6)
    opened.state.opener.open("part.stl")
    opened.settle()
    return opened


def exported(session, command):
    """Return the mesh that the viewer saves, which its copied command must give too."""
    export.save_mesh(session.state, Path("saved.stl"), overwrite=True)
    session.settle()
    words = shlex.split(export.command_line(session.state, "export"))[1:-1]
    assert command(*words, "again.stl")[::2] == (0, "")
    saved, again = map(mc.Mesh.load, ("saved.stl", "again.stl"))
    assert again.volume == pytest.approx(saved.volume, rel=1e-6)
    return saved


def test_a_mesh_file_is_shown_as_it_is_with_no_distances_measured(session, command):
    for key in ("UP", "PLUS", "M", "P", "O", "W", "F", "R"):
        controls.press(session, key)
        session.settle()
    assert len(session.drawn()) == 12 and not session.state.message.is_error
    assert session.state.live.request.parsed.content._distance is None
    assert len(exported(session, command).faces) == 12
    assert export.suggested_mesh_name(session.state) == "part-new.stl"


def test_it_is_hollowed_and_scaled_and_stays_in_its_place(session, command):
    session.state.opener.rebuild(resolution=70)
    session.settle()
    session.state.refilter(hollow=2.0, scale=values.length("40mm"))
    session.until(lambda: session.state.finisher.result)
    assert session.state.finisher.result.size == "40 x 20 x 12 mm"
    np.testing.assert_allclose(np.ptp(session.drawn(), axis=(0, 1)), (20, 10, 6), rtol=1e-5)
    assert exported(session, command).volume == pytest.approx(8 * (1200 - 192), rel=0.02)


def test_a_level_that_outgrows_the_grid_gets_a_larger_one(session, command):
    session.state.opener.set_remeshing(True)
    session.settle()
    session.state.opener.rebuild(resolution=30)
    session.settle()
    level_editing.move(session.state, 5)
    session.settle()
    np.testing.assert_allclose(np.ptp(session.drawn(), axis=(0, 1)), (30, 20, 16), atol=0.01)
    assert exported(session, command).is_watertight
    session.state.opener.set_remeshing(False)
    session.settle()
    assert len(session.drawn()) == 12


def test_a_scene_keeps_its_sources_when_it_is_saved_again(start, watching, command):
    box().save("part.stl")
    text = "uniform float r = 0.1; float part(vec3 p); float field(vec3 p) { return part(p) + %s; }"
    Path("a.glsl").write_text(text % "r")
    session = start("a.glsl", params={"part": "part.stl", "r": 0.2}, resolution=24)
    assert watching.wait(10)
    Path("a.glsl").write_text(text % "2.0 * r")
    session.until(lambda: np.ptp(session.drawn()) < 1.3)
    assert exported(session, command).volume == pytest.approx(1.2**3, rel=0.02)


def test_a_volume_is_resampled_and_blurred_by_a_length(start, command):
    np.save("a.npy", noise((6, 7, 8)))
    session = start("a.npy", level=0.5, closed=True, unit="mm", blur="0.5mm")
    session.state.opener.rebuild(resample=values.lengths("0.5 0.5 1mm"))
    session.settle()
    assert session.state.source.grid.shape == (11, 13, 8)
    assert exported(session, command).is_watertight
