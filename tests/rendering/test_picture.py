"""Several drawables in one picture, and several levels on one texture."""

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.geometry import Grid
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.mesh_set import MeshSet
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.scene import Scene
from mcubes_gpu.rendering.style import Clip, Overlays, Style
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.samples.texture import VolumeTexture
from tests.oracle import assert_same_mesh
from tests.surfaces import open_scene

DISTANCE = np.linalg.norm(np.indices((33, 33, 33)) - 16, axis=0)
GRID = Grid(DISTANCE.shape, np.eye(4))


def drawn(device, drawables, style, grid=GRID):
    with RenderTarget(device, (96, 96), transparent=True) as target:
        Picture(drawables, grid, None, style, Camera(0, 0), Overlays()).draw(target)
        return np.asarray(target.image())


def two_levels(device, data):
    return open_scene(device, data, surfaces=[(14, "red"), (6, "blue")], inside="below")


@pytest.mark.parametrize("mode", MODE_NAMES)
@pytest.mark.parametrize("dtype", ["f4", "f8"])  # float64 is stored as its difference from a level
def test_the_inner_level_shows_on_a_cut_in_any_order(device, mode, dtype):
    with two_levels(device, DISTANCE.astype(dtype)) as scene:
        shell, core = scene.drawables(style := Style(mode, clip=Clip(0, 0.5)))
        shell_alone, core_alone = drawn(device, [shell], style), drawn(device, [core], style)
        assert 100 < (core_alone[..., 3] > 0).sum() < (shell_alone[..., 3] > 0).sum() / 3
        expected = np.where(core_alone[..., 3:] > 0, core_alone, shell_alone)
        np.testing.assert_array_equal(drawn(device, [shell, core], style), expected)
        np.testing.assert_array_equal(drawn(device, [core, shell], style), expected)
        inner = scene.surfaces[1].read_mesh()
    assert_same_mesh(inner, mc.extract(DISTANCE.astype(dtype), 6, inside="below"))


def test_a_live_surface_and_a_finished_mesh_are_peers(device):
    style, core = Style(clip=Clip(0, 0.5)), mc.extract(DISTANCE, 6, inside="below")
    with (
        two_levels(device, DISTANCE) as live,
        Scene(device, MeshSet(core.styled(color="blue"))) as own,
    ):
        mixed = drawn(device, [live.drawables(style)[0], *own.drawables(style)], style)
        assert abs(mixed.astype(int) - drawn(device, live.drawables(style), style)).max() <= 1
    assert mixed[48, 48, 2] > 100 > mixed[48, 48, 0]


def test_a_second_level_takes_no_second_texture_and_no_second_upload(device, monkeypatch):
    with open_scene(device, DISTANCE.astype("f4"), level=14) as scene:
        monkeypatch.delattr(VolumeTexture, "upload")
        scene.arrange(scene.request.changed(levels=LevelOptions(surfaces=[14, 6])))
        assert drawn(device, scene.drawables(Style()), Style()).any()
        assert scene.surfaces[1].memory < 4 * DISTANCE.size < scene.surfaces[0].memory


def test_a_wireframe_leaves_no_trace_on_the_next_picture(device):
    with open_scene(device, DISTANCE, level=14) as scene:
        before = drawn(device, drawables := scene.drawables(Style()), Style())
        assert (drawn(device, drawables, Style(shading="wireframe")) != before).any()
        np.testing.assert_array_equal(drawn(device, drawables, Style()), before)
