"""Adding, removing and painting levels. With lobes, each takes its opposite along."""

from dataclasses import replace
from typing import Any

from mcubes_gpu.geometry import DEFAULT_COLOR, nth_color
from mcubes_gpu.meshing.levels import MAX_LEVELS, Level, LevelOptions
from mcubes_gpu.viewer.state import ViewerState

_SEE_THROUGH = 0.3


def add(state: ViewerState, value: float) -> None:
    """And choose it. If all were opaque, the outermost no longer hides the others."""
    now = state.surfaces.level_options
    levels = [replace(one, color=one.color or DEFAULT_COLOR) for one in now.surfaces]
    used = {one.color for one in levels}
    unused = (color for color in map(nth_color, range(MAX_LEVELS)) if color not in used)
    levels.append(Level(value, None if now.lobes else next(unused, None)))
    if all(one.opacity == 1 for one in levels):
        sign = 1 if state.settings.inside == "above" else -1
        depths = [abs(one.number) if now.lobes else sign * one.number for one in levels]
        pairs = zip(levels, depths, strict=True)
        levels = [
            replace(one, opacity=_SEE_THROUGH) if d == min(depths) else one for one, d in pairs
        ]
    with state.reporting():
        state.arrange(levels=replace(now, surfaces=levels))
        state.selected = len(levels) - 1


def remove(state: ViewerState, number: int) -> None:
    """The last stays."""
    now = state.surfaces.level_options
    if kept := [one for n, one in enumerate(now.surfaces) if n not in now.pair(number)]:
        state.arrange(levels=replace(now, surfaces=kept))


def paint(state: ViewerState, **changes: Any) -> None:
    """Change the chosen level's colour or opacity."""
    levels = list(state.surfaces.levels)
    levels[state.selected] = replace(levels[state.selected], **changes)
    state.arrange(levels=replace(state.surfaces.level_options, surfaces=levels))


def set_lobes(state: ViewerState, is_on: bool) -> None:
    """Of the chosen level, which is all that is kept."""
    with state.reporting():
        level = Level(abs(state.settings.level) or state.source.lobe_level())
        live = replace(state.settings, inside=state.source.default_inside())
        state.arrange(live=live, levels=LevelOptions([level], is_on))
