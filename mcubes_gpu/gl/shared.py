"""The library's own context, for callers who bring none.

It is opened on first use, on a thread that does all its work. That makes calls from several
threads take turns, and leaves alone whatever context a caller has current.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mcubes_gpu.errors import Error
from mcubes_gpu.gl.context import open_headless
from mcubes_gpu.gl.device import Device

T = TypeVar("T")


class SharedDevice(Device):
    """A device that any thread may use, through `call`."""

    def __init__(self, worker: ThreadPoolExecutor) -> None:
        super().__init__(open_headless())
        self._worker = worker
        self._process = os.getpid()
        self._deferred: list[Callable[[], object]] = []
        self.ctx.simple_framebuffer((1, 1)).use()

    def call(self, work: Callable[[], T]) -> T:
        if os.getpid() != self._process:
            raise Error(
                "OpenGL does not survive a fork, and this process's parent had already used it. "
                'Start processes with multiprocessing.get_context("spawn").'
            )
        return self._worker.submit(self._catch_up_and, work).result()

    def defer(self, work: Callable[[], object]) -> None:
        """Do `work` before the next call. This takes no lock, so a finalizer may use it."""
        self._deferred.append(work)

    def _catch_up_and(self, work: Callable[[], T]) -> T:
        while self._deferred:
            self._deferred.pop()()
        return work()


_lock = threading.Lock()
_device: SharedDevice | None = None


def shared_device() -> SharedDevice:
    global _device
    with _lock:
        if _device is None:
            worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="mcubes-gpu")
            _device = worker.submit(SharedDevice, worker).result()
        return _device
