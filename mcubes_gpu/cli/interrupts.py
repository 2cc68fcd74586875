"""Signal handling: Ctrl-C, `kill` and a hang-up end a command soon, with no partial file."""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any, Self

INTERRUPTED = 130
_GRACE = 1.0  # seconds that the command gets to end by itself
_DEFAULT_HANDLERS = (signal.SIG_DFL, signal.default_int_handler)


class Interrupts:
    """A signal is recorded at any time, but raised only between `allow` and `hold`.

    Python cannot raise during a driver call. So if the command owns the process, a watchdog thread
    ends it after a grace period.
    """

    def __init__(self, announce: Callable[[], None], owns_process: bool) -> None:
        self._announce, self._owns_process = announce, owns_process
        self.happened = self._raising = False
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                number = getattr(signal, name, None)
                if number and signal.getsignal(number) in _DEFAULT_HANDLERS:
                    self._previous[number] = signal.signal(number, self._handle)
            if self._owns_process:
                reader, self._writer = socket.socketpair()
                self._writer.setblocking(False)
                signal.set_wakeup_fd(self._writer.fileno())
                threading.Thread(target=self._watch, args=[reader], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.hold()
        if not self._owns_process:
            for number, handler in self._previous.items():
                signal.signal(number, handler)

    def allow(self) -> None:
        self._raising = True
        if self.happened:
            self._handle()

    def hold(self) -> None:
        self._raising = False

    def _handle(self, *_: object) -> None:
        self.happened = True
        if self._raising:
            self.hold()  # a second signal must not interrupt the clean-up
            raise KeyboardInterrupt

    def _watch(self, reader: socket.socket) -> None:
        while reader.recv(1)[0] not in self._previous:
            pass
        threading.Event().wait(_GRACE)
        with contextlib.suppress(Exception):
            self._announce()
        with contextlib.suppress(KeyError, AttributeError):  # it may not be imported yet
            sys.modules["mcubes_gpu.core.files"].discard_unfinished()
        os._exit(INTERRUPTED)
