"""Open a source in a window."""

import argparse
import sys
from pathlib import Path

from mcubes_gpu.cli import arguments, capture, looks
from mcubes_gpu.core.files import unused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_source(parser, nargs="?", default=arguments.DEFAULT_SOURCE)
    parser.add_argument("--paused", action="store_true", help="start with time standing still")
    looks.add_look(parser, box=True)
    arguments.add_surface(parser)


def run(args: argparse.Namespace) -> None:
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import ViewerOptions
    from mcubes_gpu.viewer.window import NoDisplayError

    start = ViewerOptions(looks.mode(args), args.camera, looks.look(args), args.size, args.paused)
    try:
        show(args.source, arguments.surface_options(args), start)
    except NoDisplayError:
        if not args.bare:
            raise
        print("There is no display for a window, so here is a short capture.", file=sys.stderr)
        parser = arguments.Parser()
        capture.add_arguments(parser)
        short = ["--frames", "10", "--resolution", "96", "-o", str(unused(Path("capture")))]
        capture.run(parser.parse_args(short))
