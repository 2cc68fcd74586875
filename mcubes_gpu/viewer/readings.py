"""The figures that the panel shows of a surface. They are asked for seldom, and read late."""

import math
import time
from collections.abc import Callable, Hashable

import moderngl
import numpy as np

from mcubes_gpu.sources.statistics import STATISTICS_BYTES, Histogram, measure
from mcubes_gpu.viewer.readback import AsyncReadback
from mcubes_gpu.viewer.state import State

Reader = Callable[[], None]


class Probe:
    """Asks the GPU a question when its subject has changed, but only every so many seconds."""

    def __init__(self, state: State, readback: AsyncReadback, size: int, interval: float) -> None:
        self._readback, self._interval = readback, interval
        self._buffer = state.device.ctx.buffer(reserve=size, dynamic=True)
        self._subject: Hashable = None
        self._next = 0.0

    def ask(self, subject: Hashable, question: Callable[[moderngl.Buffer], Reader]) -> None:
        """`question` has the GPU fill a buffer, and gives the function that will read it."""
        if subject == self._subject or time.monotonic() < self._next:
            return
        read = question(self._buffer)
        self._subject, self._next, due = subject, math.inf, time.monotonic() + self._interval

        def answer() -> None:
            self._next = due
            read()

        self._readback.later(answer)


class Readings:
    def __init__(self, state: State, readback: AsyncReadback) -> None:
        self._state = state
        self.triangles: int | None = None
        self.histogram: Histogram | None = None
        self.hold_histogram = False  # while its marker is dragged
        self._counting = Probe(state, readback, 20, interval=0.3)
        self._binning = Probe(state, readback, STATISTICS_BYTES, interval=1.0)

    def refresh(self) -> None:
        """Call once the surface has been drawn."""
        state, classifier = self._state, self._state.surface.classifier
        self._counting.ask((classifier, classifier.revision), self._count)
        if not self.hold_histogram:
            moment = state.settings.time if state.source.animated else None
            self._binning.ask((state.source, moment, *state.settings.params.values()), self._bin)

    def _count(self, buffer: moderngl.Buffer) -> Reader:
        classifier = self._state.surface.classifier
        classifier.sum_triangles()
        classifier.device.ctx.copy_buffer(buffer, classifier.pyramid.command, 20)

        def read() -> None:
            self.triangles = int(np.frombuffer(buffer.read(), np.uint32)[4])

        return read

    def _bin(self, buffer: moderngl.Buffer) -> Reader:
        state = self._state
        source, settings, samples = state.source, state.settings, state.surface.samples
        if source.animated and state.playing:
            measure(state.device, samples, buffer, range=1 << 17, histogram=1 << 17)
        else:
            measure(state.device, samples, buffer, range=1 << 26, histogram=1 << 20)

        def read() -> None:
            low, high, counts = Histogram.read(buffer, samples.dtype)
            low, high = (source.encoding(settings).real(end) for end in (low, high))
            self.histogram = Histogram(
                *((high, low, counts[::-1]) if high < low else (low, high, counts))
            )

        return read
