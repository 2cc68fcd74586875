"""The library's own context, for callers who bring none.

The context opens on first use, on a thread that does all its work. So calls from several threads
take turns, and a caller's current context is left alone.
"""

import atexit
import contextvars
import threading
from collections.abc import Callable
from typing import TypeVar

from mcubes_gpu.core.worker import Worker
from mcubes_gpu.gl.context import open_headless
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.forking import check_not_forked

T = TypeVar("T")


class SharedDevice(Device):
    """A device that any thread may use, through `call` or `on_thread`."""

    _transfers = {}

    def __init__(self, worker: Worker, gpu: int | None) -> None:
        super().__init__(open_headless(gpu))
        self._worker = worker
        self._thread = threading.get_ident()
        self._framebuffer = self.ctx.simple_framebuffer((1, 1))
        self.unbind()

    def unbind(self) -> None:
        self._framebuffer.use()

    def on_thread(self, work: Callable[[], T]) -> T:
        check_not_forked()
        if threading.get_ident() == self._thread:
            return work()
        context = contextvars.copy_context()  # so that progress is still reported
        cancelled = threading.Event()
        try:
            return self._worker.submit(lambda: context.run(self._job, work, cancelled)).result()
        finally:
            cancelled.set()  # after Ctrl-C, the work ends at its next slab

    def release(self) -> None:
        """Keep the programs and the spare memory, which other callers share."""

    def _job(self, work: Callable[[], T], cancelled: threading.Event) -> T:
        self.submitter.cancelled = cancelled
        self._run_deferred()
        return work()


_lock, _worker = threading.Lock(), Worker("mcubes-gpu")
atexit.register(_worker.wait)  # a driver may crash if it is unloaded in the midst of work
_device: SharedDevice | None = None


def shared_device(gpu: int | None = None) -> SharedDevice:
    """Return the shared device, which the first call opens on its `gpu`."""
    global _device
    check_not_forked()
    with _lock:
        if _device is None:
            _device = _worker.submit(SharedDevice, _worker, gpu).result()
        return _device
