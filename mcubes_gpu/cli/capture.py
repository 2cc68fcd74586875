"""Time the modes side by side, with no display."""

import argparse
from pathlib import Path

from mcubes_gpu.cli import arguments
from mcubes_gpu.marching_cubes import INDEXED_MODE, MODE_NAMES

_COMPARED = ("histopyramid", "geometry-shader")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_source(parser, nargs="?", default=arguments.DEFAULT_SOURCE)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write")
    add(
        "--mode",
        choices=MODE_NAMES,
        action="append",
        help=f"may be repeated (default: {' and '.join(_COMPARED)})",
    )
    add("--frames", type=arguments.positive, default=60, metavar="N", help="a run (default: 60)")
    add("--size", type=arguments.size, default="1280x720", metavar="WxH", help="default: 1280x720")
    add("--baseline", type=Path, metavar="SUMMARY", help="an earlier summary.json to compare with")
    arguments.add_gpu(parser)
    arguments.add_surface(parser, many_resolutions=True)


def run(args: argparse.Namespace) -> None:
    from mcubes_gpu.capture.folder import Plan, capture
    from mcubes_gpu.capture.summary import read_summary, table
    from mcubes_gpu.capture.timing import check_agreement
    from mcubes_gpu.gl.device import headless

    baseline = read_summary(args.baseline) if args.baseline else None
    grids = [arguments.surface_options(args, resolution=n) for n in args.resolution or [None]]
    modes = list(dict.fromkeys(args.mode or ([INDEXED_MODE] if args.smooth else _COMPARED)))
    plan = Plan(args.source, grids, modes, args.frames, args.size)
    with headless(args.gpu) as device:
        summary, runs = capture(device, plan, args.output)
    print(table(summary, baseline))
    print(f"The summary, every frame's times, a chart and pictures are in {args.output}")
    check_agreement(runs)
