"""The command line's entry point. It catches Ctrl-C before anything slow is imported."""

import errno
import functools
import io
import os
import sys
from collections.abc import Callable, Sequence

from mcubes_gpu.cli.interrupts import INTERRUPTED, Interrupts

__all__: list[str] = []


def main(argv: Sequence[str] | None = None) -> int:
    say = functools.cache(_say)  # never repeat a message
    with Interrupts(lambda: say("Interrupted."), owns_process=argv is None) as interrupts:
        try:
            status, message = _run(sys.argv[1:] if argv is None else argv, interrupts, say)
        except BaseException as error:  # libraries may wrap a KeyboardInterrupt
            if not (interrupts.happened or isinstance(error, KeyboardInterrupt)):
                raise
            status, message = INTERRUPTED, "Interrupted."
        interrupts.hold()
        if message:
            say("Interrupted." if interrupts.happened else message)
        return INTERRUPTED if message and interrupts.happened else status


def _run(
    words: Sequence[str], interrupts: Interrupts, say: Callable[[str], None]
) -> tuple[int, str]:
    from mcubes_gpu.cli.parsing import run
    from mcubes_gpu.core import Error, progress, warned_to

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    interrupts.allow()
    try:
        with progress.reported_to(progress.bar), warned_to(lambda text: say(f"warning: {text}")):
            try:
                run(words)
            finally:
                print(end="", flush=True)
    except Error as error:
        return 1, str(error)
    except MemoryError:
        return 1, "There is not enough memory for this. Use a smaller grid."
    except OSError as error:
        if error.filename or error.errno not in (errno.EPIPE, errno.ENOSPC):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        return 1, "" if error.errno == errno.EPIPE else f"Cannot print: {error.strerror}."
    return 0, ""


def _say(message: str) -> None:
    print(f"mcubes-gpu: {message}", file=sys.stderr, flush=True)
