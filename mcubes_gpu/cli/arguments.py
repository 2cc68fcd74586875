"""The arguments that several commands share, and their types."""

import argparse
import dataclasses
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from mcubes_gpu.core.resources import built_in_scenes
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.sources.options import SIDES, Bounds, Options, Resolution

DEFAULT_SOURCE = "cayley"

_MOST_NUMBERS = {
    "--bounds": 6,
    "--resolution": 3,
    "--size": 2,
    "--spacing": 3,
    "--shape": 3,
    "--camera": 6,
}
_NUMBERS = re.compile(r"[-+]?\.?\d[-+\d.,eE]*")


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        # "-1e-3", "-1,1" and "-x^2+y" are values, not flags.
        self._negative_number_matcher = re.compile(r"-[^-oh]")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def join_numbers(words: Sequence[str]) -> list[str]:
    """Turn `--bounds -1 1` into `--bounds -1,1`: a list of arguments would swallow the source."""
    joined: list[str] = []
    for word in words:
        room = _MOST_NUMBERS.get(joined[-2], 0) if len(joined) > 1 else 0
        if room and len(_split(joined[-1])) < room and _NUMBERS.fullmatch(word):
            joined[-1] += f",{word}"
        else:
            joined.append(word)
    return joined


def add_source(parser: argparse.ArgumentParser, **settings: Any) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help=f"a volume's file or folder, a particle file, a .glsl scene, "
        f"a formula such as 'x^2 + y^2 = z', or one of: {', '.join(built_in_scenes())}",
        **settings,
    )


def add_surface(parser: argparse.ArgumentParser, many_resolutions: bool = False) -> None:
    """The options of `extract`."""
    add = parser.add_argument_group("the surface").add_argument
    add("--level", type=number, help="default: 0, or one chosen from a volume's values")
    add(
        "--resolution",
        type=resolution,
        action="append" if many_resolutions else "store",
        metavar="N",
        help="samples along the longest side, or NxNxN (default: 128)"
        + "; may be repeated" * many_resolutions,
    )
    add("--bounds", type=bounds, metavar="LOW HIGH", help="two numbers, or two corners' six")
    add("--time", type=float, default=0.0, help="a scene's time, a formula's t (default: 0)")
    add(
        "--param",
        type=parameter,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a scene's or a formula's parameter; may be repeated",
    )
    add("--inside", choices=SIDES, help="default: below the level, or for a volume above it")
    add("--closed", action="store_true", help="cap the surface where it meets the border")
    add("--label", type=number, metavar="N", help="mesh the samples that equal N")
    add("--blur", type=float, default=0.0, metavar="SIGMA", help="of the volume, in samples")
    add("--smooth", type=whole, default=0, metavar="N", help="Taubin iterations on the mesh")
    add("--radius", type=float, metavar="R", help="of particles (default: the file's, or a guess)")
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """The options of `Volume.load`."""
    add = parser.add_argument_group("volume files").add_argument
    add("--timepoint", type=whole, metavar="N", help="which volume of a 4D file, from 0")
    add("--series", metavar="NAME", help="which DICOM series, array or channel")
    add("--spacing", type=spacing, metavar="X Y Z", help="in place of the file's")
    add("--shape", type=shape, metavar="NxNxN", help="of a raw file, x first")
    add("--dtype", metavar="TYPE", help="of a raw file, such as uint16, or '>u2' for big-endian")
    add("--axes", metavar="ORDER", help="of a bare array, such as zyx (default: xyz)")


def add_gpu(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gpu", type=whole, metavar="N", help="the GPU to use, numbered from 0 (Linux only)"
    )


def surface_options(args: argparse.Namespace, **replacements: Any) -> Options:
    given = {**vars(args), "params": dict(args.param), "reading": reading(args), **replacements}
    return Options(
        **{f.name: given[f.name] for f in dataclasses.fields(Options) if f.name in given}
    )


def reading(args: argparse.Namespace) -> ReadOptions | None:
    given = {field.name: getattr(args, field.name) for field in dataclasses.fields(ReadOptions)}
    given = {name: value for name, value in given.items() if value is not None}
    return ReadOptions(**given) if given else None


def number(text: str) -> float:
    """Whole numbers stay integers, which 64-bit volumes need."""
    return int(text) if re.fullmatch(r"[-+]?\d+", text) else float(text)


def whole(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def positive(text: str) -> int:
    if whole(text) == 0:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def size(text: str) -> tuple[int, int]:
    width, height = map(positive, fields(text, (2,), "WIDTHxHEIGHT, such as 1280x720"))
    return width, height


def resolution(text: str) -> Resolution:
    counts = tuple(map(whole, fields(text, (1, 3), "N or NxNxN")))
    return counts[0] if len(counts) == 1 else counts


def shape(text: str) -> tuple[int, ...]:
    return tuple(map(positive, fields(text, (3,), "NxNxN")))


def spacing(text: str) -> list[float]:
    return [float(step) for step in fields(text, (1, 3), "one number or three")]


def bounds(text: str) -> Bounds:
    ends = [float(end) for end in fields(text, (2, 6), "LOW HIGH, or two corners' six numbers")]
    return ends if len(ends) == 2 else (ends[:3], ends[3:])


def parameter(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected NAME=NUMBER, not {text!r}") from None


def _split(text: str) -> list[str]:
    return re.split(r"[\s,xX×]+", text.strip(" ,"))


def fields(text: str, counts: tuple[int, ...], expected: str) -> list[str]:
    fields = _split(text)
    if len(fields) not in counts:
        raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}")
    return fields
