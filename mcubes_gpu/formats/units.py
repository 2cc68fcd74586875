"""Units of length, under the names that `Volume.unit` and `Mesh.unit` use."""

from mcubes_gpu.core import InputError

METRES = {
    "km": 1e3,
    "m": 1.0,
    "in": 0.0254,
    "cm": 1e-2,
    "mm": 1e-3,
    "um": 1e-6,
    "nm": 1e-9,
    "angstrom": 1e-10,
    "bohr": 5.29177210544e-11,
}
_SPELLINGS = {
    "km": "kilometer kilometre",
    "m": "meter metre",
    "in": "inch inches",
    "cm": "centimeter centimetre",
    "mm": "millimeter millimetre",
    "um": r"μm \u00b5m micron micrometer micrometre",
    "nm": "nanometer nanometre",
    "angstrom": r"å \u00c5 ångström",
}
_NAMES = {word: name for name, words in _SPELLINGS.items() for word in words.split()}


def unit_named(text: object) -> str | None:
    """Return a unit's standard name, or None for no unit. An unknown one keeps its spelling."""
    word = str(text or "").strip().casefold()
    if word in ("", "unknown", "none", "pixel", "pixels", "px", "voxel", "voxels"):
        return None
    known = _NAMES.get(word.removesuffix("s"), _NAMES.get(word))
    return word if word in METRES else known or str(text)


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


def in_first_unit(names: list[str | None]) -> list[float]:
    """Return the factors that convert each unit to the first, or ones if any is unknown."""
    metres = [METRES[name] for name in names if name in METRES]
    return [length / metres[0] for length in metres] if len(metres) == len(names) else [1.0] * 3
