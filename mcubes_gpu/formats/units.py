"""Units of length, under the names that `Volume.unit` and `Mesh.unit` use."""

import re
from collections.abc import Callable, Sequence

from mcubes_gpu.core import InputError, some_of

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
