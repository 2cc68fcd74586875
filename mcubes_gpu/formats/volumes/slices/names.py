"""Choosing and ordering the slices of one volume from a folder's file names."""

import collections
import itertools
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from mcubes_gpu.core import warn
from mcubes_gpu.formats.volumes.choices import Choice
from mcubes_gpu.formats.volumes.options import ReadOptions

_WHOLE = re.compile(r"(\d+)")
_DECIMAL = re.compile(r"((?<![\d.])\d+\.\d+(?![\d.])|\d+)")
_TAGS = {
    "channel": re.compile(r"(?<![a-z])(c|ch|chan|channel|w)[-_ =]?$"),
    "timepoint": re.compile(r"(?<![a-z])(t|tp|time|timepoint)[-_ =]?$"),
    "slice": re.compile(r"(?<![a-z])(z|slice|plane|sec|section)[-_ =]?$"),
}
_FEW = 4  # a number with this few values is unlikely to be the slice number


class Name:
    """A file's name, as numbers and the words around them."""

    def __init__(self, file: Path, number: re.Pattern[str]) -> None:
        parts = number.split(file.stem.casefold())
        self.file, self.words, self.digits = file, tuple(parts[::2]), parts[1::2]
        self.numbers = [float(text) if "." in text else int(text) for text in self.digits]
        self.order: list[Any] = list(parts)  # the key for natural sorting
        self.order[1::2] = self.numbers

    def field(self, at: int) -> str:
        """Return a number with the word before it, such as c002."""
        return re.split(r"[^a-z]", self.words[at].rstrip("-_ ="))[-1] + self.digits[at]


class Stack(NamedTuple):
    names: list[Name]  # in the order of the slices
    counter: int | None = None  # which of each name's numbers may count the slices


def in_order(files: list[Path]) -> list[Name]:
    number = _DECIMAL if _has_decimals(files) else _WHOLE
    return sorted((Name(file, number) for file in files), key=lambda name: name.order)


def one_volume(files: list[Path], options: ReadOptions) -> tuple[Stack, list[Path]]:
    """Return the slices that the options choose, in order, and the files that fit no stack."""
    names = in_order(files)
    if options.series == "all":
        options.applied.add("series")
        return Stack(names), []
    families: dict[tuple[str, ...], list[Name]] = collections.defaultdict(list)
    for name in names:
        families[name.words].append(name)
    stacks = [family for family in families.values() if len(family) > 1]
    if 2 * sum(map(len, stacks)) <= len(names):  # no pattern: letters, say
        numbered = [name for name in names if name.numbers]
        chosen = Stack(numbered, 0) if len(numbered) > max(len(names) / 2, 1) else Stack(names)
        kept = chosen.names
    elif stacks[1:] and any(_counts_evenly(stacks, at) for at in (0, -1)):
        chosen = Stack(kept := list(itertools.chain(*stacks)))
    else:
        longest = max(map(len, stacks))
        stacks = [stack for stack in stacks if 4 * len(stack) > longest]
        if len(stacks) == 1:
            stacks = [_with_substitutes(stacks[0], names)]
        stack = stacks[_series_index(_choices(stacks), options) if stacks[1:] else 0]
        chosen, kept = _one_of_grid(stack, options), list(itertools.chain(*stacks))
    return chosen, sorted({*files} - {name.file for name in kept})


def _has_decimals(files: list[Path]) -> bool:
    """Return whether dots are decimal points, which they are not if 1.10 follows 1.9."""
    fractions = {digits for file in files for digits in re.findall(r"\d\.(\d+)", file.stem)}
    is_padded = len({*map(len, fractions)}) == 1
    return is_padded or not any(digits[1:].endswith("0") for digits in fractions)


def _with_substitutes(stack: list[Name], names: list[Name]) -> list[Name]:
    """Add files that fill gaps in the stack, such as 004b for a missing 004."""
    first, last, held = stack[0], stack[-1], {tuple(name.numbers) for name in stack}
    return [
        name
        for name in names
        if name.words == first.words
        or (
            (name.words[:-1], tuple(name.numbers) in held) == (first.words[:-1], False)
            and first.numbers < name.numbers < last.numbers
        )
    ]


def _series_index(choices: list[Choice], options: ReadOptions) -> int:
    return options.series_index(choices, "stacks, or all of them end to end as 'all',")


def _counts_evenly(stacks: list[list[Name]], at: int) -> bool:
    numbers = [name.numbers[at] for stack in stacks for name in stack if name.numbers]
    steps = {round(after - before, 9) for before, after in itertools.pairwise(numbers)}
    return len(steps) <= 1 and min(steps, default=1) > 0


def _choices(stacks: list[list[Name]]) -> list[Choice]:
    stems = [" ".join(filter(None, re.split(r"[-_ .]+", " ".join(s[0].words)))) for s in stacks]
    return [
        Choice(str(at), f"{len(stack)} slices from {stack[0].file.name}", (stem, *stem.split()))
        for at, (stack, stem) in enumerate(zip(stacks, stems, strict=True))
    ]


def _one_of_grid(names: list[Name], options: ReadOptions) -> Stack:
    """Decide which varying number counts slices, and let the options choose among the others."""
    words = names[0].words
    counts = {at: len({name.numbers[at] for name in names}) for at in range(len(words) - 1)}
    varying = [at for at, count in counts.items() if count > 1]
    roles = {at: role for at in varying for role, tag in _TAGS.items() if tag.search(words[at])}
    if not varying:
        return Stack(names)
    untagged = [at for at in varying if at not in roles]
    tagged = [at for at in varying if roles.get(at) == "slice"]
    long = [at for at in untagged if counts[at] > _FEW]
    along = (tagged or long or sorted(untagged or varying, key=counts.__getitem__))[-1]
    others = [at for at in varying if at != along and counts[at] < len(names)]
    if len(names) in (counts[at] for at in varying) or _is_clock(names, along, others):
        others = [at for at in others if roles.get(at) == "channel"]
    elif untagged[1:] and not tagged and (long[1:] or along != untagged[-1]):
        warn(f"In {names[0].file.name}, {names[0].field(along)} is taken for the slice's number.")

    for role in (None, "channel", "timepoint"):
        if fields := [at for at in others if roles.get(at) == role]:
            names = _chosen(names, fields, role, options)
    names = sorted(names, key=lambda name: name.numbers[along]) if others else names
    rising = [at for at in tagged if _distinct_steps(names, at) < math.inf]
    return Stack(names, min(rising or varying, key=lambda at: _distinct_steps(names, at)))


def _is_clock(names: list[Name], along: int, others: list[int]) -> bool:
    """Detect a seconds field. It restarts each minute, but unlike slices not at the same value."""
    starts = {tuple(name.numbers[at] for at in others): name.numbers[along] for name in names[::-1]}
    is_short = all(len(name.digits[along]) == 2 and name.numbers[along] < 60 for name in names)
    return is_short and len({*starts.values()}) > 1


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
    if role == "channel" or "series" in options.applied:
        return stacks[options.channel_index(labels)]
    choices = [one._replace(aliases=(n,)) for one, n in zip(_choices(stacks), labels, strict=True)]
    return stacks[_series_index(choices, options)]


def _distinct_steps(names: list[Name], at: int) -> float:
    """Count a number's distinct increments. A counter has one or two, and a time stamp many."""
    steps = {round(b.numbers[at] - a.numbers[at], 9) for a, b in itertools.pairwise(names)}
    return len(steps) if min(steps, default=0) > 0 else math.inf
