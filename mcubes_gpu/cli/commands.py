"""The commands. Each imports what does the work only when it runs, so that --help stays quick.

`flags.given` names the flags that were typed.
"""

import contextlib
import logging
import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from mcubes_gpu.advice import check_picture, say_ignored, warn_of_ignored, warn_of_request
from mcubes_gpu.core import printable, protect
from mcubes_gpu.flags.reading import read_options, read_overlays, read_style
from mcubes_gpu.flags.table import COMPARED_MODES
from mcubes_gpu.formats.meshes import UPRIGHT
from mcubes_gpu.gl import headless, shared_device
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.meshing.options import choose_mode
from mcubes_gpu.meshing.request import Request


def view(flags: Namespace) -> None:
    """Open a source in a window."""
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import ViewerOptions

    options = read_options(flags, flags.resolution)
    style, overlays = read_style(flags, options), read_overlays(flags)
    given = [name for name in flags.given if name != "shared_walls"]  # the panel can still smooth
    warn_of_ignored(given, options, style)
    paused = flags.paused or flags.timepoint is not None  # so that the chosen timepoint stays
    lens = (flags.up, flags.orthographic)
    start = ViewerOptions(style, overlays, flags.camera, flags.size, paused, *lens)
    show(Request.read(flags.source, options), start, _say_chosen)


def capture(flags: Namespace) -> None:
    """Time the modes side by side, with no display."""
    from mcubes_gpu.capture.folder import CaptureOptions, run_capture
    from mcubes_gpu.capture.summary import read_summary, table
    from mcubes_gpu.capture.timing import check_agreement

    baseline = read_summary(flags.baseline) if flags.baseline else None
    grids = [read_options(flags, resolution) for resolution in flags.resolution or [None]]
    needs_indexed = grids[0].needs_indexed_mode
    asked = flags.mode or ([INDEXED_MODE] if needs_indexed else COMPARED_MODES)
    modes = [choose_mode(mode, needs_indexed) for mode in dict.fromkeys(asked)]
    options = CaptureOptions(flags.output, flags.source, modes, flags.frames, flags.size)
    with headless(flags.gpu) as device:
        summary, runs, chosen = run_capture(device, grids, options)
    print(table(summary, baseline))
    _say_chosen(chosen)
    print(f"The summary, every frame's times, a chart and pictures are in {flags.output}")
    check_agreement(runs)


def render(flags: Namespace) -> None:
    """Draw a picture or a movie, with no display."""
    from mcubes_gpu.rendering import animation
    from mcubes_gpu.rendering.options import RenderOptions

    movie = (flags.frames, flags.fps, flags.animate, flags.duration)
    lens = (flags.camera, flags.up, flags.orthographic)
    file = RenderOptions(
        flags.output, flags.size, flags.transparent, *movie, *lens, flags.timepoint
    )
    options = read_options(flags, flags.resolution)
    style, overlays = read_style(flags, options), read_overlays(flags)
    check_picture(request := Request.read(flags.source, options), style)
    for rendered in animation.render(shared_device(flags.gpu), request, style, overlays, file):
        print(printable(rendered.line), flush=True)
    warn_of_ignored(flags.given, options, style, file)


def export(flags: Namespace) -> None:
    """Write a source's surface as a mesh file or a web page, or its measures as a table."""
    from mcubes_gpu.export import files, job

    how = (flags.points, flags.scheduler, flags.up)
    file = files.ExportOptions(flags.output, *how, flags.table, flags.timepoint)
    options = read_options(flags, flags.resolution)
    for output in filter(None, (file.output, file.table)):  # before the source is read
        protect([Path(os.path.expanduser(flags.source))], output)
    warn_of_request(request := Request.read(flags.source, options))
    if flags.gpu is not None:
        shared_device(flags.gpu)
    with contextlib.ExitStack() as stack:
        if file.scheduler is not None:  # Dask logs pages about errors that we report in a line
            stack.callback(logging.disable, logging.root.manager.disable)
            logging.disable()
        for line in job.export(request, file):
            print(printable(line), flush=True)
    warn_of_ignored(flags.given, options)
    if file.suffix not in UPRIGHT:
        say_ignored(flags.given, ["up"], "only .glb, .3mf and .html files have a way up")
    if file.suffix != ".html" and options.filters.color_by:
        say_ignored(flags.given, ["bar_title"], "only pictures and .html files have a colour bar")
    if file.output is None:
        say_ignored(flags.given, ["color_by", "color_channel"], "a table has no colours")


def _say_chosen(chosen: Sequence[str]) -> None:
    if chosen:
        print(f"Chosen: {', '.join(chosen)}.", flush=True)
