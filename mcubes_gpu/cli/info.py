"""The command that describes a source, or the renderer."""

from typing import TYPE_CHECKING

from mcubes_gpu.core import InputError, coordinates, printable, warn
from mcubes_gpu.flags import surface_options
from mcubes_gpu.formats.volumes.choices import UnchosenError
from mcubes_gpu.meshing.options import Arguments

if TYPE_CHECKING:
    from mcubes_gpu.gl import Device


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
        print(printable(f"{name + ':':15} {fact}"))


def _source_facts(flags: Arguments) -> dict[str, str]:
    from mcubes_gpu.sources.resolve import find_source, source_from

    options = surface_options(flags).source
    try:
        source = source_from(find_source(flags["source"], options), options)
    except UnchosenError as error:
        warn(f"This is the first of several volumes. For another, {error.advice}.")
        return _source_facts({**flags, **error.first})
    return {
        "source": source.name,
        "shape": str(source.grid),
        **source.facts(),
        "bounds": " to ".join(map(coordinates, source.grid.extent())),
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
