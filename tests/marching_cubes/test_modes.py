"""The modes, and an Isosurface inside a caller's context."""

import moderngl
import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import Device
from mcubes_gpu.gl.passes.bound import BoundPass
from mcubes_gpu.marching_cubes.modes import MODES
from tests.frames import PROJECTION, VIEW, nothing_read_back
from tests.oracle import assert_same_mesh, dot, in_order, noise
from tests.surfaces import open_surface


@pytest.fixture
def framebuffer(device):
    made = device.ctx.simple_framebuffer((128, 128))
    made.use()
    made.clear()
    return made


def picture(framebuffer):
    return np.frombuffer(framebuffer.read(), np.uint8).reshape(128, 128, 3).astype(int)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("cayley", {"resolution": (20, 33, 65), "time": 0.4}),
        (noise((9, 8, 64)), {"level": 0.5, "closed": True}),
        (mc.Volume((noise((5, 6, 7)) * 9).astype("u1"), spacing=(-1, 2, 3)), {"level": 4}),
        (mc.Volume(dot(), origin=1e8), {}),
        (dot(), {"level": 9}),
    ],
)
def test_each_mode_emits_the_triangles_of_the_mesh(mode, source, options):
    with mc.Isosurface(source, **options) as surface:
        mesh = surface.mesh()
        expected = in_order(mesh.vertices[mesh.faces])
        np.testing.assert_array_equal(in_order(surface.triangles(mode)), expected)


@pytest.mark.parametrize("mode", MODES)
def test_a_drawn_sphere_has_the_depth_of_a_sphere(device, framebuffer, mode):
    with mc.Isosurface("x^2 + y^2 + z^2 = 0.64", ctx=device.ctx, resolution=48) as surface:
        surface.draw(VIEW, PROJECTION, mode)
    depth = np.frombuffer(framebuffer.read(attachment=-1, components=1, dtype="f4"), np.float32)
    squared = (((np.indices((128, 128)) + 0.5) / 64 - 1) ** 2).sum(axis=0).ravel()
    within = squared < 0.55
    np.testing.assert_allclose(2 - 4 * depth[within], np.sqrt(0.64 - squared[within]), atol=5e-3)
    assert (depth[squared > 0.65] == 1).all()


def test_the_modes_draw_one_picture(device, framebuffer):
    pictures = []
    with mc.Isosurface("gyroid", ctx=device.ctx, resolution=32) as surface:
        for mode in MODES:
            framebuffer.clear()
            surface.draw(VIEW, PROJECTION, mode)
            pictures.append(picture(framebuffer))
    assert pictures[0].std() > 20
    assert all((abs(other - pictures[0]) > 1).mean() < 1e-3 for other in pictures[1:])


@pytest.mark.parametrize(
    ("options", "animated"),
    [
        ({"resolution": 40}, True),
        ({"resolution": (300, 300, 20)}, False),
        ({"resolution": (300, 300, 20), "lipschitz": 50}, True),
    ],
)
def test_histopyramid_frames_read_nothing_back_and_never_wait(
    device, framebuffer, whole_slabs, options, animated
):
    with mc.Isosurface("cayley", ctx=device.ctx, **options) as surface:
        for surface.level in (0.01, 0):
            surface.draw(VIEW, PROJECTION)
        before = picture(framebuffer)
        with nothing_read_back(device.ctx):
            for step in range(1, 5):
                surface.level = 0.1 * step
                if animated:
                    surface.time, surface.params["twist"] = step, 9 + step
                framebuffer.clear()
                surface.draw(VIEW, PROJECTION)
        assert abs(picture(framebuffer) - before).mean() > 1


@pytest.mark.parametrize("mode", MODES)
def test_a_barrier_parts_each_compute_pass_from_the_draws_around_it(
    device, framebuffer, monkeypatch, mode
):
    calls = []

    def record(kind, name, letter):
        method = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *a, **k: (calls.append(letter), method(*a, **k))[1])

    record(moderngl.Context, "memory_barrier", "|")
    record(MODES[mode], "_draw", "d")
    with mc.Isosurface("cayley", ctx=device.ctx, resolution=16) as surface:
        record(surface._device.gl, "DispatchCompute", "p")
        for surface.time in (1, 2):
            surface.draw(VIEW, PROJECTION, mode)
    order = "".join(calls)
    assert order.count("d") == 2 and ("p" in order) == (device.passes_run_as == "compute shaders")
    assert not any(pair in order for pair in ("dp", "pd", "pp"))


