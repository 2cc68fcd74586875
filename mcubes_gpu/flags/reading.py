"""Reading a command line's flags into typed options."""

import argparse
import collections
import re
from argparse import Namespace
from collections.abc import Sequence

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.filters.color_source import color_source
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.flags.table import FLAGS, ROWS, Flag
from mcubes_gpu.flags.values import split
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Resolution
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LabelOptions, LiveOptions, Options, choose_mode
from mcubes_gpu.rendering.style import Overlays, Slicing, Style
from mcubes_gpu.sources.options import SourceOptions

_NUMBERS = re.compile(r"[-+]?\.?\d[-+\d.,eE]*([cmnu]m)?|[-+]?inf")
_FOR_SEVERAL = {
    "--label": "For several labels, export with --all-labels.",
    "--level": "For several levels, give --surface once for each.",
}


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    """Add a command's flags. Those of other commands read as if they were left out."""
    parser.set_defaults(command=command, **{flag.dest: flag.default for flag in ROWS})
    for heading, rows in FLAGS.items():
        group = parser.add_argument_group(heading)
        for flag in rows:
            if command in flag.commands:
                group.add_argument(*flag.names, **flag.settings)


def join_numbers(words: Sequence[str]) -> list[str]:
    """Turn `--bounds -1 1` into `--bounds -1,1`: a list of arguments would swallow the source."""
    joined: list[str] = []
    numbers = {flag.names[-1]: flag.numbers for flag in ROWS}
    for word in words:
        room = numbers.get(joined[-2], 0) if len(joined) > 1 else 0
        if room and len(split(joined[-1])) < room and _NUMBERS.fullmatch(word):
            joined[-1] += f",{word}"
        else:
            joined.append(word)
    return joined


def typed_flags(words: Sequence[str], command: str) -> list[Flag]:
    """List the flags that were typed, with repeats. argparse cannot tell them from defaults."""
    rows = [row for row in ROWS if command in row.commands]
    named = {name: row for row in rows for name in (*row.names, f"--no-{row.names[-1][2:]}")}
    starts = [word.partition("=")[0] if word.startswith("--") else word[:2] for word in words]
    return [named[start] for start in starts if start in named]


def warn_of_repeats(typed: Sequence[Flag], flags: Namespace) -> None:
    repeatable = ("append", "store_true")
    names = [row.names[-1] for row in typed if row.settings.get("action") not in repeatable]
    names += [f"--param {name}" for name, _ in flags.params]
    for name, count in collections.Counter(names).items():
        if count > 1:
            advice = _FOR_SEVERAL.get(name, "Give it once.")
            warn(f"{name} is given {count} times, and all but the last are ignored. {advice}")


def read_options(flags: Namespace, resolution: Resolution | None) -> Options:
    source = SourceOptions(
        resolution,
        flags.bounds,
        flags.closed or flags.all_labels,
        flags.label,
        flags.blur,
        flags.lipschitz,
        flags.radius,
        _read_options(flags),
        flags.crop,
        flags.unit,
        flags.resample,
    )
    filters = FilterOptions(
        flags.smooth,
        flags.shared_walls,
        flags.fill,
        flags.min_volume,
        flags.largest,
        flags.triangles,
        flags.tolerance,
        color_source(flags.color_by, flags.color_channel, flags.source, source.reading),
        flags.colormap,
        flags.limits,
        flags.threshold,
        flags.bar_title,
        flags.offset,
        flags.hollow,
        flags.scale,
    )
    levels = LevelOptions(flags.level, flags.inside, flags.surfaces, flags.lobes)
    live = LiveOptions(flags.time, dict(flags.params), flags.topology, flags.sharp)
    options = Options(source, levels, live, filters, _label_options(flags), flags.brick)
    return options if flags.command in ("capture", "info") else options.for_showing(flags.source)


def read_style(flags: Namespace, options: Options) -> Style:
    mode = choose_mode(flags.mode, None if flags.spheres else options.needs_indexed_mode)
    slicing = Slicing(tuple(flags.planes), flags.slices, flags.window)
    return Style(mode, flags.shading, flags.clip, flags.spheres, slicing, flags.atoms)


def read_overlays(flags: Namespace) -> Overlays:
    return Overlays(flags.box, flags.scale_bar, flags.background, flags.transparent, flags.legend)


def _read_options(flags: Namespace) -> ReadOptions | None:
    layout = (flags.spacing, flags.shape, flags.dtype, flags.axes)
    reading = ReadOptions(flags.timepoint or 0, flags.series, *layout, flags.channel)
    return None if flags.timepoint is None and reading == ReadOptions() else reading


def _label_options(flags: Namespace) -> LabelOptions | None:
    if flags.all_labels:
        return LabelOptions(flags.labels, flags.names, flags.table)
    for flag in FLAGS["labels"]:
        if getattr(flags, flag.dest) and flags.command in flag.commands:
            raise InputError(f"{flag.names[0]} goes with --all-labels.")
    return None
