"""Warning the user, and hushing other libraries, with no effect on any other thread.

`warnings.catch_warnings` would do neither: it swaps the whole process's filters.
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
    """Tell whoever listens, or else give a `UserWarning` from the caller's own line."""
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
    """A list that stays short enough for a message."""
    every = list(map(str, names))
    rest = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(every[:limit]) + rest


class _OnOneThread(threading.local):
    """Stands for a filter's pattern. `match` is built in, so no thread is switched within it."""

    match: Any = frozenset[str]().__contains__


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Drop the warnings that a library gives on this thread. Our own come afterwards."""
    pattern, ours = _OnOneThread(), list[str]()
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
