"""To an indexed mesh with normals in NumPy, beside the peers, in ms"""

import itertools
import statistics
from pathlib import Path

import mcubes_gpu as mc
from tests.benchmarks import data, rivals
from tests.benchmarks.measure import in_turn, table

CHART = Path(__file__).parents[2] / "docs" / "pictures" / "peers.png"
OURS = ("New level", "extract")
RATIOS = (("New level", "Flying Edges"), ("extract", "Flying Edges"), ("extract", "scikit-image"))


def run(chart=True):
    enlarged = (case for case in data.large_cases() if case[0].startswith("aneurism"))
    rows = [_race(*case) for case in itertools.chain(data.cases([64, 128, 256, 512]), enlarged)]
    table(rows)
    headline = [row for row in rows if "³" not in row["Data"] or "256³" in row["Data"]]
    small = [row for row in rows if row["Data"].endswith(("64³", "128³"))]
    groups = {"The scans and 256³": headline, "64³ and 128³": small, "All the rows": rows}
    table([{"Geometric mean": name, **_ratios(group)} for name, group in groups.items()])
    named = {row["Data"]: row for row in rows}
    growth = {
        f"{scene}, {work}, 512³ / 256³": named[f"{scene} 512³"][work] / named[f"{scene} 256³"][work]
        for scene in data.SCENES
        for work in OURS
    }
    table([{"Ratio of times": name, "": ratio} for name, ratio in growth.items()])
    if chart:
        _chart(headline)


def _ratios(rows):
    return {
        f"{ours} / {theirs}": statistics.geometric_mean(row[ours] / row[theirs] for row in rows)
        for ours, theirs in RATIOS
        if theirs in rows[0]
    }


def _race(name, array, level_at):
    with mc.Isosurface(array, level_at(0)) as surface:

        def new_level(level):
            surface.level = level
            return rivals.measured(surface.mesh().vertices)

        meshers = {
            "New level": new_level,
            "extract": rivals.ours(array),
            **{rival: make(array) for rival, make in rivals.installed().items()},
        }
        counts = {mesher: [] for mesher in meshers}
        ms = in_turn(
            {m: lambda n, m=m: counts[m].append(meshers[m](level_at(n))[0]) for m in meshers},
            repeats=5 if array.size > 1e8 else 9,
        )
    # A sample that equals the level is inside for some and outside for others.
    for mesher, found in counts.items():
        for repeat, (theirs, ours) in enumerate(zip(found, counts["extract"], strict=True), -1):
            ties = 0 if theirs == ours else (array == level_at(repeat)).sum()
            assert abs(theirs - ours) <= 6 * ties, f"{mesher} disagrees on {name}"
    return {"Data": name, "Vertices": counts["extract"][1], **ms}


def _chart(rows):
    from matplotlib.figure import Figure

    meshers = list(rows[0])[2:]
    figure = Figure((8, 3.6), dpi=110, layout="constrained")
    axes = figure.add_subplot(yscale="log", ylabel="median ms, log scale (lower is faster)")
    colors = ("#d9822b", "#f0b977", "#3b6ea5", "#8a94a3", "#c3c9d2")
    for place, (mesher, color) in enumerate(zip(meshers, colors, strict=False)):
        label = f"mcubes-gpu: {mesher}" if mesher in OURS else mesher
        at = [n + 0.16 * (place - (len(meshers) - 1) / 2) for n in range(len(rows))]
        bars = axes.bar(at, [row[mesher] for row in rows], 0.16, color=color, label=label)
        axes.bar_label(bars, fmt="%.0f", fontsize=6.5)
    axes.set_xticks(range(len(rows)), [row["Data"] for row in rows])
    axes.set_ylim(bottom=10)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(meshers), frameon=False, fontsize=8.5)
    figure.savefig(CHART)
