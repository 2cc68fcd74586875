"""The command that describes a source, or the renderer."""

from argparse import Namespace
from dataclasses import replace
from typing import Any, cast

import numpy as np

from mcubes_gpu.advice import say_ignored
from mcubes_gpu.core import Floats, InputError, coordinates, printable, warn
from mcubes_gpu.flags.reading import read_options
from mcubes_gpu.flags.table import FLAGS
from mcubes_gpu.formats.volumes.choices import UnchosenError
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.gl import Device, headless
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES
from mcubes_gpu.sources.kinds import make_source
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import parse_input


def info(flags: Namespace) -> None:
    """Describe the renderer and its limits, or a source."""
    if flags.source is not None:
        if flags.check:
            raise InputError("--check tests the driver, on data of its own. Leave out the source.")
        _print_facts(_source_facts(flags.source, read_options(flags, None).source))
        say_ignored(flags.given, ["gpu"], "to describe a GPU, leave out the source")
        return
    with headless(flags.gpu) as device:
        _print_facts(_renderer_facts(device))
        reading = ["crop", "radius", *(flag.dest for flag in FLAGS["volume files"])]
        say_ignored(flags.given, reading, "give the file to describe")
        if flags.check:
            from mcubes_gpu.checking.report import check_device, software_versions

            _print_facts(software_versions())
            print()
            check_device(device)


def _print_facts(facts: dict[str, str]) -> None:
    for name, fact in facts.items():
        print(printable(f"{name + ':':15} {fact}"))


def _source_facts(given: str, options: SourceOptions) -> dict[str, str]:
    try:
        source = make_source(parse_input(given, options), options)
    except UnchosenError as error:
        warn(f"This is the first of several volumes. For another, {error.advice}.")
        reading = replace(options.reading or ReadOptions(), **cast(Any, error.first))
        return _source_facts(given, replace(options, reading=reading))
    level = source.default_level()
    return {
        "source": source.name,
        "shape": str(source.grid),
        **source.facts(),
        "bounds": _bounds(*source.grid.extent()),
        "default level": f"{level:.9g}",
        "inside": source.default_sides([level])[0],
    }


def _bounds(low: Floats, high: Floats) -> str:
    """Give the corners with enough digits to crop by, even at map coordinates."""
    digits = 6 + int(np.log10((np.maximum(-low, high) / (high - low)).max().clip(1, 1e9)))
    return f"{coordinates(low, digits)} to {coordinates(high, digits)}"


def _renderer_facts(device: Device) -> dict[str, str]:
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
