"""Units of length, under the names that `Volume.unit` and `Mesh.unit` use."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Array, InputError, finite, some_of
from mcubes_gpu.geometry.upright import is_anatomical

_PREFIXES = {
    "M": ("mega", 1e6),
    "k": ("kilo", 1e3),
    "h": ("hecto", 1e2),
    "": ("", 1.0),
    "d": ("deci", 1e-1),
    "c": ("centi", 1e-2),
    "m": ("milli", 1e-3),
    "u": ("micro", 1e-6),
    "n": ("nano", 1e-9),
    "p": ("pico", 1e-12),
    "f": ("femto", 1e-15),
}
METRES = {
    **{f"{letter}m": length for letter, (_, length) in _PREFIXES.items()},
    "mi": 1609.344,
    "yd": 0.9144,
    "ft": 0.3048,
    "in": 0.0254,
    "thou": 2.54e-5,
    "angstrom": 1e-10,
    "bohr": 5.29177210544e-11,
}
_SPELLINGS = {
    **{f"{letter}m": f"{word}meter {word}metre" for letter, (word, _) in _PREFIXES.items()},
    "um": "μm micron micrometer micrometre",  # case folding makes the micro sign a Greek mu
    "mi": "mile",
    "yd": "yard",
    "ft": "foot feet",
    "in": "inch inches",
    "angstrom": "å angstrom ångström",
}
_NAMES = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_NO_UNIT = ("", "1", "unknown", "none", "pixel", "pixels", "px", "voxel", "voxels")
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([^\W\d]+)")


@dataclass(frozen=True)
class Length:
    """A length in one of the known units."""

    size: float
    unit: str

    def __str__(self) -> str:
        return f"{self.size:.12g}{self.unit}"

    def __float__(self) -> float:
        return self.size

    def __bool__(self) -> bool:
        return self.size != 0


def length_of(name: str, given: object) -> float | Length:
    """Check a number, or text such as "2mm"."""
    if not isinstance(given, str):
        return given if isinstance(given, Length) else finite(name, given)
    if not (found := _LENGTH.fullmatch(given.strip().replace("−", "-"))):
        raise InputError(f"{name} must be a finite number, or a length such as 2mm, not {given!r}.")
    return Length(finite(name, float(found[1])), known_unit(found[2]))


def in_unit(given: float | str | Length, unit: str | None, space: str | None) -> float:
    """Convert a length to a source's unit. An anatomical frame with none is in millimetres."""
    if not isinstance(length := length_of("A length", given), Length):
        return length
    if (own := unit_named(unit) or ("mm" if is_anatomical(space) else None)) not in METRES:
        raise InputError(
            f"{length} cannot be measured on a source whose unit is {own or 'not stated'}. "
            f"State its unit with --unit, or in Python with unit=."
        )
    return length.size * (METRES[length.unit] / METRES[own])


def frame_signs(space: str | None, other: str | None, what: str) -> Array:
    """Return the signs that take a surface's coordinates to the frame of `what`."""
    spaces = [str(one or "").upper() for one in (space, other)]
    is_turned = set(spaces) == {"RAS", "LPS"}
    if all(spaces) and spaces[0] != spaces[1] and not is_turned:
        raise InputError(
            f"The surface's frame is {space} and that of {what} is {other}. Only RAS and LPS are "
            f"converted."
        )
    return np.array([-1, -1, 1] if is_turned else [1, 1, 1], np.int8)


def unit_named(text: object) -> str | None:
    """Return a unit's standard name, or None for no unit. An unknown one keeps its spelling."""
    # Java's programs, such as ImageJ, escape what is not ASCII.
    spelt = re.sub(r"\\u([0-9A-Fa-f]{4})", lambda code: chr(int(code[1], 16)), str(text or ""))
    if spelt in METRES:  # only letter case tells Mm from mm
        return spelt
    if (word := spelt.strip().casefold()) in _NO_UNIT:
        return None
    known = _NAMES.get(word.removesuffix("s"), _NAMES.get(word))
    return word if word in METRES else known or spelt


def known_unit(text: object) -> str:
    if (name := unit_named(text)) is None or name not in METRES:
        raise InputError(f"The unit must be one of {', '.join(METRES)}, not {text!r}.")
    return name


def stated_unit(own: str | None, given: str | None) -> str | None:
    if given is None:
        return own
    if unit_named(own) in METRES and unit_named(own) != known_unit(given):
        raise InputError(
            f"The source says that it is in {own}, not {given}. A unit converts nothing: it is for "
            f"a source that has none, so leave it out."
        )
    return known_unit(given)


def in_one_unit(
    given: Sequence[object], warn: Callable[[str], None]
) -> tuple[str | None, list[float]]:
    """Return the first of x's, y's and z's units, and the factors that convert each axis to it.

    Units that differ and are not all lengths are left unconverted, with a warning.
    """
    names = list(map(unit_named, given))
    if len(metres := [METRES[name] for name in names if name in METRES]) == len(names):
        return names[0], [length / metres[0] for length in metres]
    if len({*names}) == 1:
        return names[0], [1.0] * len(names)
    warn(
        f"The units of x, y and z are {some_of(name or 'none' for name in names)}, which cannot be "
        f"converted to one. The numbers are used as they are, so the shape may be out of "
        f"proportion. Convert the coordinates, or for even steps give --spacing."
    )
    return names[0] if names[0] in METRES else None, [1.0] * len(names)
