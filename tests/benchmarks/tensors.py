"""A training step's forward and backward passes, beside `extract` on the same samples"""

import torch

import mcubes_gpu as mc
from mcubes_gpu.torch import marching_cubes
from tests.benchmarks.data import sampled
from tests.benchmarks.measure import in_turn, table


def run():
    cases = [(scene, "separate") for scene in ("sphere", "cayley", "gyroid")]
    table([_row(*case) for case in (*cases, ("gyroid", "trilinear"))])


def _row(scene, topology):
    array, options = sampled(scene, 128), {"inside": "below", "topology": topology}
    field = torch.tensor(array, requires_grad=True)
    level = torch.tensor(0.0, requires_grad=True)

    def forward(_):
        return marching_cubes(field, level, **options)[0]

    def both(_):
        field.grad = level.grad = None
        forward(_).sum().backward()

    contenders = {"extract": lambda _: mc.extract(array, 0, **options), "forward": forward}
    times = in_turn({**contenders, "both": both}, repeats=101)
    return {
        "128³": f"{scene}, {topology}",
        "vertices": len(forward(0)),
        "extract, ms": times["extract"],
        "forward / extract": times["forward"] / times["extract"],
        "forward and backward / extract": times["both"] / times["extract"],
    }
