"""The pyramid in a caller's context."""

import subprocess
import sys
from pathlib import Path

import moderngl
import numpy as np
import pytest
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.parallel.histopyramid import HistoPyramid
from tests.drivers import NOT_IN_4_1

LOCATING = """#version 410
%s
out uvec2 found;
void main() { found = hp_locate(uint(gl_VertexID)); gl_Position = vec4(0.0, 0.0, 0.0, 1.0); }"""


@pytest.fixture
def ctx(device):
    device.ctx.simple_framebuffer((4, 4)).use()
    return device.ctx


@pytest.mark.parametrize("size", [1, 5, 6, 1000, 90_000])
def test_a_callers_shader_locates_each_output(ctx, size):
    counts = np.random.default_rng(size).integers(1, 9, size, np.uint32)
    counts[1::3] = 0
    with HistoPyramid(ctx, size) as pyramid:
        for unit in (0, 15):
            ctx.sampler(filter=(moderngl.LINEAR, moderngl.LINEAR)).use(unit)
        pyramid.build(ctx.buffer(counts))
        assert pyramid.total() == counts.sum()
        program = ctx.program(vertex_shader=LOCATING % pyramid.glsl, varyings=["found"])
        out = ctx.buffer(reserve=8 * pyramid.total())
        ctx.vertex_array(program, []).transform(out, moderngl.POINTS, pyramid.total())
    source, rank = np.frombuffer(out.read(), np.uint32).reshape(-1, 2).T
    np.testing.assert_array_equal(source, np.repeat(np.arange(size), counts))
    np.testing.assert_array_equal(rank, np.concatenate([np.arange(n) for n in counts]))


def test_it_draws_each_output_with_no_readback(ctx, monkeypatch):
    for name in ("read", "read_into"):
        monkeypatch.delattr(moderngl.Buffer, name)
        monkeypatch.delattr(moderngl.Texture, name)
    with HistoPyramid(ctx, 3) as pyramid:
        vao = ctx.vertex_array(ctx.program(vertex_shader=LOCATING % pyramid.glsl), [])
        for counts, mode, each in [([3, 0, 4], "POINTS", 1), ([1, 1, 9], "TRIANGLES", 3)] * 2:
            pyramid.build(ctx.buffer(np.array(counts, np.uint32)))
            with (query := ctx.query(primitives=True)):
                pyramid.draw(vao, getattr(moderngl, mode), each)
            assert query.primitives == sum(counts)


@pytest.mark.parametrize("binding", range(6))
def test_a_callers_bindings_are_left_alone(ctx, binding):
    if ctx.version_code < 430:
        pytest.skip(NOT_IN_4_1)
    block = f"layout(binding = {binding}) buffer B {{ uint seen[]; }};"
    marking = LOCATING.replace("410", "430").replace("out uvec2", f"{block}\nuvec2")
    marking = marking.replace("gl_Position", "seen[gl_VertexID] = found.x; gl_Position")
    seen = ctx.buffer(np.zeros(12, np.uint32))
    seen.bind_to_storage_buffer(binding)
    with HistoPyramid(ctx, 2) as pyramid:
        pyramid.build(ctx.buffer(np.array([2, 4], np.uint32)))
        vao = ctx.vertex_array(ctx.program(vertex_shader=marking % pyramid.glsl), [])
        pyramid.draw(vao, moderngl.LINES, 2)
        assert pyramid.total() == 6
    ctx.memory_barrier()
    assert np.frombuffer(seen.read(), np.uint32)[:6].tolist() == [0, 0, 1, 1, 1, 1]


def test_it_draws_with_indices_and_with_many_vertices_an_output(ctx):
    with HistoPyramid(ctx, 2) as pyramid:
        pyramid.build(ctx.buffer(np.array([2, 4], np.uint32)))
        program = ctx.program(vertex_shader=LOCATING % pyramid.glsl)
        indices = ctx.buffer(np.zeros(600, np.uint16))
        for vao in (ctx.vertex_array(program, []), ctx.vertex_array(program, [], indices, 2)):
            pyramid.draw(vao, moderngl.POINTS, 100)
            with (query := ctx.query(primitives=True)):
                pyramid.draw(vao, moderngl.LINES, 64)
            assert query.primitives == 6 * 32
    assert ctx.error == "GL_NO_ERROR"


def test_misuse_is_named(ctx):
    with HistoPyramid(ctx, 3) as pyramid:
        with pytest.raises(mc.Error, match="not been built"):
            pyramid.total()
        with pytest.raises(mc.Error, match="3 uint32, not 8 bytes"):
            pyramid.build(ctx.buffer(reserve=8))
        pyramid.build(ctx.buffer(np.full(3, 2**31, np.uint32)))
        with pytest.raises(mc.Error, match="32 bits"):
            pyramid.total()
    with HistoPyramid(ctx, 0) as pyramid:
        pyramid.build(ctx.buffer(b"junk"))
        assert pyramid.total() == 0


def test_the_example_draws_hot_sparks_above_its_surface(tmp_path):
    example = Path(__file__).parents[2] / "docs" / "examples" / "sparks.py"
    subprocess.run([sys.executable, example], cwd=tmp_path, check=True)
    red, green, _ = np.asarray(Image.open(tmp_path / "sparks.png")).transpose(2, 0, 1)
    young, old = (np.nonzero((red > 0) & part)[0] for part in (green > 220, green < 100))
    assert len(old) > 1000
    assert old.mean() < young.mean() - 50
