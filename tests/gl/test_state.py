"""What a caller leaves in their context changes no result of ours, and is there afterwards."""

import ctypes

import moderngl
import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import headless
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.parallel.histopyramid import HistoPyramid
from tests.oracle import noise

VIEW = np.diag([0.05, 0.05, 0.02, 1]) - np.outer((0, 0, 0, 1), (0.5, 0.5, 0.5, 0))
FLAGS = {
    "BLEND": 0x0BE2,
    "CULL_FACE": 0x0B44,
    "DEPTH_TEST": 0x0B71,
    "SCISSOR_TEST": 0x0C11,
    "RASTERIZER_DISCARD": 0x8C89,
    "PROGRAM_POINT_SIZE": 0x8642,
    "COLOR_LOGIC_OP": 0x0BF2,
    "POLYGON_SMOOTH": 0x0B41,
    "CLIP_DISTANCE0": 0x3000,
    "PRIMITIVE_RESTART": 0x8F9D,
}
# The viewport, the scissor box, the masks, blending, winding, framebuffers, pixel buffers, the
# active texture, and the lengths of rows.
INTEGERS = [0x0BA2, 0x0C10, 0x0C23, 0x0B72, 0x8009, 0x80C9, 0x0B46, 0x8CA6, 0x8CAA]
INTEGERS += [0x88ED, 0x88EF, 0x84E0, 0x0CF2, 0x0D02, 0x0CF5]
BOUND_TEXTURES = [0x8069, 0x806A, 0x8919]  # 2D, 3D, and the sampler object


class Caller:
    """A program with a context of its own, and its own way to raw OpenGL."""

    def __init__(self, ctx):
        self.ctx, self.screen = ctx, ctx.simple_framebuffer((48, 48))
        self.screen.use()
        self.screen.clear()

    def gl(self, name, *arguments):
        address = self.ctx.mglo._context.load_opengl_function(f"gl{name}")
        return ctypes.CFUNCTYPE(ctypes.c_bool)(address)(*arguments)

    def integers(self, name):
        self.gl("GetIntegerv", name, found := (ctypes.c_int * 4)())
        return list(found)

    def state(self):
        found = [self.gl("IsEnabled", flag) for flag in FLAGS.values()]
        found += [self.integers(name) for name in INTEGERS]
        active = self.integers(0x84E0)[0]
        for unit in range(15):
            self.gl("ActiveTexture", 0x84C0 + unit)
            found += [self.integers(name) for name in BOUND_TEXTURES]
        self.gl("ActiveTexture", active)
        return [*found, self.ctx.default_texture_unit, self.ctx.fbo]

    def results(self):
        """Between them, these take every way of writing a texture."""
        found, counts = [], self.ctx.buffer(np.arange(300, dtype=np.uint32))
        before = self.state()
        for source, options in [
            (noise((20, 21, 40)), {"level": 0.5, "blur": 0.7}),
            (mc.Particles(20 * noise((30, 3)), 2), {"resolution": 20, "smooth": 1}),
        ]:
            with mc.Isosurface(source, ctx=self.ctx, **options) as surface:
                mesh = surface.mesh()
                found += [mesh.vertices, mesh.normals, mesh.faces]
                for mode in ["indexed"] if "smooth" in options else MODE_NAMES:
                    found.append(surface.triangles(mode))
                    surface.draw(VIEW, np.eye(4), mode)
        with HistoPyramid(self.ctx, 300) as pyramid:
            pyramid.build(counts)
            found.append(pyramid.total())
        assert self.state() == before
        assert self.ctx.error == "GL_NO_ERROR"
        self.gl("BindBuffer", 0x88EB, 0)
        self.gl("PixelStorei", 0x0D02, 0)
        return [*found, np.frombuffer(self.screen.read(), np.uint8)]


def samplers_and_textures(caller):
    ctx = caller.ctx
    for unit in range(ctx.info["GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS"]):
        ctx.sampler(filter=(moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR)).use(unit)
        ctx.texture((1, 1), 4).use(unit)
        ctx.texture3d((1, 1, 1), 4).use(unit)
    ctx.default_texture_unit = 1


