"""Reading the values of flags."""

import argparse
import functools
import os
import re
from collections.abc import Callable

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.fields.parameters import Value
from mcubes_gpu.formats.units import Length, length_of
from mcubes_gpu.geometry import Bounds, Resolution
from mcubes_gpu.meshing.levels import Level, Sigmas, level_of
from mcubes_gpu.rendering.camera import Camera

_TRUTHS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def number(text: str) -> float:
    """Read a number. A whole one stays an integer, which 64-bit volumes need."""
    return int(text) if re.fullmatch(r"[-+]?\d+", text) else float(text)


def level(text: str) -> float | Sigmas:
    try:
        return number(text.replace("−", "-"))
    except ValueError:
        return level_of(text)


def length(text: str) -> float | Length:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return length_of("it", text)


def lengths(text: str) -> list[float | Length]:
    return [length(one) for one in _fields(text, (1, 3), "one length or three")]


def surface(text: str) -> Level:
    found = re.fullmatch(r"([^:]+)(?::((?:\s*(?:tab|xkcd):)?[^:]*)(?::([^:]*))?)?", text)
    if not found:
        raise InputError(f"expected LEVEL[:COLOR[:OPACITY]], not {text!r}")
    value, name, opacity = (part.strip() for part in found.groups(""))
    if re.fullmatch(r"0?\.\d+", name) and not opacity:
        warn(f"The colour {name} is a grey. For an opacity, write --surface {value}::{name}.")
    try:
        share = float(opacity[:-1]) / 100 if opacity.endswith("%") else float(opacity or 1)
    except ValueError:
        raise InputError(f"an opacity is from 0 to 1, not {opacity!r}") from None
    return Level.of((level(value), name or None, share))


def limits(text: str) -> list[float]:
    return [float(end) for end in _fields(text, (2,), "LOW HIGH")]


def whole(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise InputError(f"expected a whole number, not {text!r}")
    return int(text)


def positive(text: str) -> int:
    if whole(text) == 0:
        raise InputError("must be at least 1")
    return int(text)


def size(text: str) -> tuple[int, int]:
    width, height = map(positive, _fields(text, (2,), "WIDTHxHEIGHT, such as 1280x720"))
    return width, height


def resolution(text: str) -> Resolution:
    counts = tuple(map(whole, _fields(text, (1, 3), "N or NxNxN")))
    return counts[0] if len(counts) == 1 else counts


def shape(text: str) -> tuple[int, ...]:
    return tuple(map(positive, _fields(text, (3,), "NxNxN")))


def spacing(text: str) -> list[float]:
    return [float(step) for step in _fields(text, (1, 3), "one number or three")]


def bounds(text: str) -> Bounds:
    ends = [float(end) for end in _fields(text, (2, 6), "LOW HIGH, or two corners' six numbers")]
    return ends if len(ends) == 2 else (ends[:3], ends[3:])


def labels(text: str) -> list[int]:
    if not all(re.fullmatch(r"[-+]?\d+", field) for field in split(text)):
        raise InputError(f"expected whole numbers such as 1,4,9, not {text!r}")
    return list(map(int, split(text)))


def parameter(text: str) -> tuple[str, Value | str]:
    """Read a name and its value. Text that is no number or vector names a source."""
    name, _, value = (part.strip() for part in text.partition("="))
    if value.lower() in _TRUTHS:
        return name, _TRUTHS[value.lower()]
    try:
        listed = re.sub(r"^(?:vec[23])?[(\[](.*)[)\]]$", r"\1", value).strip()
        numbers = tuple(map(float, re.split(r"\s*,\s*|\s+", listed.replace("−", "-"))))
    except ValueError:
        if re.search(r"[^-+\d\s.,()\[\]]", value) or os.path.exists(value):
            return name, value
        forms = "NAME=NUMBER, NAME=X,Y,Z, NAME=true or NAME=FILE"
        raise InputError(f"expected {forms}, not {text!r}") from None
    return name, numbers if numbers[1:] else numbers[0]


def split(text: str) -> list[str]:
    return re.split(r"[\s,xX×]+", text.strip(" ,"))


def camera(text: str) -> Camera:
    return Camera.of(",".join(split(text)))


def for_argparse(read: Callable[[str], object]) -> Callable[[str], object]:
    """Wrap a reader so that argparse shows its InputError's message, and not one of its own."""

    @functools.wraps(read)
    def wrapped(text: str) -> object:
        try:
            return read(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None

    return wrapped


def _fields(text: str, counts: tuple[int, ...], expected: str) -> list[str]:
    fields = split(text)
    if len(fields) not in counts:
        raise InputError(f"expected {expected}, not {text!r}")
    return fields
