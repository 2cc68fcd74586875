"""Where a new level's time goes, in ms"""

import dataclasses
import math
from pathlib import Path

from mcubes_gpu.gl import Pass, Scatter, headless
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES, Emitter
from mcubes_gpu.parallel.outputs import ranges
from tests.benchmarks import data
from tests.benchmarks.measure import in_turn, table
from tests.surfaces import open_surface


def run():
    with headless() as device:
        rows = []
        for name, array, level_at in data.cases([256]):
            with open_surface(device, array, level=level_at(0)) as surface:
                rows.append({"Data": name, **_stages(surface, level_at)})
    table(rows)


def finished(device, stages):
    """The same stages, each waiting for the device."""
    return {name: lambda n, s=stage: (s(n), device.ctx.finish()) for name, stage in stages.items()}


def floor(surface, mesh_bytes):
    """A function that reads the volume once, and writes that many bytes once."""
    device, samples = surface.device, surface.samples
    shader = str(Path(__file__).with_name("floor.pass.glsl"))
    x, y, z = samples.texture.size
    piece = min(mesh_bytes, 1 << 26) or 16
    inputs = {**samples.inputs, "runs": (-(-x // 8), y, z)}
    reads, arena = math.prod(inputs["runs"]), device.arena()
    found, mesh = Scatter(arena.array(1)), arena.buffer(piece)
    read, write = (Pass(shader, {**samples.defines, "READING": n}) for n in (1, 0))

    def work(_):
        device.run(read, reads, inputs, {"result": found})
        for start in range(0, mesh_bytes, piece):
            device.run(write, min(piece, mesh_bytes - start) // 16, inputs, {"result": mesh})

    return work


def _stages(surface, level_at):
    classifier, device, made = surface.classifier, surface.device, []
    mesh = surface.mesh()
    at_once = device.sizes.range
    one, other = (device.arena().buffer(at_once * ROW_BYTES) for _ in range(2))

    def classify(repeat):
        surface.settings = dataclasses.replace(surface.settings, level=level_at(repeat))
        classifier.classify(surface.settings)

    def pyramids(_):
        arena.release()
        made[:] = [Emitter(classifier, arena)]

    def vertices(_):
        for part in ranges(made[0].vertices, at_once):
            made[0].emit_vertices(*part, {"positions": one, "normals": other})

    def faces(_):
        for part in ranges(made[0].faces, at_once):
            made[0].emit_faces(*part, {"faces": one})

    stages = {
        "Upload": lambda _: classifier.source.fill(classifier.samples, surface.settings),
        "Classify": classify,
        "Pyramids": pyramids,
        "Vertices": vertices,
        "Faces": faces,
        "Classify to NumPy": lambda repeat: (classify(repeat + 0.25), surface.mesh()),
        "Floor": floor(surface, 2 * mesh.vertices.nbytes + mesh.faces.nbytes),
    }
    with device.arena() as arena:
        return device.call(lambda: in_turn(finished(device, stages)))
