"""The chart in frame-times.png, of frame times and where they go."""

import math
import textwrap
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcubes_gpu.capture.summary import REFERENCE_MODE, Summary, speed_up
from mcubes_gpu.capture.timing import Run
from mcubes_gpu.core import dimensions, printable, quietly

_MODE_COLORS = {"histopyramid": "#d9822b", REFERENCE_MODE: "#33658a", "indexed": "#55924f"}
_WAIT_COLOR = "#e3b7a0"
_PARTS = {  # each part of a frame, with its keys in a run's summary and its colour
    "evaluate": ("stage_ms", "evaluate", "#dde2e6"),
    "build": ("stage_ms", "build", "#a9b4bd"),
    "make triangles": ("draw_ms", "make_triangles", "#6c7a86"),
    "rasterise": ("draw_ms", "rasterise", "#2f3942"),
}


def save_chart(file: BinaryIO, summary: Summary, runs: Sequence[Run]) -> None:
    figure = Figure(figsize=(12, max(4.6, 1.6 + 0.32 * len(runs))), dpi=130, layout="constrained")
    source = textwrap.shorten(printable(runs[0].source), 70, placeholder=" ...")
    title = f"{source}, {dimensions(summary['size'])} pixels, on {summary['renderer']}"
    figure.suptitle(title, parse_math=False, fontweight="bold")
    left, right = figure.subplots(1, 2)
    summary = {**summary, "runs": sorted(summary["runs"], key=lambda run: math.prod(run["shape"]))}
    has_several_grids = len({run.shape for run in runs}) > 1
    if has_several_grids:
        _by_resolution(left, summary)
    else:
        _by_frame(left, runs)
    _stages(right, summary, as_shares=has_several_grids)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    with quietly():  # a name may have letters that the font lacks
        figure.savefig(file, format="png")


def _by_resolution(axes: Axes, summary: Summary) -> None:
    """Plot frame time by resolution. Any grid is placed as a cube of as many samples."""
    runs = summary["runs"]
    sides = {tuple(run["shape"]): math.prod(run["shape"]) ** (1 / 3) for run in runs}
    for mode in dict.fromkeys(run["mode"] for run in runs):
        own = [run for run in runs if run["mode"] == mode]
        across = [sides[tuple(run["shape"])] for run in own]
        least, median, p95 = ([run["frame_ms"][k] for run in own] for k in ("min", "median", "p95"))
        color = _MODE_COLORS[mode]
        axes.plot(across, median, "o-", color=color, label=mode)
        axes.fill_between(across, least, p95, color=color, alpha=0.18, linewidth=0)
    title = "The median frame, in a band from the fastest to p95"
    axes.set(title=title, xlabel="resolution (log scale)", xscale="log")
    axes.set_xticks(list(sides.values()), list(map(_grid_name, sides)))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    _in_milliseconds(axes)


def _by_frame(axes: Axes, runs: Sequence[Run]) -> None:
    for run in runs:
        times = [frame.total_ms for frame in run.frames]
        marker = "." if len(times) < 30 else ""
        axes.plot(times, marker=marker, color=_MODE_COLORS[run.mode], label=run.mode)
    axes.set(title=f"Every frame, at {_grid_name(runs[0].shape)}", xlabel="frame")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    _in_milliseconds(axes)


def _in_milliseconds(axes: Axes) -> None:
    axes.set(ylabel="milliseconds (log scale)", yscale="log")
    axes.set_ylim(axes.dataLim.y0 / 2, axes.dataLim.y1 * 2)
    axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False, ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.14))


def _stages(axes: Axes, summary: Summary, as_shares: bool) -> None:
    """Plot the parts of a frame, `as_shares` if the times are too far apart for one scale."""
    runs = summary["runs"]
    lengths = np.array([[run[group][key] for run in runs] for group, key, _ in _PARTS.values()])
    colors = {name: color for name, (*_, color) in _PARTS.items()}
    waiting = np.maximum([run["host_ms"] for run in runs] - lengths.sum(axis=0), 0)
    if summary["timer"] == "queries" and waiting.any():
        lengths, colors["wait for the host"] = np.vstack([lengths, waiting]), _WAIT_COLOR
    lengths = 100 * lengths / lengths.sum(axis=0) if as_shares else lengths
    rows, ends = np.arange(len(runs)), lengths.cumsum(axis=0)
    for (name, color), length, end in zip(colors.items(), lengths, ends, strict=True):
        bars = axes.barh(rows, length, 0.6, end - length, color=color, label=name)
    axes.bar_label(bars, [_caption(summary, run) for run in runs], padding=5)
    axes.set_yticks(rows, [f"{run['mode']}, {_grid_name(run['shape'])}" for run in runs])
    unit = "per cent" if as_shares else "milliseconds"
    axes.set(title="Where a frame's time goes", xlabel=unit, xlim=(0, 1.5 * ends.max()))
    if as_shares:
        axes.set_xticks(range(0, 101, 25))
    axes.invert_yaxis()
    axes.legend(frameon=False, ncols=4, loc="upper center", bbox_to_anchor=(0.4, -0.14))


def _grid_name(shape: Sequence[int]) -> str:
    return f"{shape[0]}³" if len(set(shape)) == 1 else dimensions(shape)


def _caption(summary: Summary, run: Summary) -> str:
    median = run["frame_ms"]["median"]
    ratio = None if run["mode"] == REFERENCE_MODE else speed_up(summary, run)
    time = f"{median:,.{2 if median < 10 else 1}f} ms"
    return time if ratio is None else f"{time}, {ratio:.1f}x as fast"
