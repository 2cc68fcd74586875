"""Sorting a series' frames into volumes, so that no two are mixed."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats, some_of, warn

from .frames import TRAITS, Frame

TOLERANCE = 1e-3  # a fraction of a pixel, or of the slice spacing
_MAX_GAP = 4.5  # slice spacings, beyond which two slabs do not meet


class Stack(NamedTuple):
    frames: list[Frame]  # in slice order
    kind: tuple[str, ...] = ()  # the traits, other than time, that set it apart
    warnings: tuple[str, ...] = ()  # messages to give if it is chosen


def alike_frames(frames: list[Frame]) -> list[list[Frame]]:
    groups: list[list[Frame]] = []
    for frame in frames:
        if (group := next((g for g in groups if _alike(g[0], frame)), None)) is None:
            groups.append(group := [])
        group.append(frame)
    return groups


def stacks_in(frames: list[Frame]) -> list[Stack]:
    """Split a group of alike frames into volumes, in order of time and instance number."""
    distinct = list({frame.identity: frame for frame in reversed(frames)}.values())[::-1]
    strays = _strays(distinct)
    stacks = _split([frame for frame in distinct if frame not in strays], ())
    if strays:
        warning = f"These are of another type than the slices, and are left out: {_names(strays)}."
        stacks = (stack._replace(warnings=(*stack.warnings, warning)) for stack in stacks)
    return sorted(stacks, key=lambda stack: min(frame.order for frame in stack.frames))


def natural_key(text: str) -> list[Any]:
    parts = re.split(r"(\d+(?:\.\d+)?)", text)
    return [float(part) if at % 2 else part for at, part in enumerate(parts)]


def by_position(frames: Sequence[Frame]) -> list[list[Frame]]:
    normal, places = frames[0].normal, list[list[Frame]]()
    nearest = TOLERANCE * float(np.linalg.norm(frames[0].steps[0]))
    for frame in sorted(frames, key=lambda frame: frame.height(normal)):
        if not places or frame.height(normal) - places[-1][0].height(normal) > nearest:
            places.append([])
        places[-1].append(frame)
    return places


def warn_of_faults(stack: Stack) -> None:
    frames = stack.frames
    for warning in stack.warnings:
        warn(warning)
    if frames[0].position is not None:
        heights = [frame.height(frames[0].normal) for frame in frames]
        found = [
            f"between {frames[at].file.name} and {frames[at + 1].file.name} "
            f"({heights[at]:g} to {heights[at + 1]:g} mm)"
            for at in _gaps(heights, [frame.order[2] for frame in frames])
        ]
        if found:
            warn(f"Slices seem to be missing {some_of(found)}. The surface bridges the gap.")


def _gaps(heights: Sequence[float], numbers: Sequence[float]) -> list[int]:
    """Return the index before each gap. Many wide steps in a row count only if `numbers` skip."""
    steps, counted = np.diff(heights), abs(np.diff(numbers))
    if len(steps) < 2:
        return []
    skips, wide = counted > 1.5 * _usual_step(counted), steps > 1.8 * _usual_step(steps)
    beside = np.pad(steps, 1, constant_values=np.inf)
    found = skips & (steps > 1.8 * np.minimum(beside[:-2], beside[2:]))
    for is_wide, places in itertools.groupby(range(len(steps)), lambda at: bool(wide[at])):
        run = list(places)
        is_spacing = len(run) > 3 or (len(run) == 3 and (run[0] == 0 or run[-1] == len(steps) - 1))
        found[run] |= is_wide & (skips[run] | (not is_spacing))
    return np.flatnonzero(found).tolist()


def _usual_step(steps: Array) -> float:
    """Return the commonest step, to within 2%. The smallest wins a tie."""
    ordered = np.sort(steps)
    alike = np.searchsorted(ordered, 1.02 * ordered, "right") - np.arange(len(ordered))
    return float(ordered[alike.argmax()])


def _alike(one: Frame, other: Frame) -> bool:
    return (
        one.shape == other.shape
        and (one.position is None) == (other.position is None)
        and abs(one.directions - other.directions).max() < 1e-3
        and abs(one.spacing - other.spacing).max() <= TOLERANCE
        and (one.segment is other.segment is None or one.identity[0] == other.identity[0])
    )


def _strays(frames: list[Frame]) -> list[Frame]:
    """Find lone projections or localisers that were filed with the slices."""
    kinds = [tuple(frame.traits["type"].split()[:3]) for frame in frames]
    counts = collections.Counter(kinds)
    if max(counts.values()) <= max(len(frames) / 2, 2):
        return []
    return [frame for frame, kind in zip(frames, kinds, strict=True) if kind and counts[kind] == 1]


def _names(frames: list[Frame]) -> str:
    return some_of(frame.file.name for frame in frames)


def _split(frames: list[Frame], kind: tuple[str, ...]) -> Iterator[Stack]:
    for trait in TRAITS:
        if len(groups := _volumes_by(trait, frames)) > 1:
            in_time = trait == "time" or (trait == "acquisition" and _coincide(groups, frames))
            for group in groups:
                name = f"{trait} {group[0].traits[trait]}".strip()
                yield from _split(group, kind if in_time else (*kind, name))
            return
    if frames[0].position is None:
        yield Stack(sorted(frames, key=lambda frame: frame.order), kind)
    else:
        yield from _by_rank(by_position(frames), kind)


def _volumes_by(trait: str, frames: list[Frame]) -> list[list[Frame]]:
    """Split frames by a trait, but keep adjoining slabs and interleaved slices together."""
    by_value: dict[str, list[Frame]] = collections.defaultdict(list)
    for frame in frames:
        by_value[frame.traits[trait]].append(frame)
    groups = [by_value[value] for value in sorted(by_value, key=natural_key)]
    if len(groups) == 1 or min(map(len, groups)) < 2:
        return [frames]
    if trait == "echo":
        return groups
    if frames[0].position is None or any(len(by_position(group)) < 2 for group in groups):
        return [frames]
    if _are_one_even_stack(frames):
        return [frames]
    normal, chains = frames[0].normal, list[list[list[Frame]]]()
    for group in sorted(groups, key=lambda group: round(min(f.height(normal) for f in group), 2)):
        if (chain := next((one for one in chains if _continues(one[-1], group)), None)) is None:
            chains.append(chain := [])
        chain.append(group)
    volumes = [list(itertools.chain(*chain)) for chain in chains]
    return sorted(volumes, key=lambda volume: natural_key(volume[0].traits[trait]))


def _positions(frames: list[Frame]) -> Floats:
    return np.array([place[0].position for place in by_position(frames)])


def _coincide(groups: list[list[Frame]], frames: list[Frame]) -> bool:
    every = len(np.unique(np.array([frame.position for frame in frames]).round(1), axis=0))
    return min(len(by_position(group)) for group in groups) >= 0.9 * every


def _are_one_even_stack(frames: list[Frame]) -> bool:
    moves = np.diff(_positions(frames), axis=0)
    step = _usual_step(steps := moves @ frames[0].normal)
    is_even = np.isclose(steps, step, rtol=0.05).mean() > 0.7 and steps.max() < _MAX_GAP * step
    is_straight = np.linalg.norm(moves, axis=1).max() < 2 * _MAX_GAP * step
    is_single = len(frames) < 1.1 * (len(steps) + 1) and step > 0.9 * frames[0].thickness
    return bool(is_even and is_straight and is_single)


def _continues(slab: list[Frame], following: list[Frame]) -> bool:
    """Return whether `following` starts where `slab` ends, or repeats only its last few slices."""
    normal, low, high = slab[0].normal, _positions(slab), _positions(following)
    step = max(np.median(np.diff(one @ normal)) for one in (low, high))
    shared = int((high @ normal < low[-1] @ normal + step / 10).sum())
    if shared < 2:
        return bool(np.linalg.norm(high[0] - low[-1]) <= _MAX_GAP * step)
    is_few = 2 * shared <= min(len(low), len(high))
    return is_few and np.allclose(low[-shared:], high[:shared], atol=step / 10)


def _by_rank(places: list[list[Frame]], kind: tuple[str, ...]) -> Iterator[Stack]:
    """Form volumes from the first frame at each position, then the second, and so on."""
    places = [sorted(place, key=lambda frame: frame.rank) for place in places]
    counts, fullest = list(map(len, places)), max(places, key=len)
    names = " and ".join(dict.fromkeys(frame.file.name for frame in fullest[:2]))
    is_one = 2 * counts.count(1) > len(counts)
    if len(places) < 2 or not (is_one or min(counts) == max(counts)):
        raise ValueError(f"slices of {names} lie at one position, and do not make whole volumes")
    warnings = []
    if is_one and (spare := [frame for place in places for frame in place[1:]]):
        warnings.append(f"These lie where another slice does, and are left out: {_names(spare)}.")
    elif len(fullest) > 1 and _tied(*fullest[:2]):
        warnings.append(
            f"Nothing says which volume each of {names} is part of, so they go by their names, "
            f"and the volumes may be mixed."
        )
    for at in range(min(counts)):
        yield Stack([place[at] for place in places], kind, tuple(warnings))


def _tied(one: Frame, other: Frame) -> bool:
    return one.rank == other.rank and one.file.parent == other.file.parent
