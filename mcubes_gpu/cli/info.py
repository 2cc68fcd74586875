"""Describe the renderer and its limits, or a source."""

import argparse

from mcubes_gpu.cli import arguments
from mcubes_gpu.core.errors import byte_size
from mcubes_gpu.sources.options import Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_source(parser, nargs="?")
    arguments.add_gpu(parser)
    arguments.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    from mcubes_gpu.sources.describe import describe
    from mcubes_gpu.sources.resolve import open_source

    if args.source is None:
        facts = _renderer(args.gpu)
    else:
        facts = describe(open_source(args.source, Options(reading=arguments.reading(args))))
    for name, fact in facts.items():
        print(f"{name + ':':16}{fact}")


def _renderer(gpu: int | None) -> dict[str, str]:
    from mcubes_gpu.gl.device import headless
    from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES

    with headless(gpu) as device:
        found = device.capabilities
    software = "a software renderer: everything works, but on the CPU"
    return {
        "renderer": found.renderer,
        "kind": software if found.software else "a hardware GPU",
        "OpenGL": found.version,
        "3D textures": f"{found.texture_3d_side} a side",
        "pictures": f"{found.texture_side} a side",
        "storage blocks": byte_size(found.storage_bytes),
        "triangles": f"{MAX_SURFACE_TRIANGLES:,} in a drawn surface",
    }
