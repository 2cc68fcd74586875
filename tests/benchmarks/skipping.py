"""Work that follows the surface: skipped blocks, and lipschitz"""

import tempfile
import time
from pathlib import Path

import numpy as np

import mcubes_gpu as mc
from tests.benchmarks import data
from tests.benchmarks.measure import in_turn, table, timed_process


def run():
    table([_levels(*case) for case in data.large_cases()])
    fields = {
        "flange, 512³": ("flange", 512),
        "sphere, 512³": ("sphere", 512),
        "60 balls in a formula, 256³": (data.balls(60, "{0}^2", seed=0), 256),
        "a torus in NumPy, 257³": (_torus, 257),
    }
    table([_promise(name, *field) for name, field in fields.items()])
    table([_share()])
    with tempfile.TemporaryDirectory() as folder:
        table([_export(Path(folder, "flange.ply"))])


def _levels(name, array, level_at):
    def mesh(level):
        surface.level, begun = level, time.perf_counter()
        surface.mesh()
        return 1000 * (time.perf_counter() - begun)

    for _ in range(2):  # the first surface compiles the shaders
        with mc.Isosurface(array) as surface:
            first = {"First level": mesh(level_at(0)), "Second": mesh(level_at(1))}
            later = in_turn(
                {"Later": lambda n: mesh(level_at(n)), "No surface": lambda _: mesh(1e9)}
            )
    return {"Data": name, **first, **later}


def _torus(x, y, z):
    return np.hypot(np.hypot(x, y) - 0.6, z) - 0.25


def _promise(name, source, resolution):
    faces = set()

    def extract(lipschitz):
        faces.add(len(mc.extract(source, resolution=resolution, lipschitz=lipschitz).faces))

    ms = in_turn({"Every sample": lambda _: extract(None), "lipschitz=1": lambda _: extract(1)}, 9)
    assert len(faces) == 1, f"the promise is false for {name}"
    return {"extract": name, **ms, "Speed-up": ms["Every sample"] / ms["lipschitz=1"]}


def _share():
    sizes = []
    mc.extract(lambda *at: sizes.append(at[0].size) or _torus(*at), resolution=257, lipschitz=1)
    return {"Of the torus's samples, % evaluated": 100 * sum(sizes) / 257**3}


def _export(path):
    def export(side):
        words = ["export", "flange", "--resolution", side, "--lipschitz", 1, "-o", path]
        return lambda _: timed_process("-m", "mcubes_gpu", *words)

    ms = in_turn({"1024³": export(1024), "2048³": export(2048)}, 3)
    return {"The flange to PLY": "ms", **ms, "Ratio": ms["2048³"] / ms["1024³"]}
