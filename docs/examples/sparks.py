"""Sparks fly from a surface, most where it faces up. Only the picture is read back."""

import sys
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.parallel import HistoPyramid

GLSL = Path(__file__).parent
SIZE = (480, 480)
BACKEND = {"backend": "egl"} if sys.platform == "linux" else {}

ctx = moderngl.create_context(require=410, standalone=True, **BACKEND)
screen = ctx.simple_framebuffer(SIZE)
screen.use()

mesh = mc.extract("metaballs", resolution=48)
size = len(mesh.vertices)
points = ctx.texture((size, 2), 3, np.stack([mesh.vertices, mesh.normals]), dtype="f4")
counts = ctx.buffer(reserve=4 * size)

with HistoPyramid(ctx, size) as pyramid:
    count = ctx.program((GLSL / "count.vert.glsl").read_text(), varyings=["count"])
    counting = ctx.vertex_array(count, ctx.buffer(mesh.normals), "normal")
    sparks = ctx.program(
        vertex_shader=(GLSL / "sparks.vert.glsl").read_text().replace("//PYRAMID", pyramid.glsl),
        fragment_shader=(GLSL / "sparks.frag.glsl").read_text(),
    )
    vao = ctx.vertex_array(sparks, [])
    points.use(0)
    for frame in range(10):
        count["heat"] = 3 * frame
        counting.transform(counts, moderngl.POINTS)
        pyramid.build(counts)
        screen.clear()
        pyramid.draw(vao, moderngl.POINTS)

Image.frombytes("RGB", SIZE, screen.read(), "raw", "RGB", 0, -1).save("sparks.png")
