"""A training step's forward and backward passes, beside `extract` on the same samples"""

import torch
from scipy import ndimage

import mcubes_gpu as mc
from mcubes_gpu.torch import marching_cubes
from tests.benchmarks.data import sampled
from tests.benchmarks.measure import in_turn, table
from tests.oracle import noise


def run():
    fields = {scene: sampled(scene, 128) for scene in ("sphere", "cayley", "gyroid")}
    white = noise((128, 128, 128)) - 0.5
    fields |= {"smooth noise": ndimage.gaussian_filter(white, 1.5), "white noise": white}
    topologies = ("separate", "trilinear")
    table([_row(*field, topology) for topology in topologies for field in fields.items()])


def _row(name, array, topology):
    options = {"inside": "below", "topology": topology}
    field = torch.tensor(array, requires_grad=True)
    level = torch.tensor(0.0, requires_grad=True)

    def step(_):
        field.grad = level.grad = None
        marching_cubes(field, level, **options)[0].square().sum().backward()

    contenders = {"extract": lambda _: mc.extract(array, 0, **options), "step": step}
    times = in_turn(contenders, repeats=101, seconds=8)
    apart = {name: in_turn({name: one}, 101, 4)[name] for name, one in contenders.items()}
    return {
        "Field": name,
        "Topology": topology,
        "Vertices": len(mc.extract(array, 0, **options).vertices),
        "`extract`, ms": times["extract"],
        "Step, ms": times["step"],
        "Step over `extract`": times["step"] / times["extract"],
        "The same, timed apart": apart["step"] / apart["extract"],
    }
