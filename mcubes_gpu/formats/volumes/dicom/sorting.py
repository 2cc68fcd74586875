"""Sorting a series' frames into volumes, so that no two are mixed."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import some_of, warn
from mcubes_gpu.formats.volumes.dicom.frames import TRAITS, Frame
from mcubes_gpu.formats.volumes.gaps import gaps, usual_step

SAME_PLACE = 1e-3  # of a pixel, or of the gap between slices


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
    return sorted(
        _split(distinct, ()), key=lambda stack: min(frame.order for frame in stack.frames)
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
            f"{count} between {frames[at].file.name} and {frames[at + 1].file.name} "
            f"({heights[at]:g} to {heights[at + 1]:g} mm)"
            for at, count in gaps(heights, may_widen=True).items()
        ]
        if found:
            warn(f"Slices seem to be missing: {some_of(found)}. The surface bridges the gap.")


def _alike(one: Frame, other: Frame) -> bool:
    return (
        one.shape == other.shape
        and (one.position is None) == (other.position is None)
        and abs(one.directions - other.directions).max() < 1e-3
        and abs(one.spacing - other.spacing).max() <= SAME_PLACE
        and (one.segment is other.segment is None or one.identity[0] == other.identity[0])
    )


def _split(frames: list[Frame], kind: tuple[str, ...]) -> Iterator[Stack]:
    for trait in TRAITS:
        groups: dict[str, list[Frame]] = collections.defaultdict(list)
        for frame in frames:
            groups[frame.traits[trait]].append(frame)
        if len(groups) > 1 and _are_volumes(trait, list(groups.values()), frames):
            in_time = trait == "time" or (trait == "acquisition" and _coincide(groups, frames))
            for value, group in sorted(groups.items(), key=lambda item: in_order(item[0])):
                yield from _split(group, kind if in_time else (*kind, f"{trait} {value}".strip()))
            return
    if frames[0].position is None:
        yield Stack(sorted(frames, key=lambda frame: frame.order), kind)
    else:
        yield from _by_rank(places_of(frames), kind)


def _heights(frames: list[Frame], like: Frame) -> list[float]:
    return sorted(place[0].height(like.normal) for place in places_of(frames))


def _coincide(groups: dict[str, list[Frame]], frames: list[Frame]) -> bool:
    return min(len(places_of(group)) for group in groups.values()) >= 0.9 * len(places_of(frames))


def _are_volumes(trait: str, groups: list[list[Frame]], frames: list[Frame]) -> bool:
    """Not so if they are parts of one: slabs that meet, or slices that were taken in turns."""
    if frames[0].position is None or min(map(len, groups)) < 2:
        return trait == "echo" and min(map(len, groups)) > 1
    spans = sorted(_heights(group, frames[0]) for group in groups)
    if min(map(len, spans)) < 2:
        return False
    steps = np.diff(heights := _heights(frames, frames[0]))
    step = usual_step(steps)
    is_even = np.isclose(steps, step, rtol=0.05).mean() > 0.7
    in_turns = (
        is_even and len(frames) < 1.1 * len(heights) and step > 0.9 * (frames[0].thickness or 0)
    )
    for low, high in itertools.pairwise(spans):
        shared = min(low[-1], high[-1]) - high[0]
        overlapping = shared > min(low[-1] - low[0], high[-1] - high[0]) / 2 and not in_turns
        if not overlapping and -shared <= 4 * max(np.median(np.diff(one)) for one in (low, high)):
            return trait == "echo"
    return True


def _by_rank(places: list[list[Frame]], kind: tuple[str, ...]) -> Iterator[Stack]:
    """With nothing else to go by, the first at each place makes the first volume, and so on."""
    places = [sorted(place, key=lambda frame: frame.rank) for place in places]
    counts, fullest = list(map(len, places)), max(places, key=len)
    names = " and ".join(dict.fromkeys(frame.file.name for frame in fullest[:2]))
    is_one = 2 * counts.count(1) > len(counts)
    if len(places) < 2 or not (is_one or min(counts) == max(counts)):
        raise ValueError(f"slices of {names} lie at one position, and do not make whole volumes")
    doubts = []
    if is_one and (spare := [frame.file.name for place in places for frame in place[1:]]):
        doubts.append(f"These lie where another slice does, and are left out: {some_of(spare)}.")
    elif len(fullest) > 1 and _tied(*fullest[:2]):
        doubts.append(
            f"Nothing says which volume each of {names} is part of, so they go by their names, "
            f"and the volumes may be mixed."
        )
    for at in range(min(counts)):
        yield Stack([place[at] for place in places], kind, tuple(doubts))


def _tied(one: Frame, other: Frame) -> bool:
    return one.rank == other.rank and one.file.parent == other.file.parent
