"""Slow work that runs in the background, so that frames go on."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from mcubes_gpu.core import reported_to, warned_to
from mcubes_gpu.core.worker import settle


class _AbandonedError(BaseException):
    pass


class Task:
    """Work on a thread of its own. The window's thread calls `then` with the result.

    Work that calls a user's function is done `here` instead.
    """

    def __init__(
        self,
        title: str,
        work: Callable[[], Any],
        then: Callable[[Any], None] = lambda _: None,
        here: bool = False,
    ) -> None:
        self.title, self.then = title, then
        self.progress: float | None = None
        self.outcome: Future[Any] = Future()
        self.is_abandoned = False
        self.warnings: list[str] = []
        if here:
            self._run(work)
        else:
            threading.Thread(target=self._run, args=[work], daemon=True).start()

    def abandon(self) -> None:
        """Stop at the next step."""
        self.is_abandoned = True

    def _run(self, work: Callable[[], Any]) -> None:
        with reported_to(self._follow), warned_to(self.warnings.append):
            settle(self.outcome, work)

    def _follow(self, steps: Sequence[Any], description: str) -> Iterator[Any]:
        for done, step in enumerate(steps):
            if self.is_abandoned:
                raise _AbandonedError
            self.progress = done / len(steps)
            yield step
        self.progress = None
