"""Small arrays, and starting up"""

import os
import subprocess
import sys

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.gl import shared_device
from tests.benchmarks import data, rivals
from tests.benchmarks.measure import NO_SHADER_CACHE, in_turn, process, table

FIRST_MESH = """
import numpy as np
from {0} import {1}
x, y, z = np.ogrid[-1:1:64j, -1:1:64j, -1:1:64j]
{1}((16 * x * y * z + 4 * (x * x + y * y + z * z) - 1).astype(np.float32), 0.01)
"""


def run():
    table([_loop(scene, side) for side in (32, 64) for scene in data.SCENES])
    table([_first_mesh()])


def _first_mesh():
    """Whole processes, each of which imports, makes a 64³ array and meshes it."""
    scripts = {"mcubes-gpu": FIRST_MESH.format("mcubes_gpu", "extract")}
    if "scikit-image" in rivals.installed():
        scripts["scikit-image"] = FIRST_MESH.format("skimage.measure", "marching_cubes")

    def launch(name, **environment):
        words = [sys.executable, "-c", scripts[name]]
        return lambda _: subprocess.run(words, env=os.environ | environment, check=True)

    contenders = {name: launch(name) for name in scripts}
    contenders["with no shader cache"] = launch("mcubes-gpu", **NO_SHADER_CACHE)
    contenders["mcubes-gpu --help"] = lambda _: process("-m", "mcubes_gpu", "--help")
    ms = in_turn(contenders, 15)
    ratios = {
        f"{name} / scikit-image": ms[name] / ms["scikit-image"]
        for name in ("mcubes-gpu", "with no shader cache")
        if "scikit-image" in ms
    }
    return {"To the first mesh": "ms", **ms, **ratios}


def _loop(scene, side):
    whole = data.sampled(scene, side + 4)
    shapes = np.random.default_rng(0).integers(side - 4, side + 5, (100, 3))
    arrays = [whole[:i, :j, :k].copy() for i, j, k in shapes]
    mc.extract(whole, 0.01)
    compiled = shared_device().programs.compiled
    contenders = {"extract, ms": lambda n: mc.extract(arrays[n], 0.01)}
    for name, rival in rivals.installed().items():
        contenders[name] = lambda n, rival=rival: rival(arrays[n])(0.01)
    ms = in_turn(contenders, repeats=len(arrays))
    recompiled = shared_device().programs.compiled - compiled
    return {"Shapes around": f"{scene} {side}³", **ms, "Programs compiled": recompiled}
