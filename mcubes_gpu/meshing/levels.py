"""The levels, or isovalues, that a user asks for, each with its colour and opacity."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mcubes_gpu.core import InputError, finite, one_of
from mcubes_gpu.geometry import Color, color_of, hex_color, nth_color
from mcubes_gpu.geometry.colors import from_hex, opacity_of
from mcubes_gpu.samples import statistics
from mcubes_gpu.samples.label_maps import LabelLevel
from mcubes_gpu.samples.settings import SIDES
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Source

MAX_LEVELS = 32
_POSITIVE, _NEGATIVE = from_hex("#3D80E6"), from_hex("#EB5442")  # the colours of lobes
_SIGMAS = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:sigmas?|σ)", re.IGNORECASE)


@dataclass(frozen=True)
class Sigmas:
    """A level that is so many standard deviations above a volume's mean."""

    count: float

    def __str__(self) -> str:
        return f"{self.count:g}sigma"


@dataclass(frozen=True)
class Level:
    value: float | Sigmas
    color: Color | None = None
    opacity: float = 1.0
    side: str | None = None  # the inside that the source chose, which stays when the value moves

    @classmethod
    def of(cls, given: Any) -> "Level":
        """Make one from a level, or from `(level, colour, opacity)` or the start of that."""
        if isinstance(given, Level):
            return given
        parts = list(given) if isinstance(given, list | tuple) else [given]
        if not 1 <= len(parts) <= 3:
            raise InputError(f"A surface is a level, or (level, colour, opacity), not {given!r}.")
        value, color, opacity = parts + [None, None, 1][len(parts) :]
        return cls(level_of(value), None if color is None else color_of(color), opacity_of(opacity))

    @property
    def number(self) -> float:
        """The value of a level that has been resolved."""
        assert not isinstance(self.value, Sigmas)
        return self.value

    @property
    def is_painted(self) -> bool:
        return self.color is not None or self.opacity < 1

    def __str__(self) -> str:
        color = "" if self.color is None else hex_color(self.color)
        return f"{self.value}:{color}:{self.opacity:g}".removesuffix(":1").removesuffix(":")


@dataclass(frozen=True)
class LevelOptions:
    """One plain `level`, or several `surfaces`. None stands for the source's own default."""

    level: float | str | Sigmas | None = None
    inside: str | None = None
    surfaces: Sequence[Level] = ()
    lobes: bool = False  # each level has its opposite, and its sign says which side is inside
    side: str | None = field(default=None, compare=False)  # the plain level's `Level.side`

    def __post_init__(self) -> None:
        if self.level is not None:
            object.__setattr__(self, "level", level_of(self.level))
        if self.inside is not None:
            one_of("inside", self.inside, SIDES)
        if isinstance(self.surfaces, str) or not isinstance(self.surfaces, Iterable):
            raise InputError(
                f"surfaces is a list of (level, colour, opacity), not {self.surfaces!r}."
            )
        object.__setattr__(self, "surfaces", tuple(map(Level.of, self.surfaces)))
        if self.surfaces and self.level is not None:
            raise InputError("Give --level or --surface, not both: each --surface has its level.")
        if self.lobes and self.inside is not None:
            raise InputError("Each of the --lobes is around its own side, so leave out --inside.")

    @property
    def given(self) -> Sequence[Level]:
        return (
            self.surfaces if self.level is None else [Level(level_of(self.level), side=self.side)]
        )

    @property
    def numbers(self) -> list[float]:
        """The levels that are given as numbers, with any lobes' opposites, or else 0 alone."""
        values = [one.number for one in self.given if not isinstance(one.value, Sigmas)]
        return values + [-value for value in values if self.lobes] or [0]

    def resolved(self, source: Source) -> list[Level]:
        """Return every level as a number. Several get colours, unless the source has its own."""
        levels = [
            Level(resolve(source, one.value), one.color, one.opacity, one.side)
            for one in self.given
        ]
        levels = levels or [Level(lobe_level(source) if self.lobes else source.default_level())]
        levels = _with_opposites(levels) if self.lobes else levels
        if len(levels) > MAX_LEVELS:
            raise InputError(f"There may be {MAX_LEVELS} surfaces, not {len(levels)}.")
        if len(levels) == 1:
            return levels
        # Several levels share their samples, so none can have a mask of the labels in their place.
        levels = [replace(one, value=finite("level", one.value)) for one in levels]
        if source.has_colors:
            return levels
        return [replace(one, color=one.color or nth_color(n)) for n, one in enumerate(levels)]

    def sides(self, levels: Sequence[Level], source: Source) -> list[str]:
        """Return the side that is inside, for each of the resolved levels."""
        if self.lobes:
            return ["above" if level.number > 0 else "below" for level in levels]
        known = [side for level in levels if (side := self.inside or level.side)]
        if len(known) == len(levels):
            return known
        return source.default_sides([level.number for level in levels])

    def fixed_for(self, source: Source) -> "LevelOptions":
        """Return options whose levels and sides are fixed, so that new data cannot change them."""
        levels = self.resolved(source)
        pairs = zip(levels, self.sides(levels, source), strict=True)
        return self.fixed_at([replace(level, side=side) for level, side in pairs])

    def fixed_at(self, levels: Sequence[Level]) -> "LevelOptions":
        """Return options with these levels in place of their own."""
        if len(levels) == 1 and not levels[0].is_painted:
            return replace(self, level=levels[0].number, surfaces=(), side=levels[0].side)
        return replace(self, level=None, surfaces=levels, side=None)


def level_of(given: object) -> float | Sigmas:
    if isinstance(given, str):
        if not (found := _SIGMAS.fullmatch(given.strip().replace("−", "-"))):
            raise InputError(f"level must be a finite number, or such as '3sigma', not {given!r}.")
        return Sigmas(finite("level", float(found[1])))
    return given if isinstance(given, (Sigmas, LabelLevel)) else finite("level", given)


def resolve(source: Source, level: float | Sigmas) -> float:
    """Turn a level into a number. Sigmas are measured before any blur."""
    if not isinstance(level, Sigmas):
        return level
    if not isinstance(source, ArraySource):
        raise InputError(f"A level in sigmas is for sampled volumes. Give {source.name} a number.")
    _, _, mean, deviation = source.statistic(statistics.summary)
    return finite(f"{level} of {source.name}", mean + level.count * deviation)


def lobe_level(source: Source) -> float:
    """Choose the level for the two surfaces of a signed field."""
    if not isinstance(source, ArraySource):
        raise InputError(f"--lobes needs a --level for {source.name}, such as 0.05.")
    return source.statistic(statistics.lobe_level)


def _with_opposites(levels: list[Level]) -> list[Level]:
    values = {level.number for level in levels}
    if 0 in values:
        raise InputError("--lobes are at a level and at its negative, so the level cannot be 0.")
    opposites = [
        Level(-one.number, None, one.opacity) for one in levels if -one.number not in values
    ]
    return [
        replace(one, color=one.color or (_POSITIVE if one.number > 0 else _NEGATIVE))
        for one in (*levels, *opposites)
    ]
