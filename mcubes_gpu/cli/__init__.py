"""The command line: parsing it, and reporting how the command ended."""

import argparse
import contextlib
import io
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from mcubes_gpu import __version__
from mcubes_gpu.cli.commands import capture, export, info, render, view
from mcubes_gpu.core import Error, NoDisplayError, bar, reported_to, unused
from mcubes_gpu.flags import add_flags, join_numbers
from mcubes_gpu.flags.table import SOURCE_HELP

__all__: list[str] = []

_COMMANDS = {run.__name__: run for run in (view, capture, render, export, info)}
_DEFAULT_SOURCES = {"view": "cayley", "capture": "cayley", "info": None}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        # "-1e-3", "-1,1" and "-x^2+y" are values, not flags.
        self._negative_number_matcher = re.compile(r"-[^-oh]")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = join_numbers(sys.argv[1:] if argv is None else argv)
    bare = not words
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if bare or words[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "view")
    try:
        with warnings.catch_warnings(), reported_to(bar), _ended_tidily():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            _run(words, bare)
    except Error as error:
        _say(str(error))
        return 1
    except MemoryError:
        _say("There is not enough memory for this. Use a smaller grid.")
        return 1
    except KeyboardInterrupt:
        _say("Interrupted.")
        return 130
    return 0


def _run(words: Sequence[str], bare: bool = False) -> None:
    flags = vars(_parser().parse_args(words))
    try:
        _COMMANDS[flags["command"]](flags)
    except NoDisplayError:
        if not bare:
            raise
        print("There is no display for a window, so here is a short capture.", file=sys.stderr)
        folder = str(unused(Path("capture")))
        _run(["capture", "--frames", "10", "--resolution", "96", "-o", folder])


@contextlib.contextmanager
def _ended_tidily() -> Iterator[None]:
    """Take `kill` and a closed terminal as Ctrl-C, so that no partial file stays behind."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    taken = [n for n in numbers if in_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _parser() -> _Parser:
    parser = _Parser(
        prog="mcubes-gpu",
        description="Marching cubes on any OpenGL GPU. With no command, it opens the viewer.",
        epilog="Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"mcubes-gpu {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, run in _COMMANDS.items():
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        source = command.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)
        if name in _DEFAULT_SOURCES:
            source.nargs, source.required, source.default = "?", False, _DEFAULT_SOURCES[name]
        add_flags(command, name)
    return parser


def _say(message: str) -> None:
    print(f"mcubes-gpu: {message}", file=sys.stderr)
