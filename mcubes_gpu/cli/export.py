"""Write a source's surface as a mesh file."""

import argparse
import logging
from pathlib import Path

from mcubes_gpu.cli import arguments
from mcubes_gpu.formats.meshes import WRITERS, check_destination


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_source(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=" ".join(WRITERS))
    add("--largest", action="store_true", help="keep only the connected piece of largest area")
    add("--points", action="store_true", help="write only the vertices and normals, as a .ply")
    add(
        "--all-labels",
        action="store_true",
        help="write each value but 0 as a closed object of its own, in a .glb or .3mf",
    )
    add("--brick", type=arguments.whole, metavar="N", help="work in pieces of N samples a side")
    add("--scheduler", metavar="ADDRESS", help="mesh the bricks on this Dask cluster")
    arguments.add_gpu(parser)
    arguments.add_surface(parser)


def run(args: argparse.Namespace) -> None:
    from mcubes_gpu.gl.shared import shared_device
    from mcubes_gpu.meshing.export import ExportOptions, export, export_labels
    from mcubes_gpu.sources.resolve import find_source, source_from

    order = ExportOptions(args.output, args.largest, args.points, args.scheduler)
    check_destination(args.output)
    options = arguments.surface_options(args)
    found = find_source(args.source, options)
    if args.scheduler is not None:  # Dask logs pages about what we report in a line
        logging.disable()
    if args.gpu is not None:
        shared_device(args.gpu)
    if args.all_labels:
        print(export_labels(found, options, order))
    else:
        print(export(source_from(found, options), options, order))
