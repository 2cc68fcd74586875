"""Finding the position and size columns of a table, and their unit, from its header."""

import collections
import re
from collections.abc import Sequence
from typing import NamedTuple

from mcubes_gpu.core import some_of, warn
from mcubes_gpu.formats.units import METRES, unit_named

_BRACKETED = re.compile(r"(.+?)\s*[(\[{]([^)\]}]*)[)\]}]")
_WORD = re.compile(r"[A-ZÅ]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_NUMBERED = re.compile(r"^(points|centroid)[-:_]([012])$", re.IGNORECASE)
_POSITIONS = (
    "pos|position|points?|coord|coords|coordinates?|centroid|center|centre|loc|location|com|axis"
    "|of|mass|particle|px|pixels?|voxels?"
)
_JOINED = re.compile(rf"(?:({_POSITIONS}|c)([xyz])|([xyz])({_POSITIONS}|[cmu]))")
_QUALIFIERS = {"particle", "sphere", "equivalent", "equiv", "eq", "mean", "area"}
_SIZES = {"radius": 1.0, "radii": 1.0, "rad": 1.0, "diameter": 0.5, "diam": 0.5, "r": 1.0}
_LIKE_A_SIZE = re.compile(r"radi[iu]|diam|size|^d\b|^r_", re.IGNORECASE)
_PIXELS = ("px", "pix", "pixel", "pixels", "voxel", "voxels")


class Columns(NamedTuple):
    indices: Sequence[int]
    names: Sequence[str] = ()  # the headings, as written
    factors: Sequence[float] = (1.0,)  # multipliers to x's unit, and from diameter to radius
    unit: str | None = None
    warnings: Sequence[str] = ()  # messages to give if the radius is used

    def wanted(self, sized: bool) -> "Columns":
        if not sized:
            return Columns(self.indices[:3], self.names[:3], self.factors[:3], self.unit)
        for warning in self.warnings:
            warn(warning)
        return self

    def __str__(self) -> str:
        names = [f"'{name}'" for name in self.names] or [f"column {at + 1}" for at in self.indices]
        pairs = zip(("x", "y", "z", "radius"), names, strict=False)
        return ", ".join(f"{role} from {name}" for role, name in pairs)


class _Heading(NamedTuple):
    at: int
    words: tuple[str, ...]
    unit: str  # as written


def named_columns(names: Sequence[str], units: Sequence[str] = ()) -> Columns | None:
    """Match names such as "X", "centroid_x", "x (mm)" or "Points:0". `units` is a row of units."""
    headings = [_heading(at, name, "".join(units[at : at + 1])) for at, name in enumerate(names)]
    if "centroid-3" in names or not (chosen := _position(headings, names)):
        return None
    used = [names[one.at].strip() for one in chosen]
    factors = [_factor(one, chosen[0]) for one in chosen]
    if None in factors and chosen[0].unit:
        raise ValueError(f"its columns {', '.join(used)} are in units that cannot be matched")
    if None in factors:
        warn(f"Of the columns {', '.join(used)}, only some have a unit, so none is converted.")
    if used[0] == "centroid-0":
        warn("centroid-0 is taken for x, as an array's first axis is. In an image stack it is z.")
    unit = known if (known := unit_named(chosen[0].unit)) in METRES else None
    columns = Columns([one.at for one in chosen], used, [f or 1.0 for f in factors], unit)
    return _with_size(columns, chosen[0], headings, names)


def is_unit(field: str) -> bool:
    word = field.strip(" ()[]")
    return unit_named(word) in METRES or word.lower() in _PIXELS


def _heading(at: int, name: str, unit: str) -> _Heading:
    name = _NUMBERED.sub(lambda found: f"{found[1]} {'xyz'[int(found[2])]}", name.strip())
    if bracketed := _BRACKETED.fullmatch(name):
        name, unit = bracketed.groups()
    words = [word.lower() for word in _WORD.findall(name)]
    ends_in_unit = len(words) > 1 and unit_named(words[-1]) in METRES
    if ends_in_unit and not (words[-1] == "m" and name[-2].isalpha()):  # xM is a centre of mass
        unit = words.pop()
        words = words[:-1] if words[1:] and words[-1] == "in" else words
    parts = (_JOINED.fullmatch(word) for word in words)
    split = [[*filter(None, p.groups())] if p else [w] for w, p in zip(words, parts, strict=True)]
    return _Heading(at, tuple(word for some in split for word in some), unit.strip(" ()[]"))


def _position(headings: list[_Heading], names: Sequence[str]) -> list[_Heading]:
    """Find three headings that differ only in x, y and z, preferring the fewest words."""
    triples: dict[tuple[str, ...], dict[str, _Heading]] = collections.defaultdict(dict)
    repeated = set()
    for heading in headings:
        if len(axes := [word for word in heading.words if word in ("x", "y", "z")]) == 1:
            stem = tuple(word for word in heading.words if word != axes[0])
            if triples[stem].setdefault(axes[0], heading) is not heading:
                repeated.add(stem)
    stems = [stem for stem, triple in triples.items() if len(triple) == 3]
    places = [s for s in stems if all(re.fullmatch(f"{_POSITIONS}|[cmu]", word) for word in s)]
    if not places:
        return []
    stem = min(places, key=len)
    chosen = [triples[stem][axis] for axis in "xyz"]
    if stem in repeated or (stem and len(places) > 1):
        used = ", ".join(names[one.at].strip() for one in chosen)
        warn(f"The table has more than one position, and {used} are used.")
    return chosen


def _factor(heading: _Heading, x: _Heading) -> float | None:
    """Return the factor to x's unit, or None if they conflict. Text such as (east) is ignored."""
    own, theirs = unit_named(heading.unit), unit_named(x.unit)
    if own in METRES and theirs in METRES:
        return METRES[own] / METRES[theirs]
    differ = is_unit(heading.unit) and (is_unit(x.unit) or not x.unit) and own != theirs
    return None if differ else 1.0


def _with_size(
    columns: Columns, x: _Heading, headings: list[_Heading], names: Sequence[str]
) -> Columns:
    is_color = any(heading.words == ("g",) for heading in headings)  # then r is red
    sizes = [
        (heading, share)
        for word, share in _SIZES.items()
        for heading in sorted(headings, key=lambda heading: len(heading.words))
        if {*heading.words} - _QUALIFIERS == {word}
        if word != "r" or (heading.words == ("r",) and not is_color)
    ]
    if not sizes:
        unused = [f"'{name.strip()}'" for name in names if _LIKE_A_SIZE.search(name.strip())]
        warning = f"{some_of(unused)} is not used. For that, name one column radius or diameter."
        return columns._replace(warnings=[warning] if unused else [])
    heading, share = sizes[0]
    name, factor = names[heading.at].strip(), _factor(heading, x)
    warning = f"The unit of '{name}' cannot be matched with x's, so it is taken to be the same."
    return Columns(
        [*columns.indices, heading.at],
        [*columns.names, name],
        [*columns.factors, share * (factor or 1.0)],
        columns.unit,
        [] if factor else [warning],
    )
