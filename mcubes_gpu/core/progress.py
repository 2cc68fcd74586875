"""Progress reports on long work. Nothing is shown unless a listener is set."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Listener = Callable[[Sequence[Any], str], Iterable[Any]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def track(steps: Sequence[T], description: str) -> Iterable[T]:
    listener = _listener.get()
    return steps if listener is None else listener(steps, description)


@contextlib.contextmanager
def reported_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def bar(steps: Sequence[T], description: str) -> Iterable[T]:
    """Show a progress bar on stderr after a delay. It updates seldom unless that is a terminal."""
    if len(steps) < 2:
        return steps
    from tqdm import tqdm

    interval = 0.2 if sys.stderr is not None and sys.stderr.isatty() else 5
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    return tqdm(steps, description, leave=False, delay=0.4, mininterval=interval, bar_format=layout)
