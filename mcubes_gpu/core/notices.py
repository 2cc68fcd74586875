"""Thread-safe warnings: issuing ours, and silencing other libraries'.

`warnings.catch_warnings` cannot do this, since it swaps the whole process's filters.
"""

import contextlib
import inspect
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from mcubes_gpu.core.errors import printable

_listener: ContextVar[Callable[[str], object] | None] = ContextVar("warnings", default=None)


def warn(message: str) -> None:
    """Send `message` to the listener, or else issue a `UserWarning` at the user's calling line."""
    if (listener := _listener.get()) is not None:
        listener(printable(message))
        return
    frame, depth = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(("mcubes_gpu.", "contextlib")):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(printable(message), stacklevel=depth)


@contextlib.contextmanager
def warned_to(listener: Callable[[str], object]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def some_of(names: Iterable[object], limit: int = 4) -> str:
    every = list(map(str, names))
    rest = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(every[:limit]) + rest


class _ThreadLocalPattern(threading.local):
    """A warning filter's pattern. `match` is a built-in, so threads cannot switch inside it."""

    match: Any = frozenset[str]().__contains__


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Drop other libraries' warnings on this thread, and defer ours until the block ends."""
    pattern, ours = _ThreadLocalPattern(), list[str]()
    pattern.match = bool
    filters: Any = warnings.filters
    filters.insert(0, entry := ("ignore", pattern, Warning, None, 0))
    try:
        with warned_to(ours.append):
            yield
    finally:
        del pattern.match  # another thread may have copied the list
        with contextlib.suppress(ValueError):
            filters.remove(entry)
    for message in ours:
        warn(message)
