"""Command lines, read into options and written from them, by one table of flags."""

import argparse
import re
from collections.abc import Iterator, Sequence

import numpy as np

from mcubes_gpu.fields.parameters import spelled
from mcubes_gpu.flags.table import FILTERS, FLAGS, ROWS
from mcubes_gpu.flags.values import split
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE
from mcubes_gpu.meshing.options import Arguments, Options, pick
from mcubes_gpu.rendering.style import Clip, Style

_NUMBERS = re.compile(r"[-+]?\.?\d[-+\d.,eE]*|[-+]?inf")


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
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


def surface_options(flags: Arguments) -> Options:
    given = {name: value for name, value in flags.items() if value is not None}
    given["closed"] = given.get("closed") or given.get("all_labels", False)
    return Options.of({**given, "params": dict(given.get("params", ()))}, FILTERS)


def surface_style(flags: Arguments, options: Options) -> Style:
    mode = flags["mode"] or (INDEXED_MODE if options.indexed_only else DEFAULT_MODE)
    return pick(Style, flags, mode=mode)


def spell(command: str, arguments: Arguments) -> Iterator[str]:
    """The words for those of the arguments that `command` takes, and would not assume."""
    for flag in ROWS:
        name, default = flag.names[0], flag.settings.get("default")
        value = arguments.get(flag.dest)
        if command not in flag.commands or value is None:
            continue
        if isinstance(default, bool):
            if bool(value) != default:
                yield name if value else f"--no-{name[2:]}"
        elif isinstance(value, dict):
            for key, one in value.items():
                yield from (name, f"{key}={spelled(one)}")
        elif flag.settings.get("action") == "append":
            for one in value:
                yield from (name, str(one))
        elif default is None or value != default:
            yield from (name, _text(value))


def _text(value: object) -> str:
    parts = [value] if isinstance(value, Clip) else np.ravel(np.array(value, dtype=object))
    return ",".join(map(str, parts))
