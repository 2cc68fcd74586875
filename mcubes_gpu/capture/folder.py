"""A whole capture: the runs, and the folder of files that they leave."""

import contextlib
import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mcubes_gpu.advice import warn_of_request
from mcubes_gpu.capture.chart import save_chart
from mcubes_gpu.capture.summary import Summary, summarise
from mcubes_gpu.capture.timing import DRAW_PARTS, STAGES, Run, time_modes
from mcubes_gpu.core import (
    check_destination,
    dimensions,
    make_folder,
    protect,
    replacing,
    warn,
    whole,
)
from mcubes_gpu.gl import Device
from mcubes_gpu.live.filtered import FilteredSurface
from mcubes_gpu.meshing.choices import choices
from mcubes_gpu.meshing.emptiness import why_empty
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.options import MAX_FRAMES
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.sources.parsing import parse_input

_FILES = ("summary.json", "frames.csv", "frame-times.png")


@dataclass(frozen=True)
class CaptureOptions:
    output: Path
    source: str
    modes: Sequence[str]
    frames: int
    size: tuple[int, int]

    def __post_init__(self) -> None:
        whole("frames", self.frames, MAX_FRAMES, 1)


def run_capture(
    device: Device, grids: Sequence[Options], options: CaptureOptions
) -> tuple[Summary, list[Run], list[str]]:
    """Time the modes and write the files. Bad input is refused before the first frame.

    Return the summary, the runs, and what was chosen for the user.
    """
    folder = options.output
    with contextlib.ExitStack() as stack:
        target = stack.enter_context(RenderTarget(device, options.size))
        surfaces: dict[tuple[int, int, int], FilteredSurface] = {}
        parsed = parse_input(options.source, grids[0].source)
        for request in (Request.of(parsed, grid) for grid in grids):
            warn_of_request(request)
            if (shape := request.source.grid.shape) not in surfaces:
                surfaces[shape] = stack.enter_context(FilteredSurface.open(device, request))
        make_folder(folder)
        pictures = [_picture_name(mode, shape) for mode in options.modes for shape in surfaces]
        for name in (*_FILES, *pictures):
            protect(parsed.inputs, folder / name)
            check_destination(folder / name)

        runs = []
        for surface in surfaces.values():
            timed = time_modes(surface, target, options.modes, options.frames)
            runs += timed
            if not any(frame.triangles for run in timed for frame in run.frames):
                reason = why_empty(surface.request, surface.settings, lambda: device)
                warn(f"{reason} The frames are blank.")
    summary = summarise(device.capabilities, options.size, runs)
    _write(folder, summary, runs)
    first = next(iter(surfaces.values()))
    return summary, runs, choices(first.request, [runs[0].settings])


def _write(folder: Path, summary: Summary, runs: Sequence[Run]) -> None:
    # No file replaces an earlier capture's until all of them are whole.
    with contextlib.ExitStack() as stack:
        files = (stack.enter_context(replacing(folder / name)) for name in _FILES)
        summary_file, csv_file, chart_file = files
        summary_file.write(json.dumps(summary, indent=2).encode() + b"\n")
        csv_file.write(_frames_csv(runs).encode(errors="replace"))
        save_chart(chart_file, summary, runs)
        for run in runs:
            assert run.image is not None
            name = _picture_name(run.mode, run.shape)
            run.image.save(stack.enter_context(replacing(folder / name)), "PNG")


def _picture_name(mode: str, shape: Sequence[int]) -> str:
    return f"{mode}-{dimensions(shape)}.png"


def _frames_csv(runs: Sequence[Run]) -> str:
    text = io.StringIO()
    rows = csv.writer(text)
    timings = [f"{name}_ms" for name in (*STAGES, "frame", *DRAW_PARTS, "host")]
    rows.writerow(["source", "mode", "shape", "frame", "time", "triangles", *timings])
    for run in runs:
        # A spreadsheet would take "-x + y" for a formula of its own.
        source = f"'{run.source}" if run.source.startswith(tuple("=+-@\t\r")) else run.source
        for number, frame in enumerate(run.frames):
            taken = (*frame.stage_ms, frame.total_ms, *frame.draw_ms, frame.host_ms)
            times = [f"{ms:.4f}" for ms in taken]
            moment = [number, f"{frame.time:.6f}", frame.triangles]
            rows.writerow([source, run.mode, dimensions(run.shape), *moment, *times])
    return text.getvalue()
