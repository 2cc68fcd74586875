"""The commands. Each imports what does the work only when it runs, so that --help stays quick."""

import logging
from typing import TYPE_CHECKING

from mcubes_gpu.core import InputError, coordinates
from mcubes_gpu.flags import surface_options, surface_style
from mcubes_gpu.flags.table import COMPARED_MODES
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.meshing.options import Arguments, pick
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import Overlays

if TYPE_CHECKING:
    from mcubes_gpu.gl import Device


def view(flags: Arguments) -> None:
    """Open a source in a window."""
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import ViewerOptions

    options = surface_options(flags)
    style, overlays = surface_style(flags, options), pick(Overlays, flags)
    show(flags["source"], options, pick(ViewerOptions, flags, style=style, overlays=overlays))


def capture(flags: Arguments) -> None:
    """Time the modes side by side, with no display."""
    from mcubes_gpu.capture.folder import CaptureOptions, run_capture
    from mcubes_gpu.capture.summary import read_summary, table
    from mcubes_gpu.capture.timing import check_agreement
    from mcubes_gpu.gl import headless

    baseline = read_summary(flags["baseline"]) if flags["baseline"] else None
    grids = [surface_options({**flags, "resolution": n}) for n in flags["resolution"] or [None]]
    modes = flags["mode"] or ([INDEXED_MODE] if grids[0].filters else COMPARED_MODES)
    flags = {**flags, "mode": list(dict.fromkeys(modes))}
    with headless(flags["gpu"]) as device:
        summary, runs = run_capture(device, grids, pick(CaptureOptions, flags))
    print(table(summary, baseline))
    print(f"The summary, every frame's times, a chart and pictures are in {flags['output']}")
    check_agreement(runs)


def render(flags: Arguments) -> None:
    """Draw a picture or a movie, with no display."""
    from mcubes_gpu.gl import headless
    from mcubes_gpu.meshing.extraction import open_source
    from mcubes_gpu.meshing.surface import Surface
    from mcubes_gpu.rendering.animation import RenderOptions, write_picture
    from mcubes_gpu.rendering.renderer import Picture, check_style
    from mcubes_gpu.sources.subsampling import drawable

    file, options = pick(RenderOptions, flags), surface_options(flags)
    source, style = open_source(flags["source"], options), surface_style(flags, options)
    check_style(style, source)
    camera = flags["camera"] or Camera.facing(source.space)
    with headless(flags["gpu"]) as device:
        source = drawable(source, device.capabilities)
        with Surface.open(device, source, options, evaluate=False) as surface:
            print(write_picture(Picture([(surface, style)], camera, pick(Overlays, flags)), file))


def export(flags: Arguments) -> None:
    """Write a source's surface as a mesh file."""
    from mcubes_gpu.gl import shared_device
    from mcubes_gpu.meshing.export import ExportOptions, export_labels, export_source
    from mcubes_gpu.sources.resolve import find_source, source_from

    file, options = pick(ExportOptions, flags), surface_options(flags)
    found = find_source(flags["source"], options.source)
    if options.execution.scheduler is not None:  # Dask logs pages about what we report in a line
        logging.disable()
    if flags["gpu"] is not None:
        shared_device(flags["gpu"])
    if flags["all_labels"]:
        print(export_labels(found, options, file))
    else:
        print(export_source(source_from(found, options.source, options.live.level), options, file))


def info(flags: Arguments) -> None:
    """Describe the renderer and its limits, or a source."""
    if flags["source"] is not None:
        if flags["check"]:
            raise InputError("--check tests the driver, on data of its own. Leave out the source.")
        _print_facts(_source_facts(flags))
        return
    from mcubes_gpu.gl import headless

    with headless(flags["gpu"]) as device:
        _print_facts(_renderer_facts(device))
        if flags["check"]:
            from mcubes_gpu.checking.report import check_device, software_versions

            _print_facts(software_versions())
            print()
            check_device(device)


def _print_facts(facts: dict[str, str]) -> None:
    for name, fact in facts.items():
        print(f"{name + ':':16}{fact}")


def _source_facts(flags: Arguments) -> dict[str, str]:
    from mcubes_gpu.meshing.extraction import open_source

    source = open_source(flags["source"], surface_options(flags))
    corners = source.grid.corners()
    return {
        "source": source.name,
        "shape": str(source.grid),
        **source.facts(),
        "bounds": f"{coordinates(corners.min(axis=0))} to {coordinates(corners.max(axis=0))}",
        "default level": f"{source.default_level():.9g}",
        "inside": source.default_inside(),
    }


def _renderer_facts(device: "Device") -> dict[str, str]:
    from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES

    found = device.capabilities
    software = "a software renderer: everything works, but on the CPU"
    return {
        "renderer": found.renderer,
        "kind": software if found.software else "a hardware GPU",
        "OpenGL": found.version,
        "passes": device.passes_run_as,
        "3D textures": f"{found.texture_3d_side} a side",
        "pictures": f"{found.texture_side} a side",
        "triangles": f"{MAX_SURFACE_TRIANGLES:,} in a drawn surface",
    }
