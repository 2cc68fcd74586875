"""Programs that follow a release's user docs keep working.

The tables hold what those docs showed. Add a table for each release, and never edit a row.
"""

import inspect
import math
import pkgutil
import sys
from inspect import Parameter

import moderngl
import numpy as np
import pytest
from pyglm import glm
from pyrr import matrix44

import mcubes_gpu as mc

SURFACE = (
    "resolution=None, bounds=None, time=0.0, params=None, inside=None, closed=False, label=None, "
    "blur=0.0, smooth=0"
)
SHAPE = "lipschitz=None, topology='separate', sharp=False"
LABELS = "source, *, closed=True, blur=0.0, smooth=0, brick=None"
LOAD = "path, *, timepoint=0, series=None, spacing=None, shape=None, dtype=None, axes=None"
SIGNATURES = {
    "99cef3b": {
        "extract": f"source, level=None, *, {SURFACE}, brick=None",
        "extract_labels": LABELS,
        "view": f"source, level=None, *, mode='histopyramid', spheres=False, {SURFACE}",
        "Isosurface": f"source, level=None, *, ctx=None, {SURFACE}",
        "Isosurface.draw": "self, view, projection, mode='histopyramid'",
        "Isosurface.triangles": "self, mode",
        "Isosurface.mesh": "self",
        "Isosurface.release": "self",
        "Mesh.largest": "self",
        "Mesh.save": "self, path",
        "Particles": "positions, radius=None",
        "Volume": "data, spacing=None, origin=None, *, affine=None, axes='xyz', space=None, "
        "unit=None, scale=1.0, offset=0.0",
        "Volume.load": LOAD,
        "compat.marching_cubes": "volume, level=None, *, spacing=(1.0, 1.0, 1.0), step_size=1, "
        "gradient_direction='descent', allow_degenerate=True, method=None, mask=None",
        "distributed.extract": f"array, level=None, *, client=None, brick=None, {SURFACE}",
        "parallel.HistoPyramid": "ctx, size",
        "parallel.HistoPyramid.build": "self, counts",
        "parallel.HistoPyramid.draw": "self, vao, mode, vertices_per_output=1",
        "parallel.HistoPyramid.total": "self",
        "parallel.HistoPyramid.release": "self",
        "parallel.SparseMatrix": "values, columns, row_starts, shape",
        "parallel.bins": "labels, count",
        "parallel.compact": "mask",
        "parallel.expand": "counts",
        "parallel.regions": "mask",
        "parallel.scan_rows": "array, step, axis=-1, *, reverse=False, params=None",
    },
    "5498105": {
        "extract": f"source, level=None, *, {SHAPE}",
        "extract_labels": f"{LABELS}, labels=None, names=None, shared_walls=False, "
        "topology='separate'",
        "render": "what, path=None, *, size=(1280, 720), camera=None, transparent=False, "
        "background=None, up=None, orthographic=False, scale_bar=False, box=False, clip=None, "
        "shading='smooth', spheres=False, animate='turntable', frames=None, fps=25, "
        "duration=2 * pi, level=None, surfaces=None, lobes=False, color_by=None, "
        f"colormap='viridis', limits=None, {SURFACE}, {SHAPE}",
        "save": "meshes, path, *, unit=None",
        "view": f"source, level=None, *, {SHAPE}",
        "Isosurface": f"source, level=None, *, {SHAPE}",
        "Isosurface.buffers": "self",
        "Isosurface.draw": "self, view, projection, mode='histopyramid', *, model=None, "
        "color=None, fragment_shader=None, uniforms=None",
        "Isosurface.update": "self, array=None",
        "Mesh.colored_by": "self, source, *, colormap='viridis', limits=None",
        "Mesh.filled": "self",
        "Mesh.save": "self, path, *, unit=None",
        "Mesh.simplify": "self, triangles=None, *, tolerance=None",
        "Mesh.split": "self",
        "Mesh.styled": "self, *, name=None, color=None, opacity=None",
        "Mesh.without_specks": "self, volume",
        "Volume.crop": "self, low, high",
        "Volume.load": f"{LOAD}, channel=None",
        "distributed.extract": f"array, level=None, *, {SHAPE}",
    },
}
CALLS = [(release, name) for release, table in SIGNATURES.items() for name in table]
DOT = np.pad(np.ones((1, 1, 1), np.uint8), 1)  # its surface at 0.5 is an octahedron of volume 1/6


@pytest.mark.parametrize(("release", "name"), CALLS)
def test_a_released_call_keeps_its_arguments_their_order_and_their_defaults(release, name):
    as_lambda = eval(f"lambda {SIGNATURES[release][name]}: None", {"pi": math.pi})
    released = inspect.signature(as_lambda).parameters
    today = inspect.signature(pkgutil.resolve_name(f"mcubes_gpu:{name}"))
    defaults = {n: one.default for n, one in released.items() if one.default is not one.empty}
    positional = [n for n, one in released.items() if one.kind is not Parameter.KEYWORD_ONLY]

    today.bind(**{n: n for n in released})
    today.bind(*(n for n in released if n not in defaults))
    assert today.bind(*positional).arguments == {n: n for n in positional}
    assert {n: today.parameters[n].default for n in defaults} == defaults


