"""Adding, removing, moving and painting levels. With lobes, each takes its opposite along."""

from dataclasses import replace
from typing import Any

from mcubes_gpu.core.colours import DEFAULT_COLOUR, nth_colour
from mcubes_gpu.meshing.levels import MAX_LEVELS, Level, LevelOptions

_SEE_THROUGH = 0.3


def moved(levels: LevelOptions, number: int, value: float) -> LevelOptions:
    values = dict(zip(_pair(levels, number), (value, -value), strict=False))
    listed = enumerate(levels.surfaces)
    return replace(
        levels, surfaces=[replace(one, value=values.get(n, one.value)) for n, one in listed]
    )


def repainted(levels: LevelOptions, number: int, **changes: Any) -> LevelOptions:
    surfaces = list(levels.surfaces)
    surfaces[number] = replace(surfaces[number], **changes)
    return replace(levels, surfaces=surfaces)


def added(levels: LevelOptions, value: float, inside: str) -> LevelOptions:
    """The new one is last. If all were opaque, the outermost no longer hides the others."""
    surfaces = [replace(one, color=one.color or DEFAULT_COLOUR) for one in levels.surfaces]
    unused = (c for c in map(nth_colour, range(MAX_LEVELS)) if c not in [s.color for s in surfaces])
    surfaces.append(Level(value, None if levels.lobes else next(unused, None)))
    if all(one.opacity == 1 for one in surfaces):
        sign = 1 if inside == "above" else -1
        depths = [abs(one.number) if levels.lobes else sign * one.number for one in surfaces]
        pairs = zip(surfaces, depths, strict=True)
        surfaces = [replace(s, opacity=_SEE_THROUGH) if d == min(depths) else s for s, d in pairs]
    return replace(levels, surfaces=surfaces)


def removed(levels: LevelOptions, number: int) -> LevelOptions:
    """The last stays."""
    kept = [one for n, one in enumerate(levels.surfaces) if n not in _pair(levels, number)]
    return replace(levels, surfaces=kept or levels.surfaces)


def _pair(levels: LevelOptions, number: int) -> list[int]:
    values = [one.number for one in levels.surfaces]
    return [number, values.index(-values[number])] if levels.lobes else [number]