def raw_flags(caller):
    for flag in FLAGS.values():
        caller.gl("Enable", flag)
    for name, *arguments in [
        ("PrimitiveRestartIndex", 5),
        ("LogicOp", 0x1500),
        ("Scissor", 1, 2, 3, 4),
        ("Viewport", 4, 3, 2, 1),
        ("ColorMask", 0, 0, 0, 0),
        ("DepthMask", 0),
        ("BlendEquation", moderngl.MIN),
        ("BlendFunc", moderngl.ZERO, moderngl.ZERO),
        ("FrontFace", 0x0900),
    ]:
        caller.gl(name, *arguments)
    caller.ctx.point_size = 9


def pixel_transfers(caller):
    buffer = caller.ctx.buffer(reserve=16)
    for target in (0x88EB, 0x88EC):
        caller.gl("BindBuffer", target, buffer.glo)
    for name in (0x0CF0, 0x0CF2, 0x0CF3, 0x0CF4, 0x0CF5, 0x0D02, 0x806D, 0x806E):
        caller.gl("PixelStorei", name, 8)


def an_unread_error(caller):
    caller.gl("Enable", 0xFFFF)


def results(leave):
    with headless() as device:
        leave(caller := Caller(device.ctx))
        return caller.results()


@pytest.fixture(scope="module")
def expected():
    found = results(lambda _: None)
    assert found[-1].std() > 20
    return found


@pytest.mark.parametrize(
    "leave", [samplers_and_textures, raw_flags, pixel_transfers, an_unread_error]
)
def test_a_callers_state_changes_nothing_and_is_kept(expected, leave):
    for ours, clean in zip(results(leave), expected, strict=True):
        np.testing.assert_array_equal(ours, clean)


def test_a_callers_wireframe_is_for_the_picture_alone(expected):
    *found, picture = results(lambda caller: setattr(caller.ctx, "wireframe", True))
    for ours, clean in zip(found, expected[:-1], strict=True):
        np.testing.assert_array_equal(ours, clean)
    assert (picture != expected[-1]).any()


def test_draw_follows_a_scope_and_leaves_blending_on_every_draw_buffer():
    with headless() as device, mc.Isosurface("sphere", ctx=device.ctx, resolution=12) as surface:
        caller, inner = Caller(device.ctx), device.ctx.simple_framebuffer((48, 48))
        inner.clear()
        with device.ctx.scope(inner):
            caller.gl("Enable", FLAGS["BLEND"])
            surface.draw(np.eye(4), np.eye(4))
            assert all(caller.gl("IsEnabledi", FLAGS["BLEND"], number) for number in range(3))
        assert any(inner.read()) and not any(caller.screen.read())


def test_no_buffer_stays_bound_for_transform_feedback():
    """OpenGL leaves undefined what is read from one that is."""
    with headless() as device, mc.Isosurface("sphere", ctx=device.ctx, resolution=12) as surface:
        caller, bound = Caller(device.ctx), ctypes.c_int()
        for use in (surface.mesh, surface.triangles):
            use()
            for number in range(4):
                caller.gl("GetIntegeri_v", 0x8C8F, number, ctypes.byref(bound))
                assert bound.value == 0


def test_a_flipped_clip_origin_does_not_flip_a_scatter():
    with headless() as device:
        if "GL_ARB_clip_control" in device.ctx.extensions:
            Caller(device.ctx).gl("ClipControl", 0x8CA2, 0x935F)
        device.ctx.version_code = 410  # which takes transform feedback on any driver
        with mc.Isosurface(noise((9, 9, 9)), 0.5, device.ctx) as surface:
            np.testing.assert_array_equal(
                surface.mesh().faces, mc.extract(noise((9, 9, 9)), 0.5).faces
            )


def test_a_released_context_is_named():
    with headless() as device:
        surface = mc.Isosurface("sphere", ctx=device.ctx, resolution=4)
    with pytest.raises(mc.Error, match="context has been released"):
        surface.mesh()


def test_a_mirrored_view_still_shows_the_outside():
    with headless() as device, mc.Isosurface("sphere", ctx=device.ctx, resolution=12) as surface:
        screen = Caller(device.ctx).screen
        for x in (1, -1):
            screen.clear()
            surface.draw(np.diag([x, 1, 1, 1]), np.diag([1, 1, -1, 1]))
            red, _, blue = screen.read((24, 24, 1, 1))
            assert red > blue
