"""Making summary.json, reading it back, and printing it as a table."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.capture.timing import DRAW_PARTS, STAGES, Run, timer_of
from mcubes_gpu.core import InputError, dimensions, printable
from mcubes_gpu.gl import Capabilities

FORMAT = 1
REFERENCE_MODE = "geometry-shader"

Summary = dict[str, Any]
_PERCENTILES = {"median": 50, "p95": 95, "p99": 99, "min": 0, "max": 100}
_HOST_NOTES = {
    "queries": "host: the share of a frame that issuing it takes. At 100% the GPU waits for it.",
    "clock": "host: the share of a frame spent in calls, where this renderer does most work.",
}


def summarise(device: Capabilities, size: tuple[int, int], runs: Sequence[Run]) -> Summary:
    return {
        "format": FORMAT,
        "renderer": device.renderer,
        "gl_version": device.version,
        "size": list(size),
        "timer": timer_of(device),
        "runs": [_summarise_run(run) for run in runs],
    }


def _summarise_run(run: Run) -> Summary:
    totals = np.percentile([frame.total_ms for frame in run.frames], list(_PERCENTILES.values()))
    stages = np.median([frame.stage_ms for frame in run.frames], axis=0)
    making = np.median([frame.draw_ms[0] for frame in run.frames])
    draw = np.array([making, stages[-1] - making])  # subtracting makes the parts add up
    host = np.median([frame.host_ms for frame in run.frames])
    return {
        "source": run.source,
        "mode": run.mode,
        "shape": list(run.shape),
        "level": run.settings.level,
        "inside": run.settings.inside,
        "time": run.settings.time,
        "params": {name: np.asarray(one).tolist() for name, one in run.settings.params.items()},
        "triangles": run.frames[0].triangles,
        "frames": len(run.frames),
        "frame_ms": dict(zip(_PERCENTILES, totals.round(4).tolist(), strict=True)),
        "stage_ms": dict(zip(STAGES, stages.round(4).tolist(), strict=True)),
        "draw_ms": dict(zip(DRAW_PARTS, draw.round(4).tolist(), strict=True)),
        "host_ms": round(float(host), 4),
        "host_share": round(float(host / totals[0]), 4),
        "surface_cell_share": float(f"{run.surface_cell_share:.6g}"),
    }


def read_summary(path: Path) -> Summary:
    """Read an earlier capture's summary, given the file or its folder."""
    path = path / "summary.json" if path.is_dir() else path
    invalid = f"{path} is not a capture's summary"
    try:
        summary: Summary = json.loads(path.read_bytes())
        version = summary["format"]
        usable = version == FORMAT and all(0 < ms < np.inf for ms in _medians(summary).values())
    except OSError as error:
        raise InputError(f"Cannot read the baseline {path}: {error.strerror}.") from error
    except KeyError as error:
        raise InputError(f"{invalid}: it lacks {error}.") from error
    except TypeError as error:
        raise InputError(f"{invalid}: a value is of the wrong kind.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{invalid}: {error}.") from error
    if version != FORMAT:
        raise InputError(f"{path} is in format {version!r}, and this release reads {FORMAT}.")
    if not usable:
        raise InputError(f"{path} has a median frame time that is not a positive number.")
    return summary


def speed_up(summary: Summary, run: Summary) -> float | None:
    """Return the speed-up of `run` over the geometry shader on its grid, if that was timed."""
    reference = _medians(summary).get(_key({**run, "mode": REFERENCE_MODE}))
    return None if reference is None else reference / run["frame_ms"]["median"]


def table(summary: Summary, baseline: Summary | None = None) -> str:
    header = ["mode", "grid", "triangles", "cells", "median ms", "p95", *STAGES, "= make"]
    header += ["+ raster", "host", "speed-up"]
    rows = [header if baseline is None else [*header, "vs baseline"]]
    digits = 3 if min(_medians(summary).values()) < 1 else 2
    for run in summary["runs"]:
        median, p95 = run["frame_ms"]["median"], run["frame_ms"]["p95"]
        times = [median, p95, *run["stage_ms"].values(), *run["draw_ms"].values()]
        row = [run["mode"], dimensions(run["shape"]), f"{run['triangles']:,}"]
        row += [f"{run['surface_cell_share']:.2%}", *(f"{ms:.{digits}f}" for ms in times)]
        row += [f"{run['host_share']:.0%}", _ratio(speed_up(summary, run))]
        if baseline is not None:
            before = _medians(baseline).get(_key(run))
            row.append("no such run" if before is None else _ratio(median / before))
        rows.append(row)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ours = summary["runs"][0]
    lines = [f"{ours['source']} at {dimensions(summary['size'])} on {summary['renderer']}"]
    for name, *cells in rows:
        lines.append("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    lines.append("draw = make + raster: making the triangles, and rasterising them.")
    lines += ["cells: the share of them that hold surface.", _HOST_NOTES[summary["timer"]]]
    if baseline is not None:
        lines.append("vs baseline: this median over the baseline's, so below 1 is faster.")
        lines += [
            f"The baseline's {name} was different: {baseline.get(name)}."
            for name in ("renderer", "size")
            if baseline.get(name) != summary[name]
        ]
        if baseline.get("timer", "clock") != summary["timer"]:
            lines.append("The baseline's timer was different: times by the clock include waits.")
        theirs = next((run for run in baseline["runs"] if run["source"] == ours["source"]), ours)
        lines += [
            f"The baseline's {name} differed: {printable(json.dumps(theirs[name]))}."
            for name in ("level", "inside", "time", "params")
            if theirs.get(name, ours[name]) != ours[name]
        ]
    return "\n".join(lines)


def _medians(summary: Summary) -> dict[tuple[Any, ...], float]:
    return {_key(run): run["frame_ms"]["median"] for run in summary["runs"]}


def _key(run: Summary) -> tuple[Any, ...]:
    return run["source"], run["mode"], *run["shape"]


def _ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x"
