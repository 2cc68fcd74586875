"""Runs every pass, and pickles what came of it: python -m tests.drivers.tour FILE"""

import collections
import pickle
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu import parallel
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.gl import Binding, headless
from mcubes_gpu.gl.program import Programs
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.rendering.style import Clip
from mcubes_gpu.viewer import level_editing, slice_editing
from tests.oracle import noise
from tests.parts import ball, box, joined
from tests.surfaces import open_surface
from tests.viewer.conftest import Driven

DATA = noise((9, 20, 70))
STEP = "float advance(float value, inout vec4 state) { return state.x = 0.5 * state.x + value; }"
LONG_LOOP = "float field(vec3 p) { for (int i = 0; i < 20000; i++) p = p.yzx; return p.x; }"
PAINTED = "float field(vec3 p) { return length(p) - 0.7; } vec3 color(vec3 p) { return p; }"

SHADERTOY = """float time, glow;
vec2 map(vec3 p) {
    float sample;
    glow += texture(iChannel0, p).x + fwidth(p.x) + iMouse.x / iResolution.x + time;
    return vec2(length(p) - 0.5 * iTime + sample, glow + gl_FragCoord.x);
}"""


def meshes():
    uneven = mc.Volume((DATA * 255).astype("u1"))
    uneven._layers = Layers.of_slices(uneven.data.shape, 0.3 * noise((70, 3)).astype(float))
    balls = mc.Particles(noise((300, 3)), 0.06)
    yield mc.extract(DATA, 0.5, closed=True, smooth=2)
    yield mc.extract((DATA * 9999).astype("i2"), brick=32)
    yield mc.extract(uneven)
    axes = [np.cumsum(0.1 + noise((count,))) for count in DATA.shape]
    yield mc.extract(mc.Volume(DATA, coordinates=axes), 0.5, closed=True, brick=40)
    ripples = np.sin(np.add.outer(np.add(*np.ogrid[:103, :101]), np.arange(107)) / 40)
    yield mc.extract(np.asfortranarray(99 * ripples, "i1"), 50)  # a GPU repacks both by a pass
    yield mc.extract(ripples.astype("f4"), 0.5)
    yield mc.extract(DATA, 0.5, closed=True, brick=40, topology="trilinear")
    yield mc.extract(uneven, topology="trilinear")
    yield mc.extract("max(abs(x), abs(y), abs(z)) - 0.55", resolution=9, sharp=True)
    flat = mc.extract(np.pad(np.ones((3, 4, 5)), (0, 1)), 0.5)  # exact in any arithmetic
    yield from (flat.simplify(40), flat.simplify(tolerance=0.01))
    yield mc.Mesh(flat.vertices.astype(float) + 1e9, flat.faces).simplify(40)  # split in two floats
    gapped = np.where(noise(DATA.shape, 1) < 0.1, np.nan, DATA - 0.5)
    yield mc.extract(gapped, 0, brick=40, topology="trilinear")
    yield mc.extract(gapped, 0, closed=True)
    sheared = mc.Volume(gapped, affine=np.eye(4) + np.diag([0.3, -0.1, 0], 1))
    sheared._layers = uneven._layers
    for closed in (False, True):
        yield mc.extract(sheared.crop(2, (9, 12, 50)), 0, closed=closed, topology="trilinear")
    yield mc.extract(DATA, 0.5, blur=2.6, brick=40)
    yield mc.extract("mandelbulb", resolution=48)
    with tempfile.TemporaryDirectory() as folder:
        (scene := Path(folder, "long.glsl")).write_text(LONG_LOOP)
        yield mc.extract(scene, resolution=6)
    yield mc.extract(SHADERTOY, resolution=12, time=1)
    yield mc.extract(balls, resolution=40, brick=30)
    yield mc.extract("flange", resolution=60, lipschitz=1, brick=40)
    yield mc.extract("x^2 + y^2 = 0.2", resolution=50, lipschitz=0.3, closed=True)
    parts = joined(ball(subdivisions=1), box(centre=(1, 0.2, 0.3)))
    yield ball(subdivisions=1).with_colors(abs).offset(0.2, resolution=12)
    yield mc.extract(PAINTED, resolution=9)
    yield parts.offset(-0.2, resolution=20)
    yield mc.extract("max(part - 9, 99 - v)", params={"v": uneven, "part": parts}, brick=40)


