"""The command line: one small module for each command, with no logic of its own.

A command's module declares its arguments in `add_arguments`, and imports what does the work only
in `run`, so that `--help` stays quick.
"""

import contextlib
import io
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence

from mcubes_gpu import __version__
from mcubes_gpu.cli import capture, export, info, render, view
from mcubes_gpu.cli.arguments import Parser, join_numbers
from mcubes_gpu.core.errors import Error
from mcubes_gpu.core.progress import bar, reported_to

__all__: list[str] = []

_COMMANDS = {"view": view, "capture": capture, "render": render, "export": export, "info": info}


def main(argv: Sequence[str] | None = None) -> int:
    words = join_numbers(sys.argv[1:] if argv is None else argv)
    bare = not words
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if bare or words[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "view")
    args = _parser().parse_args(words)
    args.bare = bare
    try:
        with warnings.catch_warnings(), reported_to(bar), _ended_tidily():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            _COMMANDS[args.command].run(args)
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


def _parser() -> Parser:
    parser = Parser(
        prog="mcubes-gpu",
        description="Marching cubes on any OpenGL GPU. With no command, it opens the viewer.",
        epilog="Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"mcubes-gpu {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        module.add_arguments(
            commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        )
    return parser


def _say(message: str) -> None:
    print(f"mcubes-gpu: {message}", file=sys.stderr)
