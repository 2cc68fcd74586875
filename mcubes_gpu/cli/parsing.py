"""Parsing a command line, and running the command that it names."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from mcubes_gpu import __version__
from mcubes_gpu.cli.commands import capture, export, render, view
from mcubes_gpu.cli.info import info
from mcubes_gpu.core import NoDisplayError, unused
from mcubes_gpu.flags.reading import add_flags, join_numbers, typed_flags, warn_of_repeats
from mcubes_gpu.flags.table import SOURCE_HELP

_COMMANDS = {run.__name__: run for run in (view, capture, render, export, info)}
_DEFAULT_SOURCES = {"view": "cayley", "capture": "cayley", "info": None}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        # "-1e-3", "-1,1" and "-x^2+y" are values, not flags.
        self._negative_number_matcher = re.compile(r"-[^-oh]")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def run(given: Sequence[str]) -> None:
    words = join_numbers(given)
    if not words or words[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "view")
    flags = _parser().parse_args(words)
    typed = typed_flags(words, flags.command)
    flags.given = list(dict.fromkeys(flag.dest for flag in typed))
    try:
        if flags.command == "view":  # before the window opens
            warn_of_repeats(typed, flags)
        _COMMANDS[flags.command](flags)
        warn_of_repeats(typed, flags)  # not before, so that a failure is all that is said
    except NoDisplayError:
        if given:
            raise
        print("There is no display for a window, so here is a short capture.", file=sys.stderr)
        folder = str(unused(Path("capture")))
        run(["capture", "--frames", "10", "--resolution", "96", "-o", folder])


def _parser() -> _Parser:
    parser = _Parser(
        prog="mcubes-gpu",
        description="Marching cubes on any OpenGL GPU. With no command, it opens the viewer.",
        epilog="Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"mcubes-gpu {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, work in _COMMANDS.items():
        command = commands.add_parser(name, help=work.__doc__, description=work.__doc__)
        source = command.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)
        if name in _DEFAULT_SOURCES:
            source.nargs, source.required, source.default = "?", False, _DEFAULT_SOURCES[name]
        add_flags(command, name)
    return parser
