"""Sparks fly from a surface, more from where it faces up. Nothing is read back but the picture."""

from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.parallel import HistoPyramid

GLSL = Path(__file__).parent
SIZE = (480, 480)

ctx = moderngl.create_context(require=430, standalone=True, backend="egl")
screen = ctx.simple_framebuffer(SIZE)
screen.use()

mesh = mc.extract("metaballs", resolution=48)
points = np.pad(np.stack([mesh.vertices, mesh.normals], axis=1), ((0, 0), (0, 0), (0, 1)))
surface, counts = ctx.buffer(points), ctx.buffer(reserve=4 * len(points))

with HistoPyramid(ctx, len(points)) as pyramid:
    count = ctx.compute_shader((GLSL / "count.comp.glsl").read_text())
    sparks = ctx.program(
        vertex_shader=(GLSL / "sparks.vert.glsl").read_text().replace("//PYRAMID", pyramid.glsl),
        fragment_shader=(GLSL / "sparks.frag.glsl").read_text(),
    )
    vao = ctx.vertex_array(sparks, [])
    surface.bind_to_storage_buffer(4)
    counts.bind_to_storage_buffer(5)
    for frame in range(10):
        count["heat"] = 3 * frame
        count.run(-(-len(points) // 64))
        pyramid.build(counts)
        screen.clear()
        pyramid.draw(vao, moderngl.POINTS)

Image.frombytes("RGB", SIZE, screen.read(), "raw", "RGB", 0, -1).save("sparks.png")