def test_every_released_name_is_still_exported():
    for name in ["Error", *(name for _, name in CALLS)]:
        first, _, rest = name.partition(".")
        if first in ("compat", "distributed", "parallel"):
            assert rest.split(".")[0] in pkgutil.resolve_name(f"mcubes_gpu.{first}").__all__
        else:
            assert first in mc.__all__


def test_a_bad_value_is_both_an_error_of_ours_and_a_value_error():
    with pytest.raises(mc.Error) as raised:
        mc.extract(DOT, inside="beside")
    assert isinstance(raised.value, ValueError)


def test_volumes_meshes_and_particles_keep_their_attributes():
    volume = mc.Volume(DOT, 2, (1, 2, 3), space="RAS", unit="mm", scale=4, offset=1)
    assert (volume.space, volume.unit, volume.scale, volume.offset) == ("RAS", "mm", 4, 1)
    assert (volume.spacing.tolist(), volume.origin.tolist()) == ([2, 2, 2], [1, 2, 3])
    assert (volume.affine @ (1, 1, 1, 1)).tolist() == [3, 4, 5, 1]
    np.testing.assert_array_equal(volume.data, DOT)

    mesh = mc.extract(volume)
    arrays = [(one.shape, one.dtype) for one in (mesh.vertices, mesh.normals, mesh.faces)]
    assert arrays == [((6, 3), np.float32), ((6, 3), np.float32), ((8, 3), np.int32)]
    assert (mesh.unit, mesh.space, mesh.is_watertight) == ("mm", "RAS", True)
    assert (mesh.area, mesh.volume) == pytest.approx((4 * 3**0.5, 8 / 6))

    styled = mesh.styled(name="dot", color="red", opacity=0.5)
    assert (styled.name, tuple(styled.color), styled.opacity) == ("dot", (1, 0, 0), 0.5)
    assert (mesh.name, mesh.color, mesh.opacity, mesh.values) == (None, None, 1, None)
    values = mesh.colored_by(lambda x, y, z: z).values
    assert (values.dtype, values.tolist()) == (np.float64, mesh.vertices[:, 2].tolist())

    assert len(mc.Particles([[0, 0, 0], [1, 1, 1]])) == 2


def test_an_isosurface_takes_a_new_level_time_and_params_but_no_other_option():
    with mc.Isosurface("x - a - t", resolution=4, params={"a": 0}) as surface:
        assert (surface.level, surface.time, surface.params) == (0, 0, {"a": 0})
        surface.level, surface.time, surface.params["a"] = 0.1, 0.2, 0.4
        assert surface.mesh().vertices[:, 0] == pytest.approx(0.7)
        assert surface.triangles(mode="geometry-shader").shape == (18, 3, 3)
        with pytest.raises(AttributeError):
            surface.closed = True


@pytest.fixture
def ctx():
    backend = {"backend": "egl"} if sys.platform == "linux" else {}
    opened = moderngl.create_context(require=410, standalone=True, **backend)
    yield opened
    opened.release()


def test_a_texture_is_drawn_and_handed_back_as_buffers_in_a_callers_context(ctx):
    screen = ctx.simple_framebuffer((9, 9))
    screen.use()
    texture = ctx.texture3d((3, 3, 3), 1, DOT.astype("f4"), dtype="f4")
    material = """#version 330 core
        uniform float green;
        in vec3 world_position;
        in vec3 world_normal;
        out vec4 color;
        void main() { color = vec4(world_position.z > 0.0, green, world_normal.z < 0.0, 1.0); }"""
    eye, target, up = (0.0, 0.0, 3.0), (0.0, 0.0, 0.0), (0.0, 1.0, 0.0)
    cameras = [
        (glm.lookAt(eye, target, up), glm.perspective(glm.radians(40), 1, 0.1, 20)),
        (
            matrix44.create_look_at(eye, target, up),
            matrix44.create_perspective_projection(40, 1, 0.1, 20),
        ),
    ]
    with mc.Isosurface(texture, 0.5, ctx=ctx, bounds=(-1, 1)) as surface:
        for view, projection in cameras:
            screen.clear()
            surface.draw(view, projection, fragment_shader=material, uniforms={"green": 1})
            assert list(screen.read(viewport=(4, 5, 1, 1))) == [255, 255, 0]

        texture.write(2 * DOT.astype("f4"))
        surface.update()
        buffers, mesh = surface.buffers(), surface.mesh()
        assert mesh.volume == pytest.approx(1.5**3 / 6)
        assert (buffers.vertex_count, buffers.face_count, *buffers.origin) == (6, 8, 0, 0, 0)
        for name in ("vertices", "normals", "faces"):
            assert getattr(buffers, name).read() == getattr(mesh, name).tobytes()


def test_the_building_blocks_keep_their_members(ctx):
    from mcubes_gpu import parallel

    with parallel.HistoPyramid(ctx, 3) as pyramid:
        pyramid.build(ctx.buffer(np.array([2, 0, 3], np.uint32)))
        assert pyramid.total() == 5
        assert "uvec2 hp_locate(uint " in pyramid.glsl
    assert (parallel.SparseMatrix([2.0], [1], [0, 1], (1, 2)) @ [3, 4]).tolist() == [8]
