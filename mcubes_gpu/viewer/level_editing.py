"""Moving, adding, removing and painting levels. With lobes, each takes its opposite along."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mcubes_gpu.geometry import DEFAULT_COLOR, nth_color
from mcubes_gpu.meshing.levels import MAX_LEVELS, Level, LevelOptions, lobe_level
from mcubes_gpu.viewer.state import ViewerState

_SEE_THROUGH = 0.3


def levels_of(state: ViewerState) -> list[Level]:
    return [
        Level(part.settings.level, part.color, part.opacity, part.settings.inside)
        for part in state.live.parts
    ]


def move(state: ViewerState, value: float) -> None:
    """Move the selected level. A label has none to move."""
    if not state.options.has_labels:
        levels = levels_of(state)
        for number, new in zip(_pair(state, state.selected), (value, -value), strict=False):
            levels[number] = replace(levels[number], value=new)
        _set(state, levels)


def add(state: ViewerState, value: float) -> None:
    """Add a level and select it. If all were opaque, the outermost becomes translucent."""
    lobes = state.options.levels.lobes
    usual = None if state.source.has_colors else DEFAULT_COLOR
    levels = [replace(one, color=one.color or usual) for one in levels_of(state)]
    used = {one.color for one in levels}
    unused = (color for color in map(nth_color, range(MAX_LEVELS)) if color not in used)
    levels.append(Level(value, None if lobes else next(unused, None), side=state.settings.inside))
    if all(one.opacity == 1 for one in levels):
        sign = 1 if state.settings.inside == "above" else -1
        depths = [abs(one.number) if lobes else sign * one.number for one in levels]
        for number, depth in enumerate(depths):
            if depth == min(depths):
                levels[number] = replace(levels[number], opacity=_SEE_THROUGH)
    _set(state, levels)
    state.selected = min(len(levels), len(state.live.parts)) - 1


def remove(state: ViewerState, number: int) -> None:
    """Remove a level, unless it is the last."""
    removed = _pair(state, number)
    if kept := [one for n, one in enumerate(levels_of(state)) if n not in removed]:
        _set(state, kept)


def paint(state: ViewerState, **changes: Any) -> None:
    levels = levels_of(state)
    levels[state.selected] = replace(levels[state.selected], **changes)
    _set(state, levels)


def set_lobes(state: ViewerState, is_on: bool) -> None:
    """Keep only the selected level, with or without its opposite."""
    with state.reporting():
        level = abs(state.settings.level) or lobe_level(state.source)
        state.arrange(levels=LevelOptions(level, lobes=is_on))
        _set(state, levels_of(state))


def _set(state: ViewerState, levels: Sequence[Level]) -> None:
    with state.reporting():
        options = state.options.levels.fixed_at(levels)
        state.arrange(levels=options.fixed_at(options.resolved(state.source)))


def _pair(state: ViewerState, number: int) -> list[int]:
    values = [level.number for level in levels_of(state)]
    return [number, values.index(-values[number])] if state.options.levels.lobes else [number]
