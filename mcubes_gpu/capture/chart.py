"""frame-times.png: each frame's time, and where a typical frame's time goes."""

import textwrap
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcubes_gpu.capture.summary import RIVAL, Summary, speed_up
from mcubes_gpu.capture.timing import STAGES, Run
from mcubes_gpu.core import dimensions, printable, quietly

_MODE_COLOURS = {"histopyramid": "#d9822b", RIVAL: "#33658a"}
_STAGE_COLOURS = ("#c5cdd4", "#86939e", "#3f4b55")
_DASHES = ("-", "--", ":", "-.")


def save_chart(file: BinaryIO, summary: Summary, runs: Sequence[Run]) -> None:
    figure = Figure(figsize=(12, max(4.6, 1.6 + 0.5 * len(runs))), dpi=130, layout="constrained")
    source = textwrap.shorten(printable(runs[0].source), 70, placeholder=" ...")
    title = f"{source}, {dimensions(summary['size'])} pixels, on {summary['renderer']}"
    figure.suptitle(title, parse_math=False, fontweight="bold")
    left, right = figure.subplots(1, 2)
    _frames(left, runs)
    _stages(right, summary)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    with quietly():  # a name may have letters that the font lacks
        figure.savefig(file, format="png")


def _frames(axes: Axes, runs: Sequence[Run]) -> None:
    shapes = list(dict.fromkeys(run.shape for run in runs))
    times = [[frame.total_ms for frame in run.frames] for run in runs]
    for run, totals in zip(runs, times, strict=True):
        axes.plot(
            totals,
            _DASHES[shapes.index(run.shape) % len(_DASHES)],
            marker="." if len(totals) < 30 else "",
            color=_MODE_COLOURS.get(run.mode, "#55924f"),
            label=f"{run.mode}, {dimensions(run.shape)}",
        )
    axes.set(title="Every frame", xlabel="frame", ylabel="milliseconds (log scale)", yscale="log")
    axes.set_ylim(np.min(times) / 2, np.max(times) * 2)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.14))


def _stages(axes: Axes, summary: Summary) -> None:
    runs = summary["runs"]
    rows, ends = np.arange(len(runs)), np.zeros(len(runs))
    for stage, colour in zip(STAGES, _STAGE_COLOURS, strict=True):
        lengths = [run["stage_ms"][stage] for run in runs]
        bars = axes.barh(rows, lengths, 0.55, ends, color=colour, label=stage)
        ends += lengths
    axes.bar_label(bars, [_caption(summary, run) for run in runs], padding=5)
    axes.set_yticks(rows, [f"{run['mode']}\n{dimensions(run['shape'])}" for run in runs])
    axes.set(title="The median frame", xlabel="milliseconds", xlim=(0, 1.3 * ends.max()))
    axes.invert_yaxis()
    axes.legend(frameon=False, ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.14))


def _caption(summary: Summary, run: Summary) -> str:
    ratio = None if run["mode"] == RIVAL else speed_up(summary, run)
    time = f"{run['frame_ms']['median']:,.1f} ms"
    return time if ratio is None else f"{time}, {ratio:.1f}x as fast"