def test_changes_give_the_mesh_of_a_fresh_extraction():
    with mc.Isosurface("gyroid", resolution=24) as surface:
        surface.mesh()
        surface.level = 0.2
        assert_same_mesh(surface.mesh(), mc.extract("gyroid", 0.2, resolution=24))
        surface.time, surface.params["thickness"] = 1.5, 0.3
        fresh = mc.extract("gyroid", 0.2, resolution=24, time=1.5, params={"thickness": 0.3})
        assert_same_mesh(surface.mesh(), fresh)


def test_a_stage_reruns_only_when_its_inputs_change(device, framebuffer, monkeypatch):
    passes = []
    run = BoundPass.run
    monkeypatch.setattr(BoundPass, "run", lambda bound: (passes.append(bound.code), run(bound)))
    with mc.Isosurface("cayley", ctx=device.ctx, resolution=16) as surface:
        surface.draw(VIEW, PROJECTION)
        passes.clear()
        surface.draw(VIEW * 2, PROJECTION)
        assert not passes
        surface.level = 0.1
        surface.draw(VIEW, PROJECTION)
        assert passes
        assert not any("evaluate" in code.file for code in passes)


def veil(ctx):
    """The caller's own draw: half-clear white over everything, from behind, wound clockwise."""
    program = ctx.program(
        """#version 330
        void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, .9, 1); }
        """,
        "#version 330\nout vec4 colour; void main() { colour = vec4(1, 1, 1, 0.5); }",
    )
    ctx.vertex_array(program, []).render(moderngl.TRIANGLES, 3)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("flags", "over_surface", "beside_it"),
    [
        (moderngl.NOTHING, 1, 1),
        (moderngl.BLEND, 0.5, 0.5),
        (moderngl.BLEND | moderngl.DEPTH_TEST, 0, 0.5),
        (moderngl.CULL_FACE, 0, 0),
    ],
)
def test_drawing_leaves_the_callers_state_alone(
    device, framebuffer, mode, flags, over_surface, beside_it
):
    device.ctx.enable_only(flags)
    with mc.Isosurface("sphere", ctx=device.ctx, resolution=12) as surface:
        surface.draw(VIEW, PROJECTION, mode)
        surface.triangles(mode)
    before = picture(framebuffer)
    veil(device.ctx)
    device.ctx.enable_only(moderngl.NOTHING)
    assert before[64, 64].any()
    for pixel, share in [((64, 64), over_surface), ((1, 1), beside_it)]:
        expected = before[pixel] + share * (255 - before[pixel])
        np.testing.assert_allclose(picture(framebuffer)[pixel], expected, atol=1.5)
    assert device.ctx.fbo is framebuffer
    assert device.ctx.error == "GL_NO_ERROR"


def test_the_callers_flags_do_not_change_our_picture(device, framebuffer):
    pictures = []
    with mc.Isosurface("gyroid", ctx=device.ctx, resolution=16) as surface:
        for flags in (moderngl.CULL_FACE, moderngl.NOTHING):
            device.ctx.enable_only(flags)
            framebuffer.clear()
            surface.draw(VIEW, PROJECTION)
            pictures.append(picture(framebuffer))
    np.testing.assert_array_equal(*pictures)


def test_samplers_and_images_read_alike(device):
    """Hardware reads through samplers and software through images, so try both on either."""
    results = []
    for through_images in (0, int(device.capabilities.atomics)):  # 4.1 has no images
        other = Device(device.ctx)
        other.defines["READ_THROUGH_IMAGES"] = through_images
        with open_surface(other, noise((7, 9, 40)), level=0.5, closed=True) as surface:
            results.append((surface.mesh(), [surface.build(m).triangles() for m in MODES]))
        other.release()
    assert_same_mesh(results[0][0], results[1][0])
    np.testing.assert_array_equal(results[0][1], results[1][1])


def test_misuse_is_named(device, framebuffer):
    surface = mc.Isosurface(dot(), ctx=device.ctx)
    with pytest.raises(ValueError, match="histopyramid, geometry-shader"):
        surface.triangles("fast")
    with pytest.raises(mc.Error, match="view must be a 4x4"):
        surface.draw(np.eye(3), PROJECTION)
    surface.level = np.nan
    with pytest.raises(mc.Error, match="level must be a finite"):
        surface.mesh()
    surface.release()
    surface.release()
    with pytest.raises(mc.Error, match="released"):
        surface.mesh()
