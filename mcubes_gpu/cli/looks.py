"""The arguments that `view` and `render` share: the mode, the camera and the look."""

import argparse
import math
import re

from mcubes_gpu.cli import arguments
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE, MODE_NAMES
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import SHADINGS, Clip, Style


def add_look(parser: argparse.ArgumentParser, box: bool) -> None:
    add = parser.add_argument_group("the picture").add_argument
    add(
        "--mode",
        choices=MODE_NAMES,
        help=f"default: {DEFAULT_MODE}, or {INDEXED_MODE} with --smooth",
    )
    add("--size", type=arguments.size, default="1280x720", metavar="WxH", help="default: 1280x720")
    add(
        "--camera",
        type=_camera,
        metavar="AZIMUTH,ELEVATION[,ZOOM[,X,Y,Z]]",
        help="in degrees; X,Y,Z moves the target, in radii of the grid (default: -60,25,1)",
    )
    add("--shading", choices=SHADINGS, default="smooth", help="default: smooth")
    add(
        "--clip",
        type=_clip,
        metavar="AXIS:PART",
        help="z:0.4 shows the lowest 40%% along z, and -z:0.4 the rest",
    )
    add("--box", action=argparse.BooleanOptionalAction, default=box, help="the box and the axes")
    add("--spheres", action="store_true", help="draw particles one by one, not their surface")


def look(args: argparse.Namespace) -> Style:
    return Style(args.shading, args.box, args.clip, args.spheres)


def mode(args: argparse.Namespace) -> str:
    chosen: str = args.mode or (INDEXED_MODE if args.smooth else DEFAULT_MODE)
    return chosen


def _camera(text: str) -> Camera:
    expected = "AZIMUTH,ELEVATION, then perhaps a ZOOM of 0.05 to 500, then perhaps X,Y,Z"
    given = [float(field) for field in arguments.fields(text, (2, 3, 6), expected)]
    azimuth, elevation, zoom, x, y, z = given + [0, 0, 1, 0, 0, 0][len(given) :]
    if not (all(map(math.isfinite, given)) and 0.05 <= zoom <= 500):
        raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}")
    return Camera(azimuth, elevation, zoom, (x, y, z))


def _clip(text: str) -> Clip:
    found = re.fullmatch(r"(-?)([xyz])(?::(\d*\.?\d+(?:e-\d+)?))?", text.strip().lower())
    if not found or float(found[3] or 0) > 1:
        raise argparse.ArgumentTypeError(f"expected an axis and 0 to 1, as in z:0.5, not {text!r}")
    return Clip("xyz".index(found[2]), float(found[3] or 0.5), bool(found[1]))
