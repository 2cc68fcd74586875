"""Several levels of one source, each with its colour and opacity."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from mcubes_gpu.core import InputError
from mcubes_gpu.geometry import Color, Mesh, color_of, hex_color, nth_color
from mcubes_gpu.geometry.colors import from_hex, opacity_of
from mcubes_gpu.sources.options import LiveOptions, Sigmas, level_of

if TYPE_CHECKING:
    from mcubes_gpu.sources.base import Source

MAX_LEVELS = 32
_POSITIVE, _NEGATIVE = from_hex("#3D80E6"), from_hex("#EB5442")
_OPAQUE = re.compile(r":?:1$")


@dataclass(frozen=True)
class Level:
    value: float | Sigmas
    color: Color | None = None
    opacity: float = 1.0

    @classmethod
    def of(cls, given: Any) -> "Level":
        """From a level, or `(level, colour, opacity)` with as much of that as is wanted."""
        if isinstance(given, Level):
            return given
        parts = list(given) if isinstance(given, list | tuple) else [given]
        if not 1 <= len(parts) <= 3:
            raise InputError(f"A surface is a level, or (level, colour, opacity), not {given!r}.")
        value, color, opacity = parts + [None, None, 1][len(parts) :]
        color = None if color is None else color_of(color)
        return cls(level_of(value), color, opacity_of(opacity))

    @property
    def number(self) -> float:
        """Of one that `LevelOptions.of_source` gave."""
        assert not isinstance(self.value, Sigmas)
        return self.value

    @property
    def is_painted(self) -> bool:
        return self.color is not None or self.opacity < 1

    def __str__(self) -> str:
        color = "" if self.color is None else hex_color(self.color)
        return _OPAQUE.sub("", f"{self.value}:{color}:{self.opacity:g}")


@dataclass(frozen=True)
class LevelOptions:
    """`surfaces` take the place of the one live level."""

    surfaces: Sequence[Level] = ()
    lobes: bool = False  # each level has its opposite, and its sign says which side is inside

    def __post_init__(self) -> None:
        given: Any = () if self.surfaces is None else self.surfaces
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(f"surfaces is a list of (level, colour, opacity), not {given!r}.")
        object.__setattr__(self, "surfaces", tuple(map(Level.of, given)))

    @property
    def flag(self) -> str | None:
        """One that was given, if any was."""
        return "--lobes" if self.lobes else "--surface" if self.surfaces else None

    def of_source(self, source: "Source", level: float | Sigmas | None) -> list[Level]:
        """As numbers. Where there are several, each has a colour."""
        levels = [replace(one, value=source.resolved(one.value)) for one in self.surfaces]
        if not levels:
            is_open = self.lobes and level is None
            levels = [Level(source.lobe_level() if is_open else source.resolved(level))]
        levels = _with_opposites(levels) if self.lobes else levels
        if len(levels) > MAX_LEVELS:
            raise InputError(f"There may be {MAX_LEVELS} surfaces, not {len(levels)}.")
        if len(levels) == 1:
            return levels
        return [replace(one, color=one.color or nth_color(n)) for n, one in enumerate(levels)]

    def pair(self, number: int) -> list[int]:
        """Among levels that `of_source` gave: that one, and with lobes its opposite."""
        values = [one.number for one in self.surfaces]
        return [number, values.index(-values[number])] if self.lobes else [number]

    def moved(self, number: int, value: float) -> "LevelOptions":
        levels = list(self.surfaces)
        for at, new in zip(self.pair(number), (value, -value), strict=False):
            levels[at] = replace(levels[at], value=new)
        return replace(self, surfaces=levels)

    def live_at(self, level: Level, live: LiveOptions) -> LiveOptions:
        inside = ("above" if level.number > 0 else "below") if self.lobes else live.inside
        return replace(live, level=level.number, inside=inside)


def painted(meshes: Sequence[Mesh], levels: Sequence[Level]) -> list[Mesh]:
    """Each level's mesh in its colour, and named if it is one of several."""
    return [
        replace(
            mesh,
            name=f"level {level.number:.9g}" if levels[1:] else None,
            color=level.color,
            opacity=level.opacity,
        )
        for mesh, level in zip(meshes, levels, strict=True)
    ]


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
