"""What the names of a folder's images say: which are slices of one volume, and in what order."""

import collections
import itertools
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import some_of, warn
from mcubes_gpu.formats.volumes.choices import Choice
from mcubes_gpu.formats.volumes.gaps import gaps, usual_step
from mcubes_gpu.formats.volumes.options import ReadOptions

_NUMBER = re.compile(r"((?<![\d.])\d+\.\d+(?![\d.])|\d+)")
_TAGS = {
    "channel": re.compile(r"(?<![a-z])(c|ch|chan|channel|w)[-_ =]?$"),
    "timepoint": re.compile(r"(?<![a-z])(t|tp|time|timepoint)[-_ =]?$"),
    "slice": re.compile(r"(?<![a-z])(z|slice|plane)[-_ =]?$"),
}
_FULL = 0.9  # of a grid of numbers that is there, if they count apart


class Name:
    """A file's name, as numbers and the words around them."""

    def __init__(self, file: Path) -> None:
        parts = _NUMBER.split(file.stem.casefold())
        self.file, self.words, self.digits = file, tuple(parts[::2]), parts[1::2]
        self.numbers = [float(text) if "." in text else int(text) for text in self.digits]
        self.order: list[Any] = list(parts)  # as a person would sort them
        self.order[1::2] = self.numbers

    def field(self, at: int) -> str:
        """A number with the word before it, such as c002."""
        return re.split(r"[^a-z]", self.words[at].rstrip("-_ ="))[-1] + self.digits[at]


def one_volume(files: list[Path], options: ReadOptions) -> tuple[list[Path], list[Path]]:
    """The slices that the options choose, in order, and the strays."""
    names = sorted(map(Name, files), key=lambda name: name.order)
    families: dict[tuple[str, ...], list[Name]] = collections.defaultdict(list)
    for name in names:
        families[name.words].append(name)
    stacks = [family for family in families.values() if len(family) > 1]
    if 2 * sum(map(len, stacks)) <= len(names):  # no pattern: letters, say
        numbered = [name for name in names if name.numbers]
        chosen = numbered if len(numbered) > max(len(names) / 2, 1) else names
        return [name.file for name in chosen], [name.file for name in names if name not in chosen]
    if _run_on(stacks):
        stacks = [list(itertools.chain(*stacks))]
    longest = max(map(len, stacks))
    stacks = [stack for stack in stacks if 4 * len(stack) > longest]
    kept = set(itertools.chain(*stacks))
    stack = stacks[options.series_index(_choices(stacks), "stacks") if stacks[1:] else 0]
    chosen = stack if _run_on([stack]) else _one_of_grid(stack, options)
    return [name.file for name in chosen], [name.file for name in names if name not in kept]


def _run_on(stacks: list[list[Name]]) -> bool:
    """Whether the last numbers count evenly through them all."""
    numbers = [name.numbers[-1] for stack in stacks for name in stack if name.numbers]
    steps = {round(after - before, 9) for before, after in itertools.pairwise(numbers)}
    return len(steps) <= 1 and min(steps, default=1) > 0


def _choices(stacks: list[list[Name]]) -> list[Choice]:
    stems = [" ".join(filter(None, re.split(r"[-_ .]+", " ".join(s[0].words)))) for s in stacks]
    return [
        Choice(str(at), f"{len(stack)} slices from {stack[0].file.name}", (stem, *stem.split()))
        for at, (stack, stem) in enumerate(zip(stacks, stems, strict=True))
    ]


def _one_of_grid(names: list[Name], options: ReadOptions) -> list[Name]:
    """Where several numbers count apart, one is the slices', and the others are chosen from."""
    words = names[0].words
    counts = {at: len({name.numbers[at] for name in names}) for at in range(len(words) - 1)}
    varying = [at for at, count in counts.items() if count > 1]
    roles = {at: role for at in varying for role, tag in _TAGS.items() if tag.search(words[at])}
    if not varying:
        return names
    ranks = {"slice": 2, None: 1}
    along = max(varying, key=lambda at: (ranks.get(roles.get(at), 0), counts[at], at))
    others = [at for at in varying if at != along and counts[along] < len(names) > counts[at]]
    combinations = len({tuple(name.numbers[at] for at in others) for name in names})
    if len(names) < _FULL * counts[along] * combinations and roles.get(along) != "slice":
        others = [at for at in others if at in roles]  # the rest may be a time of day

    for role in (None, "channel", "timepoint"):
        if fields := [at for at in others if roles.get(at) == role]:
            names = _chosen(names, fields, role, options)
    names = sorted(names, key=lambda name: name.numbers[along]) if others else names
    _warn_of_gaps(names, min(varying, key=lambda at: _roughness(names, at)))
    return names


def _chosen(
    names: list[Name], fields: list[int], role: str | None, options: ReadOptions
) -> list[Name]:
    groups: dict[tuple[float, ...], list[Name]] = collections.defaultdict(list)
    for name in names:
        groups[tuple(name.numbers[at] for at in fields)].append(name)
    stacks = [groups[key] for key in sorted(groups)]
    labels = ["_".join(map(stack[0].field, fields)) for stack in stacks]
    if role == "timepoint":
        return stacks[options.time_index(len(stacks))]
    if role == "channel" or "series" in options.notes.asked:
        return stacks[options.channel_index(labels)]
    choices = [one._replace(aliases=(n,)) for one, n in zip(_choices(stacks), labels, strict=True)]
    return stacks[options.series_index(choices, "stacks")]


def _roughness(names: list[Name], at: int) -> float:
    """How many ways a number steps. A counter has one or two, and a time stamp many."""
    steps = {round(b.numbers[at] - a.numbers[at], 9) for a, b in itertools.pairwise(names)}
    return len(steps) if min(steps, default=0) > 0 else math.inf


def _warn_of_gaps(names: list[Name], at: int) -> None:
    numbers = [name.numbers[at] for name in names]
    if found := gaps(numbers):
        step, named = usual_step(np.diff(numbers)), []
        for before, count in found.items():
            first, last = f"{numbers[before] + step:.12g}", f"{numbers[before + 1] - step:.12g}"
            between = f"between {names[before].file.name} and {names[before + 1].file.name}"
            named.append(f"{first if count == 1 else f'{first} to {last}'}, {between}")
        warn(
            f"Slices are missing from {names[0].file.parent}: {some_of(named)}. "
            f"The rest are stacked with no gap, so the volume is too short."
        )
