"""The commands. Each imports what does the work only when it runs, so that --help stays quick."""

import contextlib
import logging
import os
from pathlib import Path

from mcubes_gpu.core import protect, warn
from mcubes_gpu.flags import surface_options, surface_style
from mcubes_gpu.flags.table import COMPARED_MODES
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.meshing.options import Arguments, pick
from mcubes_gpu.rendering.style import Overlays


def view(flags: Arguments) -> None:
    """Open a source in a window."""
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import ViewerOptions

    options = surface_options(flags)
    step = options.indexed_only
    if step and flags["mode"] not in (None, INDEXED_MODE) and not flags["spheres"]:
        warn(f"--mode is ignored: {step} needs the {INDEXED_MODE} mode.")
    style, overlays = surface_style(flags, options), pick(Overlays, flags)
    paused = flags["paused"] or flags["timepoint"] is not None  # the one that was asked for stays
    start = pick(ViewerOptions, flags, style=style, overlays=overlays, paused=paused)
    show(flags["source"], options, start)


def capture(flags: Arguments) -> None:
    """Time the modes side by side, with no display."""
    from mcubes_gpu.capture.folder import CaptureOptions, run_capture
    from mcubes_gpu.capture.summary import read_summary, table
    from mcubes_gpu.capture.timing import check_agreement
    from mcubes_gpu.gl import headless

    baseline = read_summary(flags["baseline"]) if flags["baseline"] else None
    grids = [surface_options({**flags, "resolution": n}) for n in flags["resolution"] or [None]]
    modes = flags["mode"] or ([INDEXED_MODE] if grids[0].indexed_only else COMPARED_MODES)
    flags = {**flags, "mode": list(dict.fromkeys(modes))}
    with headless(flags["gpu"]) as device:
        summary, runs = run_capture(device, grids, pick(CaptureOptions, flags))
    print(table(summary, baseline))
    print(f"The summary, every frame's times, a chart and pictures are in {flags['output']}")
    check_agreement(runs)


def render(flags: Arguments) -> None:
    """Draw a picture or a movie, with no display."""
    from mcubes_gpu.gl import shared_device
    from mcubes_gpu.rendering import animation
    from mcubes_gpu.sources.resolve import find_source

    file, options = pick(animation.RenderOptions, flags), surface_options(flags)
    found, style = find_source(flags["source"], options.source), surface_style(flags, options)
    device, overlays = shared_device(flags["gpu"]), pick(Overlays, flags)
    print(animation.render(device, found, options, style, overlays, file).line)


def export(flags: Arguments) -> None:
    """Write a source's surface as a mesh file."""
    from mcubes_gpu.export.files import ExportOptions, export_labels, export_source
    from mcubes_gpu.gl import shared_device
    from mcubes_gpu.meshing.advice import warn_of_box
    from mcubes_gpu.meshing.extraction import source_of
    from mcubes_gpu.sources.resolve import find_source

    file, options = pick(ExportOptions, flags), surface_options(flags)
    protect([Path(os.path.expanduser(flags["source"]))], file.output)  # before it is read
    found = find_source(flags["source"], options.source)
    protect(found.inputs, file.output)
    if flags["gpu"] is not None:
        shared_device(flags["gpu"])
    if flags["all_labels"]:
        print(export_labels(found, options, file))
        return
    warn_of_box(source := source_of(found, options), options)
    with contextlib.ExitStack() as stack:
        if options.execution.scheduler is not None:  # Dask logs pages about what we say in a line
            stack.callback(logging.disable, logging.root.manager.disable)
            logging.disable()
        print(export_source(source, options, file))
