"""The figures that the panel shows of a surface. They are asked for seldom, and read late."""

import moderngl
import numpy as np

from mcubes_gpu.sources.statistics import STATISTICS_BYTES, Histogram, measure
from mcubes_gpu.viewer.readback import AsyncReadback, Probe, Reader
from mcubes_gpu.viewer.state import State


class Readings:
    def __init__(self, state: State, readback: AsyncReadback) -> None:
        self._state = state
        self.triangles: int | None = None
        self.histogram: Histogram | None = None
        self.hold_histogram = False  # while its marker is dragged
        self._counting = Probe(readback, 20, interval=0.3)
        self._binning = Probe(readback, STATISTICS_BYTES, interval=1.0)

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
            measure(samples, buffer, range=1 << 17, histogram=1 << 17)
        else:
            measure(samples, buffer, range=1 << 26, histogram=1 << 20)

        def read() -> None:
            low, high, counts = Histogram.read(buffer, samples.dtype)
            low, high = (source.encoding(settings).real(end) for end in (low, high))
            in_order = counts[::-1] if high < low else counts
            self.histogram = Histogram(min(low, high), max(low, high), in_order)

        return read
