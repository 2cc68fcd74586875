"""Sorting a series' frames into volumes, so that no two are mixed."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Floats, some_of, warn
from mcubes_gpu.formats.volumes.dicom.frames import TRAITS, Frame
from mcubes_gpu.formats.volumes.gaps import gaps_in_space, usual_step

SAME_PLACE = 1e-3  # of a pixel, or of the gap between slices
_FAR = 4.5  # steps between slices, beyond which two slabs do not meet


class Stack(NamedTuple):
    frames: list[Frame]  # from the first slice to the last
    kind: tuple[str, ...] = ()  # what sets it apart from the others, but for time
    doubts: tuple[str, ...] = ()  # for whoever chooses it


def alike_frames(frames: list[Frame]) -> list[list[Frame]]:
    """Grouped by the way that they face, and by their size and spacing."""
    groups: list[list[Frame]] = []
    for frame in frames:
        if (group := next((g for g in groups if _alike(g[0], frame)), None)) is None:
            groups.append(group := [])
        group.append(frame)
    return groups


def stacks_in(frames: list[Frame]) -> list[Stack]:
    """The volumes that such a group makes, in the order of their numbers."""
    distinct = list({frame.identity: frame for frame in reversed(frames)}.values())[::-1]
    strays = _strays(distinct)
    doubts = [f"These are of another type than the slices, and are left out: {_names(strays)}."]
    stacks = _split([frame for frame in distinct if frame not in strays], ())
    return sorted(
        (stack._replace(doubts=(*stack.doubts, *doubts)) if strays else stack for stack in stacks),
        key=lambda stack: min(frame.order for frame in stack.frames),
    )


def in_order(text: str) -> list[Any]:
    """A key that puts echo 2 before echo 10."""
    parts = re.split(r"(\d+(?:\.\d+)?)", text)
    return [float(part) if at % 2 else part for at, part in enumerate(parts)]


def places_of(frames: Sequence[Frame]) -> list[list[Frame]]:
    """From the first slice to the last, the frames that lie there."""
    normal, places = frames[0].normal, list[list[Frame]]()
    nearest = SAME_PLACE * float(np.linalg.norm(frames[0].steps[0]))
    for frame in sorted(frames, key=lambda frame: frame.height(normal)):
        if not places or frame.height(normal) - places[-1][0].height(normal) > nearest:
            places.append([])
        places[-1].append(frame)
    return places


def warn_of_faults(stack: Stack) -> None:
    frames = stack.frames
    for doubt in stack.doubts:
        warn(doubt)
    if frames[0].position is not None:
        heights = [frame.height(frames[0].normal) for frame in frames]
        found = [
            f"between {frames[at].file.name} and {frames[at + 1].file.name} "
            f"({heights[at]:g} to {heights[at + 1]:g} mm)"
            for at in gaps_in_space(heights, [frame.order[2] for frame in frames])
        ]
        if found:
            warn(f"Slices seem to be missing {some_of(found)}. The surface bridges the gap.")


def _alike(one: Frame, other: Frame) -> bool:
    return (
        one.shape == other.shape
        and (one.position is None) == (other.position is None)
        and abs(one.directions - other.directions).max() < 1e-3
        and abs(one.spacing - other.spacing).max() <= SAME_PLACE
        and (one.segment is other.segment is None or one.identity[0] == other.identity[0])
    )


def _strays(frames: list[Frame]) -> list[Frame]:
    """A lone projection or localiser that has been filed with the slices."""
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
        yield from _by_rank(places_of(frames), kind)


def _volumes_by(trait: str, frames: list[Frame]) -> list[list[Frame]]:
    """Frames that differ in it may yet be one: slabs that meet, or slices taken in turns."""
    by_value: dict[str, list[Frame]] = collections.defaultdict(list)
    for frame in frames:
        by_value[frame.traits[trait]].append(frame)
    groups = [by_value[value] for value in sorted(by_value, key=in_order)]
    if len(groups) == 1 or min(map(len, groups)) < 2:
        return [frames]
    if trait == "echo":
        return groups
    if frames[0].position is None or any(len(places_of(group)) < 2 for group in groups):
        return [frames]
    if _are_one_even_stack(frames):
        return [frames]
    normal, chains = frames[0].normal, list[list[list[Frame]]]()
    for group in sorted(groups, key=lambda group: round(min(f.height(normal) for f in group), 2)):
        if (chain := next((one for one in chains if _continues(one[-1], group)), None)) is None:
            chains.append(chain := [])
        chain.append(group)
    volumes = [list(itertools.chain(*chain)) for chain in chains]
    return sorted(volumes, key=lambda volume: in_order(volume[0].traits[trait]))


def _positions(frames: list[Frame]) -> Floats:
    return np.array([place[0].position for place in places_of(frames)])


def _coincide(groups: list[list[Frame]], frames: list[Frame]) -> bool:
    every = len(np.unique(np.array([frame.position for frame in frames]).round(1), axis=0))
    return min(len(places_of(group)) for group in groups) >= 0.9 * every


def _are_one_even_stack(frames: list[Frame]) -> bool:
    moves = np.diff(_positions(frames), axis=0)
    step = usual_step(steps := moves @ frames[0].normal)
    is_even = np.isclose(steps, step, rtol=0.05).mean() > 0.7 and steps.max() < _FAR * step
    is_straight = np.linalg.norm(moves, axis=1).max() < 2 * _FAR * step
    is_single = len(frames) < 1.1 * (len(steps) + 1) and step > 0.9 * (frames[0].thickness or 0)
    return bool(is_even and is_straight and is_single)


def _continues(slab: list[Frame], following: list[Frame]) -> bool:
    """It starts where the slab ends, or goes back over a few of its very slices."""
    normal, low, high = slab[0].normal, _positions(slab), _positions(following)
    step = max(np.median(np.diff(one @ normal)) for one in (low, high))
    shared = int((high @ normal < low[-1] @ normal + step / 10).sum())
    if shared < 2:
        return bool(np.linalg.norm(high[0] - low[-1]) <= _FAR * step)
    is_few = 2 * shared <= min(len(low), len(high))
    return is_few and np.allclose(low[-shared:], high[:shared], atol=step / 10)


def _by_rank(places: list[list[Frame]], kind: tuple[str, ...]) -> Iterator[Stack]:
    """With nothing else to go by, the first at each place makes the first volume, and so on."""
    places = [sorted(place, key=lambda frame: frame.rank) for place in places]
    counts, fullest = list(map(len, places)), max(places, key=len)
    names = " and ".join(dict.fromkeys(frame.file.name for frame in fullest[:2]))
    is_one = 2 * counts.count(1) > len(counts)
    if len(places) < 2 or not (is_one or min(counts) == max(counts)):
        raise ValueError(f"slices of {names} lie at one position, and do not make whole volumes")
    doubts = []
    if is_one and (spare := [frame for place in places for frame in place[1:]]):
        doubts.append(f"These lie where another slice does, and are left out: {_names(spare)}.")
    elif len(fullest) > 1 and _tied(*fullest[:2]):
        doubts.append(
            f"Nothing says which volume each of {names} is part of, so they go by their names, "
            f"and the volumes may be mixed."
        )
    for at in range(min(counts)):
        yield Stack([place[at] for place in places], kind, tuple(doubts))


def _tied(one: Frame, other: Frame) -> bool:
    return one.rank == other.rank and one.file.parent == other.file.parent
