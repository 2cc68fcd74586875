"""The library's own context, for callers who bring none.

The context opens on first use, on a thread that does all its work. So calls from several threads
take turns, and a caller's current context is left alone.
"""

import atexit
import contextvars
import os
import threading
from collections.abc import Callable
from typing import TypeVar

from mcubes_gpu.core import Error
from mcubes_gpu.core.worker import Worker
from mcubes_gpu.gl.context import open_headless
from mcubes_gpu.gl.device import Device

T = TypeVar("T")


class SharedDevice(Device):
    """A device that any thread may use, through `call` or `on_thread`."""

    _transfers = {}

    def __init__(self, worker: Worker, gpu: int | None) -> None:
        super().__init__(open_headless(gpu))
        self._worker = worker
        self._process, self._thread = os.getpid(), threading.get_ident()
        self._deferred: list[Callable[[], object]] = []
        self._framebuffer = self.ctx.simple_framebuffer((1, 1))
        self.unbind()

    def unbind(self) -> None:
        self._framebuffer.use()

    def on_thread(self, work: Callable[[], T]) -> T:
        if os.getpid() != self._process:
            raise Error(
                "OpenGL does not survive a fork, and this process's parent had already used it. "
                'Start processes with multiprocessing.get_context("spawn").'
            )
        if threading.get_ident() == self._thread:
            return work()
        context = contextvars.copy_context()  # so that progress is still reported
        cancelled = threading.Event()
        try:
            return self._worker.submit(lambda: context.run(self._job, work, cancelled)).result()
        finally:
            cancelled.set()  # after Ctrl-C, the work ends at its next slab

    def defer(self, work: Callable[[], object]) -> None:
        """Run `work` before the next call. This takes no lock, so a finalizer may use it."""
        self._deferred.append(work)

    def _job(self, work: Callable[[], T], cancelled: threading.Event) -> T:
        self.submitter.cancelled = cancelled
        while self._deferred:
            self._deferred.pop()()
        return work()


_lock, _worker = threading.Lock(), Worker("mcubes-gpu")
atexit.register(_worker.wait)  # a driver may crash if it is unloaded in the midst of work
_device: SharedDevice | None = None


def shared_device(gpu: int | None = None) -> SharedDevice:
    """Return the shared device, which the first call opens on its `gpu`."""
    global _device
    with _lock:
        if _device is None:
            _device = _worker.submit(SharedDevice, _worker, gpu).result()
        return _device