def frames(device):
    """Blocks and nodes, skipped with nothing read back."""
    ramp = np.add(*np.ogrid[:250, :270])[..., None] + noise((250, 270, 4))
    for source, values, options in [
        (ramp.astype("u2"), (100, 200.5), {"closed": True}),
        ("sphere", (0, 0.1), {"resolution": (260, 260, 9), "lipschitz": 1}),
    ]:
        with open_surface(device, source, **options) as surface:
            for level in values:
                surface.settings = replace(surface.settings, level=level)
                yield surface.build("histopyramid").triangles()
            yield from (surface.classifier.surface_cell_share(), surface.mesh().faces)


def textures(ctx):
    for dtype, options in [("f2", {"level": 99}), ("i2", {"level": 99}), ("u4", {"label": 3})]:
        texture = ctx.texture3d(DATA.shape[::-1], 1, abs(DATA * 200).astype(dtype), dtype=dtype)
        yield mc.extract(texture, **options).vertices


def blocks(ctx):
    mask = DATA > 0.1
    yield from (parallel.compact(mask), *parallel.regions(mask), *parallel.expand([2, 0, 3]))
    yield from parallel.bins((DATA[0] * 3).astype(int), 3)
    yield parallel.scan_rows(DATA, STEP, reverse=True)
    yield parallel.scan_rows(DATA, STEP, axis=1)
    yield parallel.SparseMatrix([2.0, 3.0], [1, 0], [0, 1, 2], (2, 2)) @ [10, 100]
    with parallel.HistoPyramid(ctx, 3) as pyramid:
        pyramid.build(ctx.buffer(np.array([4, 0, 5], np.uint32)))
        yield pyramid.total()


def views(device):
    session = Driven(device, DATA, level=0.8)
    display = session.display
    display.inspector.is_open, display.inspector.triangle, display.octree.is_shown = True, 77, True
    session.until(lambda: display.readings.histogram and session.state.overlays.octree)
    session.until(lambda: display.inspector.traversal)
    yield from (*display.readings.histogram, repr(display.inspector.traversal))
    tiers = len(display.inspector.tier_sizes)
    yield np.frombuffer(display.inspector.heat_maps.read(), "u4").reshape(64, -1)[:, : 64 * tiers]
    for mode in MODE_NAMES:
        session.state.set_mode(mode)
        session.settle()
        yield session.state.surface.build(mode).triangles()
        yield np.asarray(display.image())
    level_editing.add(session.state, 0.95)
    session.state.restyle(clip=Clip(0, 0.5))
    session.state.overlay(scale_bar=True)
    session.state.opener.rebuild(closed=True)
    session.settle()
    yield np.asarray(display.image())
    slice_editing.set_layout(session.state, "panes")
    session.state.opener.rebuild(blur=1)
    session.settle()
    yield np.asarray(display.image())
    assert session.state.message is None, session.state.message
    session.state.close()
    with tempfile.TemporaryDirectory() as folder:
        (atoms := Path(folder, "a.xyz")).write_text("2\n\nC 3 3 3\nO 4 3 3.5\n")
        uneven = mc.Volume(DATA[:6, :6, :4], coordinates=(range(6), range(6), [0, 1, 3, 7]))
        yield np.asarray(mc.render(uneven, size=(80, 60), slices="y", atoms=atoms, smooth=1))
    of_a_part = "float part(vec3 p);" + PAINTED.replace("return p;", "return p + part(p);")
    yield np.asarray(mc.render(of_a_part, size=(80, 60), resolution=9, params={"part": box()}))


def main(path):
    linked, given = [], collections.defaultdict(set)
    link, update = Programs.link, Binding.update

    def recording_link(programs, stages, *others, **named):
        linked.append((program := link(programs, stages, *others, **named), stages))
        return program

    Programs.link = recording_link
    Binding.update = lambda own, inputs: (given[id(own._slots)].update(inputs), update(own, inputs))
    each = ((mesh.vertices, mesh.normals, mesh.faces, mesh.colors) for mesh in meshes())
    arrays = [array for own in each for array in own if array is not None]
    with headless() as device:
        results = [
            *arrays,
            *frames(device),
            *textures(device.ctx),
            *blocks(device.ctx),
            *views(device),
        ]
        null = not device.ctx.mglo._context.load_opengl_function("glDispatchCompute")
    record = {
        "results": results,
        "passes": device.passes_run_as,
        "null": null,
        "shaders": [
            (stage, code.lines[0].file, code.text)
            for _, stages in linked
            for stage, code in stages.items()
        ],
        "unbound": [
            name
            for program, _ in linked
            for name in program.samplers | program.images | program.blocks
            if name not in given[id(program.slots)]
        ],
    }
    Path(path).write_bytes(pickle.dumps(record))


if __name__ == "__main__":
    main(sys.argv[1])
