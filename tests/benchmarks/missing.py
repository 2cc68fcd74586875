"""What the search for missing samples adds to `extract`, on a volume that has none"""

import statistics
import time
from unittest import mock

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.samples import upload
from tests.benchmarks import data
from tests.benchmarks.layouts import LAYOUTS
from tests.benchmarks.measure import table

WAYS = {**LAYOUTS, "float64": lambda array: np.ascontiguousarray(array, np.float64)}
PAIRS = 150


def run():
    rows = []
    for name, array, level_at in data.cases([128, 256]):
        floats = array.astype(np.float32)
        costs = {way: f"{_cost(lay(floats), level_at(0)):+.1%}" for way, lay in WAYS.items()}
        rows.append({"Data, as floats": name, **costs})
    table(rows)


def _cost(array, level):
    """The median over pairs of runs, with and without the search, which take turns to go first."""
    ratios = []
    for pair in range(PAIRS):
        order = (True, False) if pair % 2 else (False, True)
        seconds = {searches: _seconds(array, level, searches) for searches in order}
        ratios.append(seconds[True] / seconds[False])
    return statistics.median(ratios) - 1


def _seconds(array, level, searches):
    with mock.patch.object(upload, "_may_have_nan", lambda *_: searches):
        begun = time.perf_counter()
        mc.extract(array, level)
        return time.perf_counter() - begun
