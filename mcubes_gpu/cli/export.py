"""Write a source's surface as a mesh file."""

import argparse
from pathlib import Path

from mcubes_gpu.cli import arguments
from mcubes_gpu.exporting import export
from mcubes_gpu.formats.meshes import WRITERS, check_destination
from mcubes_gpu.gl.device import headless
from mcubes_gpu.sources.resolve import open_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_source(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=" ".join(WRITERS))
    add("--largest", action="store_true", help="keep only the connected piece of largest area")
    arguments.add_gpu(parser)
    arguments.add_surface(parser)


def run(args: argparse.Namespace) -> None:
    check_destination(args.output)
    options = arguments.surface_options(args)
    source = open_source(args.source, options)
    with headless(args.gpu) as device:
        print(export(device, source, options, args.output, args.largest))
