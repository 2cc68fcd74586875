"""Ctrl-C, `kill` and a closed terminal, which all end a command soon and with no partial file."""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any, Self

INTERRUPTED = 130
_GRACE = 1.0  # seconds, for the command to end by itself


class Interrupts:
    """A signal is noted at any time, but raised only between `allow` and `hold`.

    Python raises only once a driver's call has returned. So where the process is the command's own,
    a thread ends it after a moment whatever it is doing.
    """

    def __init__(self, announce: Callable[[], None], owns_process: bool) -> None:
        self._announce, self._owns_process = announce, owns_process
        self.happened = self._raising = False
        self._usual: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                number = getattr(signal, name, None)
                if number and signal.getsignal(number) in (
                    signal.SIG_DFL,
                    signal.default_int_handler,
                ):
                    self._usual[number] = signal.signal(number, self._note)
            if self._owns_process:
                heard, self._told = socket.socketpair()
                self._told.setblocking(False)
                signal.set_wakeup_fd(self._told.fileno())
                threading.Thread(target=self._watch, args=[heard], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.hold()
        if not self._owns_process:
            for number, handler in self._usual.items():
                signal.signal(number, handler)

    def allow(self) -> None:
        self._raising = True
        if self.happened:
            self._note()

    def hold(self) -> None:
        self._raising = False

    def _note(self, *_: object) -> None:
        self.happened = True
        if self._raising:
            self.hold()  # a second one must not stop the tidying
            raise KeyboardInterrupt

    def _watch(self, heard: socket.socket) -> None:
        while heard.recv(1)[0] not in self._usual:
            pass
        threading.Event().wait(_GRACE)
        with contextlib.suppress(Exception):
            self._announce()
        with contextlib.suppress(KeyError, AttributeError):  # it may not be imported yet
            sys.modules["mcubes_gpu.core.files"].discard_unfinished()
        os._exit(INTERRUPTED)
