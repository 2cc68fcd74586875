"""Several surfaces in one picture, and several levels on one texture."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.renderer import Picture
from mcubes_gpu.rendering.style import Clip, Overlays, Style
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.samples.texture import VolumeTexture
from tests.oracle import assert_same_mesh
from tests.surfaces import open_surface

DISTANCE = np.linalg.norm(np.indices((33, 33, 33)) - 16, axis=0)


@contextlib.contextmanager
def two_levels(device, data):
    with (
        open_surface(device, data, level=14, inside="below") as outer,
        Surface(outer.samples, replace(outer.settings, level=6), device.arena()) as inner,
    ):
        yield outer, inner


def drawn(*surfaces):
    with RenderTarget(surfaces[0][0].device, (96, 96), transparent=True) as target:
        Picture(surfaces, Camera(0, 0), Overlays()).draw(target)
        return np.asarray(target.image())


@pytest.mark.parametrize("mode", MODE_NAMES)
@pytest.mark.parametrize("dtype", ["f4", "f8"])  # float64 is stored as its difference from a level
def test_each_surface_has_its_own_style_and_hides_what_is_behind_it(device, mode, dtype):
    with two_levels(device, DISTANCE.astype(dtype)) as (outer, inner):
        shell, core = (outer, Style(mode, clip=Clip(0, 0.5))), (inner, Style(mode, "flat"))
        shell_alone, core_alone = drawn(shell), drawn(core)
        assert 100 < (core_alone[..., 3] > 0).sum() < (shell_alone[..., 3] > 0).sum() / 3
        expected = np.where(core_alone[..., 3:] > 0, core_alone, shell_alone)
        np.testing.assert_array_equal(drawn(shell, core), expected)
        np.testing.assert_array_equal(drawn(core, shell), expected)
        assert_same_mesh(inner.mesh(), mc.extract(DISTANCE.astype(dtype), 6, inside="below"))


def test_a_second_level_takes_no_second_texture_and_no_second_upload(device, monkeypatch):
    with two_levels(device, DISTANCE.astype("f4")) as (outer, inner):
        monkeypatch.delattr(VolumeTexture, "upload")
        assert drawn((outer, Style()), (inner, Style())).any()
        assert inner.memory < 4 * DISTANCE.size < outer.memory


def test_the_camera_frames_every_grid(device):
    left, right = (mc.Volume(DISTANCE, origin=(0, y, 0)) for y in (-100, 100))
    with open_surface(device, left, level=14) as one, open_surface(device, right, level=14) as two:
        columns = drawn((one, Style()), (two, Style()))[..., 3].any(axis=0)
    np.testing.assert_array_equal(columns, columns[::-1])
    assert columns.any() and not columns[[0, 48]].any()


def test_a_wireframe_leaves_no_trace_on_the_next_picture(device):
    with open_surface(device, DISTANCE, level=14) as surface:
        before = drawn((surface, Style()))
        assert (drawn((surface, Style(shading="wireframe"))) != before).any()
        np.testing.assert_array_equal(drawn((surface, Style())), before)
