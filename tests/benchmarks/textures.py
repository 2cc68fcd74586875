"""A frame from a caller's texture, and from a scene that writes the same samples, in ms"""

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.gl import headless
from mcubes_gpu.rendering.camera import Camera
from tests.benchmarks import data
from tests.benchmarks.measure import in_turn, table

SIZE = (1280, 720)
CASES = [(scene, side) for scene in ("sphere", "cayley", "gyroid") for side in (64, 128, 256)]


def run():
    with headless() as device:
        device.ctx.simple_framebuffer(SIZE).use()
        table([race(device.ctx, scene, side) for scene, side in CASES])


def race(ctx, scene, side):
    samples = data.sampled(scene, side)
    texture = ctx.texture3d(samples.shape, 1, np.ascontiguousarray(samples.T), dtype="f4")
    matrices = Camera().matrices(np.array([[-1.0] * 3, [1.0] * 3]), SIZE[0] / SIZE[1])

    def frame(surface):
        ctx.fbo.clear()
        surface.draw(*matrices)
        ctx.finish()

    with (
        mc.Isosurface(scene, ctx=ctx, resolution=side) as evaluated,
        mc.Isosurface(texture, 0, ctx, inside="below") as copied,
    ):

        def from_scene(number):
            evaluated.time = 1e-9 * number  # which changes no sample, but has them all written
            frame(evaluated)

        def from_texture(_):
            copied.update()
            frame(copied)

        ms = in_turn({"Scene": from_scene, "Texture": from_texture}, repeats=21)
        triangles = len(copied.triangles())
        assert abs(len(evaluated.triangles()) - triangles) <= triangles / 1000
    texture.release()
    return {
        "Samples": f"{scene} {side}³",
        "Triangles": triangles,
        **ms,
        "Texture / scene": ms["Texture"] / ms["Scene"],
    }
