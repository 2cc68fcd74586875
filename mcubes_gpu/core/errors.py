"""The errors that a user can cause, and the checks that several layers share."""

import difflib
import importlib
import math
import numbers
import re
import sys
from collections.abc import Iterable
from typing import Any

_MAX_FLOAT: Any = sys.float_info.max
# These are control codes, line breaks, changes of writing direction, and what XML cannot hold.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Error(Exception):
    """An error that the user can fix. The message says what was found and what to do."""


class InputError(Error, ValueError):
    """A bad value, formula, scene or file."""


class TooLargeError(InputError):
    """The input is more than the GPU can hold at once."""


class NoDisplayError(Error):
    def __init__(self, reason: str) -> None:
        super().__init__(f"There is no display for a window ({reason}). Try render or capture.")


def missing_extra(what: str, extra: str) -> Error:
    return Error(f'This needs {what}. In the project\'s folder, run: pip install ".[{extra}]"')


def import_extra(module: str, what: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise missing_extra(what, extra) from None


def finite(name: str, value: object) -> float:
    """Return `value` as a finite Python number. Integers stay integers, and so stay exact."""
    if (type(value) is float or type(value) is int) and -_MAX_FLOAT <= value <= _MAX_FLOAT:
        return value  # a fast path, as this runs every frame
    if getattr(value, "shape", None) == ():
        value = value.item()  # type: ignore[attr-defined]
    if not isinstance(value, numbers.Real) or not -_MAX_FLOAT <= value <= _MAX_FLOAT:
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def whole(name: str, value: object, maximum: int, minimum: int = 0) -> int:
    if not isinstance(value, numbers.Integral) or not minimum <= int(value) <= maximum:
        allowed = f"a whole number from {minimum} to {maximum:,}"
        raise InputError(f"{name} must be {allowed}, not {value!r}.")
    return int(value)


def check_memory(size: int, what: str, advice: str = "") -> None:
    """Raise if `size` bytes exceed the free memory, before the system kills the process."""
    if size > 64 << 20:
        import psutil

        if size > (free := psutil.virtual_memory().available):
            needs = f"needs {byte_size(size)}, and {byte_size(free)} of memory is free"
            raise InputError(f"{what} {needs}. {advice}".strip())


def one_of(name: str, value: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a " Did you mean ...?" sentence for a misspelt word, or an empty string."""
    near = difflib.get_close_matches(word.lower(), list(known), n=3)
    return f" Did you mean {' or '.join(near)}?" if near else ""


def printable(text: str) -> str:
    """Replace control characters, which could upset a terminal, a title bar or a file."""
    return _UNPRINTABLE.sub("?", text)


def one_line(text: str) -> str:
    """Join lines, and shorten runs of plain spaces. Other spaces may be part of a name."""
    return re.sub(r"\s+", " ", text, flags=re.ASCII).strip(" ")


def cause_of(error: BaseException) -> str:
    return printable(one_line(f"{type(error).__name__}: {error}")[:400])


def dimensions(shape: Iterable[int]) -> str:
    return "x".join(map(str, shape))


def coordinates(values: Iterable[float], digits: int = 6) -> str:
    return f"({', '.join(f'{value:.{digits}g}' for value in values)})"


def decimals_for(size: float, figures: int) -> int:
    """Return the decimal places that leave a number of this size so many significant figures."""
    return figures - 1 - math.floor(math.log10(size))


def byte_size(count: float) -> str:
    power = min(4, int(math.log10(max(count, 1))) // 3)
    return f"{count / 1000**power:,.{min(power, 1)}f} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"
