"""The figures that the panel shows of a surface. They are asked for seldom, and read late."""

import numpy as np

from mcubes_gpu.gl import Arena
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY
from mcubes_gpu.sources.statistics import Histogram, measure
from mcubes_gpu.viewer.readback import AsyncReadback, Probe, Reader
from mcubes_gpu.viewer.state import State


class Readings:
    def __init__(self, state: State, readback: AsyncReadback) -> None:
        self._state = state
        self.triangles: int | None = None
        self.histogram: Histogram | None = None
        self.hold_histogram = False  # while its marker is dragged
        self._counting = Probe(readback, interval=0.3)
        self._binning = Probe(readback, interval=1.0)

    def refresh(self) -> None:
        """Call once the surface has been drawn."""
        state, classifier = self._state, self._state.surface.classifier
        self._counting.ask((classifier, classifier.revision, classifier.topology), self._count)
        if not self.hold_histogram:
            moment = state.settings.time if state.source.animated else None
            self._binning.ask((state.source, moment, *state.settings.params.values()), self._bin)

    def _count(self, arena: Arena) -> Reader:
        classifier, buffer = self._state.surface.classifier, arena.buffer(4)
        if classifier.topology != DEFAULT_TOPOLOGY:  # the pyramid counts by the case table
            count = self._state.surface.build(INDEXED_MODE).count()
            return lambda: setattr(self, "triangles", count)
        classifier.sum_triangles()
        classifier.device.ctx.copy_buffer(buffer, classifier.pyramid.top_totals, 4)

        def read() -> None:
            classifier.device.read(buffer, total := np.empty(1, np.uint32))
            self.triangles = int(total[0])

        return read

    def _bin(self, arena: Arena) -> Reader:
        state = self._state
        source, settings, samples = state.source, state.settings, state.surface.samples
        samples = samples if samples.nodes is None else samples.nodes.centres
        if source.animated and state.playing:
            stored = measure(samples, arena, ranged=1 << 17, binned=1 << 17)
        else:
            stored = measure(samples, arena, ranged=1 << 26, binned=1 << 20)

        def read() -> None:
            low, high, counts = stored()
            low, high = (source.encoding(settings).real(end) for end in (low, high))
            in_order = counts[::-1] if high < low else counts
            self.histogram = Histogram(min(low, high), max(low, high), in_order)

        return read
