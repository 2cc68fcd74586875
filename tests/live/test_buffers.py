"""The indexed mesh, handed over on the GPU."""

import moderngl
import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import in_use
from tests.oracle import noise

CUBE = "max(abs(x), abs(y), abs(z)) - 0.55"


def arrays(found):
    named = [(found.vertices, "f4"), (found.normals, "f4"), (found.faces, "i4")]
    return [np.frombuffer(buffer.read(), dtype).reshape(-1, 3) for buffer, dtype in named]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("cayley", {"resolution": 20}),
        (noise((9, 8, 40)), {"level": 0.5, "topology": "trilinear", "closed": True}),
        (noise((9, 8, 7)), {"level": 0.5, "smooth": 2}),
        (CUBE, {"resolution": 9, "sharp": True}),
        (mc.Volume(noise((5, 6, 7)), origin=1e7), {"level": 0.5}),
        (mc.Volume(noise((5, 6, 7)), origin=1e7), {"level": 0.5, "smooth": 1}),
    ],
)
def test_they_hold_the_meshs_arrays_and_no_more(ctx, source, options):
    with mc.Isosurface(source, ctx=ctx, **options) as surface:
        found, mesh = surface.buffers(), surface.mesh()
        vertices, normals, faces = arrays(found)
    assert (found.vertex_count, found.face_count) == (len(mesh.vertices), len(mesh.faces))
    np.testing.assert_allclose(vertices + np.array(found.origin), mesh.vertices, rtol=0, atol=1e-6)
    np.testing.assert_array_equal(normals, mesh.normals)
    np.testing.assert_array_equal(faces, mesh.faces)


def test_a_callers_vertex_array_follows_each_change(ctx):
    text = "#version 330\nin vec3 at; out vec3 seen; void main() { seen = at; }"
    ctx.simple_framebuffer((1, 1)).use()
    with mc.Isosurface("sphere", ctx=ctx, resolution=16) as surface:
        first = surface.buffers()
        program = ctx.program(text, varyings=["seen"])
        array = ctx.vertex_array(program, [(first.vertices, "3f", "at")], first.faces)
        for surface.level in (-0.3, 0.1, -0.5):
            count, mesh = surface.buffers().face_count, surface.mesh()
            array.transform(seen := ctx.buffer(reserve=36 * count), moderngl.TRIANGLES, 3 * count)
            assert seen.read() == mesh.vertices[mesh.faces].tobytes()
    assert not in_use(first.vertices, moderngl.Buffer)


def test_only_the_counts_are_read_back_and_only_after_a_change(ctx, monkeypatch):
    sizes, read_into = [], moderngl.Buffer.read_into
    monkeypatch.setattr(
        moderngl.Buffer, "read_into", lambda b, out, n: sizes.append(n) or read_into(b, out, n)
    )
    with mc.Isosurface("gyroid", ctx=ctx, resolution=32) as surface:
        found, once = surface.buffers(), list(sizes)
        assert surface.buffers() is found
    assert found.face_count > 10_000
    assert 0 < sum(sizes) == sum(once) <= 64


def test_no_surface_and_a_released_buffer_and_no_context(ctx):
    with mc.Isosurface("sphere", -5, ctx, resolution=8) as surface:
        empty = surface.buffers()
        assert (empty.vertex_count, empty.face_count) == (0, 0)
        assert [one.tolist() for one in arrays(empty)] == [[[0, 0, 0]]] * 3
        surface.level = 0
        surface.buffers().faces.release()
        np.testing.assert_array_equal(arrays(surface.buffers())[2], surface.mesh().faces)
    with mc.Isosurface("sphere", resolution=8) as surface, pytest.raises(mc.Error, match="ctx="):
        surface.buffers()
