"""Smoothing, the octree, spheres and previews, in the viewer but with no window."""

import shlex
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.sources import particles, subsampling
from mcubes_gpu.viewer import controls, display, export


def ball():
    return np.linalg.norm(np.indices((41, 45, 50)) - 20, axis=0) < 15


def test_smoothing_switches_to_the_indexed_mode_and_ends_with_it(start):
    np.save("a.npy", ball())
    session = start("a.npy")
    state = session.state
    state.opener.rebuild(blur=0.5)
    session.settle()
    state.refilter(smooth=4)
    session.settle()
    expected = mc.extract(ball(), blur=0.5, smooth=4)
    assert state.style.mode == "indexed"
    drawn = session.drawn()
    np.testing.assert_array_equal(drawn, expected.vertices[expected.faces])
    assert "--blur 0.5 --smooth 4" in export.command_line(state)
    controls.press(session, "M")
    session.settle()
    assert (state.style.mode, state.options.filters.steps) == ("histopyramid", ())
    assert "Smoothing is off" in state.message.text


def test_the_octree_tiles_the_grid_and_its_occupied_part_holds_the_surface(start):
    session = start(ball())
    controls.press(session, "O")
    session.until(lambda: session.state.overlays.octree is not None)
    boxes = session.state.overlays.octree.vertices.reshape(-1, 24, 6)
    low, high = boxes[:, :, :3].min(axis=1), boxes[:, :, :3].max(axis=1)
    assert (high - low).prod(axis=1).sum() == 40 * 44 * 49
    centres = (mesh := mc.extract(ball())).vertices[mesh.faces].mean(axis=1)[:, None]
    has_triangles = ((low < centres) & (centres < high)).all(axis=2).any(axis=0)
    np.testing.assert_array_equal(has_triangles, boxes[:, 0, 3] > 0.5)
    assert (high - low).max() >= 8
    controls.press(session, "O")
    session.settle()
    assert session.state.overlays.octree is None


def test_spheres_are_drawn_over_many_frames_into_one_picture(start, monkeypatch):
    points = np.random.default_rng(0).normal(size=(40, 3))
    pictures = []
    for batch in (1000, 4):
        monkeypatch.setattr(particles, "BATCH", batch)
        monkeypatch.setattr(display, "_DRAWING_TIME", 0)
        session = start(mc.Particles(points, 0.3))
        session.state.restyle(spheres=True)
        frames = 0
        while session.frame():
            frames += 1
        assert frames >= 40 // batch
        assert session.state.surface.classifier.revision == 0  # no surface was made
        pictures.append(np.asarray(session.display.image()))
    np.testing.assert_array_equal(*pictures)
    assert "Spheres" in session.state.caveat


@pytest.fixture
def too_large(monkeypatch):
    monkeypatch.setattr(subsampling, "MAX_DRAWN_BYTES", 20_000)


def test_a_volume_too_large_opens_subsampled_says_so_and_exports_whole(start, too_large):
    np.save("a.npy", ball())
    session = start("a.npy")
    session.settle()
    assert "subsampled to 21x23x25 from 41x45x50" in session.state.caveat
    assert "subsampled" in session.title
    shown = session.state.surface.read_mesh()
    expected = mc.extract(mc.Volume(ball()[::2, ::2, ::2], spacing=2))
    np.testing.assert_array_equal(shown.vertices, expected.vertices)
    export.save_mesh(session.state, Path("a.ply"))
    session.settle()
    assert len(trimesh.load_mesh("a.ply").faces) == len(mc.extract(ball()).faces)
    assert shlex.split(export.command_line(session.state, "export"))[2].endswith("a.npy")


def test_render_subsamples_too_and_says_so(command):
    data = np.zeros((40_000, 4, 4), np.uint8)
    data[:, 1:3, 1:3] = 1
    np.save("a.npy", data)
    words = ["render", "a.npy", "--spacing", "0.0001,1,1", "--size", "64x64", "-o", "a.png"]
    status, out, _ = command(*words)
    assert status == 0
    assert "subsampled to" in out
    red, _, blue = Image.open("a.png").getpixel((32, 32))
    assert red != blue and red + blue > 100
