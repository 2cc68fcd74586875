"""A worker thread with a job queue, and a parallel loop over a few such threads."""

import contextvars
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_THREADS = 8  # more would only wait for memory


class Worker:
    """A job thread. Unlike `ThreadPoolExecutor`, it takes jobs after the main thread has ended."""

    def __init__(self, name: str) -> None:
        self._name, self._process = name, 0
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def submit(self, work: Callable[..., T], *arguments: object) -> Future[T]:
        """Queue a job. The first call starts the thread, so it must not race with another."""
        if self._process != os.getpid():
            self._process, self._jobs = os.getpid(), queue.SimpleQueue()
            threading.Thread(target=self._serve, name=self._name, daemon=True).start()
        self._jobs.put((outcome := Future[T](), work, arguments))
        return outcome

    def wait(self) -> None:
        if self._process == os.getpid():
            self.submit(object).result()

    def close(self) -> None:
        self.wait()
        self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            settle(job[0], job[1], *job[2])
            del job  # free its arrays without waiting for the next job


_helpers = [Worker("mcubes-gpu-helper") for _ in range(min(os.cpu_count() or 1, _MAX_THREADS) - 1)]
_sideline = Worker("mcubes-gpu-sideline")
_submitting = threading.Lock()


def share_out(work: Callable[[range], None], steps: range) -> None:
    """Call `work` with a part of `steps` on each core, and wait for all the calls.

    This suits NumPy, which releases the GIL. The threads inherit the caller's `numpy.errstate`.
    """
    length = -(-len(steps) // (1 + len(_helpers)))
    own, *others = (steps[start : start + length] for start in range(0, len(steps), length))
    with _submitting:
        pairs = zip(_helpers, others, strict=False)
        jobs = [helper.submit(contextvars.copy_context().run, work, part) for helper, part in pairs]
    try:
        work(own)
    finally:
        wait(jobs)
    for job in jobs:
        job.result()


def aside(work: Callable[[], T]) -> Future[T]:
    """Hand NumPy's `work` to another thread, which begins it when this one releases the GIL."""
    with _submitting:
        return _sideline.submit(work)


def settle(outcome: Future[T], work: Callable[..., T], *arguments: object) -> None:
    try:
        outcome.set_result(work(*arguments))
    except BaseException as error:
        outcome.set_exception(error)
