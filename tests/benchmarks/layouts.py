"""The scans to a mesh in each memory layout, over Flying Edges' time on the same array"""

import statistics

import numpy as np

from tests.benchmarks import data, rivals
from tests.benchmarks.measure import in_turn, table

LAYOUTS = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "C, odd rows": lambda array: np.ascontiguousarray(array[_odd(array)]),
    "Fortran, odd rows": lambda array: np.asfortranarray(array[_odd(array)]),
}


def run():
    rows = [
        {"Scan": name, **{way: _ratio(lay(array), level_at) for way, lay in LAYOUTS.items()}}
        for name, array, level_at in data.cases([])
    ]
    if rows:
        means = {way: statistics.geometric_mean(row[way] for row in rows) for way in LAYOUTS}
        table([*rows, {"Scan": "Geometric mean", **means}])


def _odd(array):
    return tuple(slice(side - 1 + side % 2) for side in array.shape)


def _ratio(array, level_at):
    ours, theirs = rivals.ours(array), rivals.flying_edges(array)
    ms = in_turn({0: lambda n: ours(level_at(n)), 1: lambda n: theirs(level_at(n))}, repeats=11)
    return ms[0] / ms[1]
