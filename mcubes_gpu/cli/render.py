"""Draw a picture or a movie, with no display."""

import argparse
import math
from pathlib import Path

from mcubes_gpu.cli import arguments, looks
from mcubes_gpu.core.errors import finite
from mcubes_gpu.rendering.camera import Camera


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_source(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=".png .gif .mp4")
    add("--transparent", action="store_true", help="leave a PNG's background clear")
    arguments.add_gpu(parser)
    looks.add_look(parser, box=False)
    add = parser.add_argument_group("movies").add_argument
    add(
        "--animate",
        choices=("turntable", "time", "both"),
        default="turntable",
        help="default: turntable",
    )
    add("--frames", type=arguments.positive, metavar="N", help="default: 100")
    add("--fps", type=arguments.positive, default=25, metavar="N", help="default: 25")
    add("--duration", type=float, default=math.tau, help="of the source's time (default: 2 pi)")
    arguments.add_surface(parser)


def run(args: argparse.Namespace) -> None:
    from mcubes_gpu.formats.pictures import check_destination
    from mcubes_gpu.gl.device import headless
    from mcubes_gpu.meshing.surface import Surface
    from mcubes_gpu.rendering.animation import RenderOptions, render
    from mcubes_gpu.sources.resolve import open_source
    from mcubes_gpu.sources.subsampling import drawable

    check_destination(args.output)
    options = arguments.surface_options(args)
    source = open_source(args.source, options)
    shot = RenderOptions(
        looks.mode(args),
        args.camera or Camera.facing(source.space),
        looks.look(args),
        args.size,
        args.transparent,
        args.frames,
        args.fps,
        args.animate,
        finite("duration", args.duration),
    )
    with headless(args.gpu) as device:
        source = drawable(source, options, device.capabilities)
        with Surface(device, source, options) as surface:
            print(render(surface, shot, args.output))
