"""Open a source in a window."""

import argparse
import sys
from pathlib import Path

from mcubes_gpu.cli import arguments, capture
from mcubes_gpu.files import unused
from mcubes_gpu.surface.modes import DEFAULT_MODE, MODES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_source(parser, nargs="?", default=arguments.DEFAULT_SOURCE)
    add = parser.add_argument
    add("--mode", choices=MODES, default=DEFAULT_MODE, help=f"default: {DEFAULT_MODE}")
    add("--size", type=arguments.size, default="1280x720", metavar="WxH", help="default: 1280x720")
    arguments.add_surface(parser)


def run(args: argparse.Namespace) -> None:
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.window import NoDisplayError

    try:
        show(args.source, arguments.surface_options(args), args.mode, args.size)
    except NoDisplayError:
        if not args.bare:
            raise
        print("There is no display for a window, so here is a short capture.", file=sys.stderr)
        parser = arguments.Parser()
        capture.add_arguments(parser)
        short = ["--frames", "10", "--resolution", "96", "-o", str(unused(Path("capture")))]
        capture.run(parser.parse_args(short))
