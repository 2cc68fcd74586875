"""A thread that takes jobs in turn."""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Unlike a `ThreadPoolExecutor`, it still takes jobs once the main thread has ended."""

    def __init__(self, name: str) -> None:
        self._name, self._process = name, 0
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def submit(self, work: Callable[..., T], *arguments: object) -> Future[T]:
        """The first job starts the thread, so it must not race with another."""
        if self._process != os.getpid():
            self._process, self._jobs = os.getpid(), queue.SimpleQueue()
            threading.Thread(target=self._serve, name=self._name, daemon=True).start()
        self._jobs.put((outcome := Future[T](), work, arguments))
        return outcome

    def wait(self) -> None:
        """Until the jobs so far are done."""
        if self._process == os.getpid():
            self.submit(object).result()

    def close(self) -> None:
        self.wait()
        self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            settle(job[0], job[1], *job[2])
            del job  # which would keep its arrays alive until the next


def settle(outcome: Future[T], work: Callable[..., T], *arguments: object) -> None:
    try:
        outcome.set_result(work(*arguments))
    except BaseException as error:
        outcome.set_exception(error)
