"""Frames replay the passes that the first one bound, and still follow every change."""

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import Binding, program
from mcubes_gpu.gl.passes.runner import Runner
from tests.frames import PROJECTION, VIEW


@pytest.fixture
def picture(device):
    screen = device.ctx.simple_framebuffer((64, 64))

    def draw(surface, **arguments):
        screen.use()
        screen.clear()
        surface.draw(VIEW, PROJECTION, **arguments)
        return np.frombuffer(screen.read(), np.uint8)

    return draw


def fresh(picture, ctx, level, **arguments):
    with mc.Isosurface("cayley", level, ctx, resolution=20, **arguments) as surface:
        return picture(surface)


def test_later_frames_bind_no_pass(device, picture, monkeypatch, whole_slabs):
    expected = fresh(picture, device.ctx, 0.5, time=2, params={"twist": 9})
    with mc.Isosurface("cayley", ctx=device.ctx, resolution=20) as surface:
        first = picture(surface)
        monkeypatch.delattr(Runner, "bind")
        surface.level, surface.time, surface.params["twist"] = 0.5, 2, 9
        np.testing.assert_array_equal(picture(surface), expected)
    assert (first != expected).any()


def test_a_still_frame_binds_nothing(device, picture, monkeypatch):
    with mc.Isosurface("cayley", ctx=device.ctx, resolution=20) as surface:
        first = picture(surface)
        monkeypatch.setattr(Binding, "__init__", None)
        np.testing.assert_array_equal(picture(surface), first)


def test_surfaces_that_share_programs_keep_their_own_inputs():
    with (
        mc.Isosurface("cayley", 0.1, resolution=20) as one,
        mc.Isosurface("cayley", 0.4, resolution=(33, 9, 70), closed=True) as other,
    ):
        for time in (0, 1, 2):
            for surface in (one, other):
                surface.time = time
                drawn, mesh = surface.triangles(), surface.mesh()
                np.testing.assert_array_equal(drawn, mesh.vertices[mesh.faces])
        assert len(drawn) == len(
            mc.extract("cayley", 0.4, resolution=(33, 9, 70), closed=True, time=2).faces
        )


def test_a_program_that_the_cache_has_released_is_linked_again(device, picture, monkeypatch):
    expected = fresh(picture, device.ctx, 0, time=1)
    with mc.Isosurface("cayley", ctx=device.ctx, resolution=20) as surface:
        picture(surface)
        programs = surface._device.programs
        for number in range(program._MAX_PROGRAMS):
            programs.get(number, surface._device.arena)
        surface.time = 1
        np.testing.assert_array_equal(picture(surface), expected)
