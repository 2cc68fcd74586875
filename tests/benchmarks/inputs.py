"""Labels and formulas, in ms"""

import numpy as np

import mcubes_gpu as mc
from tests.benchmarks import data
from tests.benchmarks.measure import in_turn, table


def run():
    x, y, z = np.ogrid[:192, :192, :192]
    octants = 1 + x // 96 + y // 96 * 2 + z // 96 * 4
    shells = np.sqrt((x - 95.5) ** 2 + (y - 95.5) ** 2 + (z - 95.5) ** 2) // 12 + 1
    table([_labels("octants", octants), _labels("nested shells", np.where(shells > 8, 0, shells))])
    table([_powers(60)])


def _labels(name, labels):
    array = labels.astype(np.uint8)
    ms = in_turn(
        {
            "extract_labels": lambda _: mc.extract_labels(array),
            "One by one": lambda _: [mc.extract(array, label=n + 1, closed=True) for n in range(8)],
        }
    )
    return {"8 labels at 192³": name, **ms, "Ratio": ms["extract_labels"] / ms["One by one"]}


def _powers(count):
    """The balls are new each time, so that no cache has their shader."""

    def extract(square):
        return lambda _: mc.extract(data.balls(count, square, seed=None), resolution=64)

    ms = in_turn({"With ^2": extract("{0}^2"), "With products": extract("{0}*{0}")})
    return {"Balls": count, **ms, "Ratio": ms["With ^2"] / ms["With products"]}
