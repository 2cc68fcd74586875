"""Small arrays, and starting up"""

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.gl.shared import shared_device
from tests.benchmarks import data, rivals
from tests.benchmarks.measure import in_turn, process, table


def run():
    table([_loop(scene, side) for side in (32, 64) for scene in data.SCENES])
    commands = {
        "import numpy": ["-c", "import numpy"],
        "import mcubes_gpu": ["-c", "import mcubes_gpu"],
        "mcubes-gpu --help": ["-m", "mcubes_gpu", "--help"],
    }
    ms = in_turn({name: lambda _, w=words: process(*w) for name, words in commands.items()}, 15)
    table([{f"{name}, ms": taken for name, taken in ms.items()}])


def _loop(scene, side):
    whole = data.sampled(scene, side + 4)
    shapes = np.random.default_rng(0).integers(side - 4, side + 5, (100, 3))
    arrays = [whole[:i, :j, :k].copy() for i, j, k in shapes]
    mc.extract(whole, 0.01)
    compiled = shared_device().compiled
    contenders = {"extract, ms": lambda n: mc.extract(arrays[n], 0.01)}
    for name, rival in rivals.installed().items():
        contenders[name] = lambda n, rival=rival: rival(arrays[n])(0.01)
    ms = in_turn(contenders, repeats=len(arrays))
    recompiled = shared_device().compiled - compiled
    return {"Shapes around": f"{scene} {side}³", **ms, "Programs compiled": recompiled}
