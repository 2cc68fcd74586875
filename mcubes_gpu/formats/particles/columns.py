"""What a table's header means: which columns hold the position and the size, in what unit."""

import collections
import re
from collections.abc import Sequence
from typing import NamedTuple

from mcubes_gpu.core import warn
from mcubes_gpu.formats.units import METRES, unit_named

_BRACKETED = re.compile(r"(.+?)\s*[(\[{]([^)\]}]*)[)\]}]")
_WORD = re.compile(r"[A-ZÅ]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_NUMBERED = re.compile(r"^(points:|centroid-|axis-)([012])$", re.IGNORECASE)
_PLACES = (
    "pos|position|points?|coord|coords|coordinates?|centroid|center|centre|loc|location|com|axis"
    "|of|mass|particle"
)
_JOINED = re.compile(rf"(?:({_PLACES}|c)([xyz])|([xyz])({_PLACES}|[cmu]))")
_QUALIFIERS = {"particle", "sphere", "equivalent", "equiv", "eq", "mean", "area"}
_SIZES = {"radius": 1.0, "radii": 1.0, "rad": 1.0, "diameter": 0.5, "diam": 0.5, "r": 1.0}
_PIXELS = ("px", "pix", "pixel", "pixels", "voxel", "voxels")


class Columns(NamedTuple):
    """Of x, y, z, and perhaps the radius."""

    indices: Sequence[int]
    names: Sequence[str] = ()  # as the file has them
    factors: Sequence[float] = (1.0,)  # to a radius, and to x's unit
    unit: str | None = None

    def __str__(self) -> str:
        names = [repr(name) for name in self.names] or [f"column {at + 1}" for at in self.indices]
        pairs = zip(("x", "y", "z", "radius"), names, strict=False)
        return ", ".join(f"{role} from {name}" for role, name in pairs)


class _Heading(NamedTuple):
    at: int
    words: tuple[str, ...]
    unit: str  # as written


def named_columns(names: Sequence[str], units: Sequence[str] = ()) -> Columns | None:
    """ "X", "centroid_x", "x (mm)" and "Points:0" all count. `units` may be a row of their own."""
    headings = [_heading(at, name, "".join(units[at : at + 1])) for at, name in enumerate(names)]
    if not (chosen := _position(headings, names)):
        return None
    factors = [1.0] * 3
    if (size := _size(headings, names)) is not None:
        chosen.append(size[0])
        factors.append(size[1])
    used = [names[one.at].strip() for one in chosen]
    stated = [one.unit or chosen[0].unit for one in chosen]
    known = list(map(unit_named, stated))
    if len(set(known)) > 1 and chosen[0].unit:
        if not all(unit in METRES for unit in known):
            raise ValueError(f"its columns {', '.join(used)} are in units that cannot be matched")
        metres = [METRES[str(unit)] for unit in known]
        factors = [factor * own / metres[0] for factor, own in zip(factors, metres, strict=True)]
    return Columns(
        [one.at for one in chosen], used, factors, known[0] if known[0] in METRES else None
    )


def is_unit(word: str) -> bool:
    return unit_named(word) in METRES or word.lower() in _PIXELS


def _heading(at: int, name: str, unit: str) -> _Heading:
    name = _NUMBERED.sub(lambda found: f"{found[1]} {'xyz'[int(found[2])]}", name.strip())
    if bracketed := _BRACKETED.fullmatch(name):
        name, unit = bracketed.groups()
    words = [word.lower() for word in _WORD.findall(name)]
    if len(words) > 1 and is_unit(words[-1]) and not (words[-1] == "m" and name[-2].isalpha()):
        unit = words.pop()
        words = words[:-1] if words[1:] and words[-1] == "in" else words
    parts = (_JOINED.fullmatch(word) for word in words)
    split = [[*filter(None, p.groups())] if p else [w] for w, p in zip(words, parts, strict=True)]
    return _Heading(at, tuple(word for some in split for word in some), unit.strip(" ()[]"))


def _position(headings: list[_Heading], names: Sequence[str]) -> list[_Heading]:
    """Three headings that differ only in x, y and z. The plainest such win."""
    triples: dict[tuple[str, ...], dict[str, _Heading]] = collections.defaultdict(dict)
    repeated = set()
    for heading in headings:
        if len(axes := [word for word in heading.words if word in ("x", "y", "z")]) == 1:
            stem = tuple(word for word in heading.words if word != axes[0])
            if triples[stem].setdefault(axes[0], heading) is not heading:
                repeated.add(stem)
    stems = [stem for stem, triple in triples.items() if len(triple) == 3]
    places = [s for s in stems if all(re.fullmatch(f"{_PLACES}|[cmu]", word) for word in s)]
    if not places:
        return []
    stem = min(places, key=len)
    chosen = [triples[stem][axis] for axis in "xyz"]
    if stem in repeated or (stem and len(places) > 1):
        used = ", ".join(names[one.at].strip() for one in chosen)
        warn(f"The table has more than one position, and {used} are used.")
    return chosen


def _size(headings: list[_Heading], names: Sequence[str]) -> tuple[_Heading, float] | None:
    is_colour = any(heading.words == ("g",) for heading in headings)  # then r is red
    for word, factor in _SIZES.items():
        for heading in headings:
            is_plain = heading.words == (word,) or word != "r"
            if (
                {*heading.words} - _QUALIFIERS == {word}
                and is_plain
                and not (word == "r" and is_colour)
            ):
                return heading, factor
    for name in names:
        if re.search(r"radi[iu]|diam|size|^d\b", name.strip(), re.IGNORECASE):
            warn(f"The column {name.strip()!r} is not used. For that, name it radius or diameter.")
    return None
