"""The figures that the panel shows of a surface. They are asked for seldom, and read late."""

from collections.abc import Callable

import numpy as np

from mcubes_gpu.gl import Arena
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.samples.histogram import Histogram, measure
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY
from mcubes_gpu.viewer.readback import AsyncReadback, Probe, Reader
from mcubes_gpu.viewer.state import ViewerState


class Readings:
    def __init__(self, state: ViewerState, readback: AsyncReadback) -> None:
        self._state = state
        self._counts: list[int] = []  # each level's triangles
        self.histogram: Histogram | None = None
        self.hold_histogram = False  # while its marker is dragged
        self._counting = Probe(readback, interval=0.3)
        self._binning = Probe(readback, interval=1.0)

    @property
    def triangles(self) -> int | None:
        """The selected level's number of triangles."""
        return next(iter(self._counts[self._state.selected :]), None)

    @property
    def all_triangles(self) -> int | None:
        return sum(self._counts) if self._counts else None

    def refresh(self) -> None:
        """Ask for new figures, once the surface has been drawn."""
        state = self._state
        classifiers = [surface.classifier for surface in state.live.surfaces]
        self._counting.ask(tuple((c, c.revision, c.topology) for c in classifiers), self._count)
        if not self.hold_histogram:
            moment = state.settings.time if state.source.animated else None
            self._binning.ask((state.source, moment, *state.settings.params.values()), self._bin)

    def _count(self, arena: Arena) -> Reader:
        readers = [_counted(surface, arena) for surface in self._state.live.surfaces]
        return lambda: setattr(self, "_counts", [read() for read in readers])

    def _bin(self, arena: Arena) -> Reader:
        state = self._state
        source, settings, samples = state.source, state.settings, state.surface.samples
        encoding = samples.encoding(settings)
        samples = samples if samples.nodes is None else samples.nodes.centres
        if source.animated and state.playing:
            stored = measure(samples, arena, ranged=1 << 17, binned=1 << 17)
        else:
            stored = measure(samples, arena, ranged=1 << 26, binned=1 << 20)

        def read() -> None:
            low, high, counts = stored()
            low, high = map(encoding.real, (low, high))
            if high < low:
                low, high, counts = high, low, counts[::-1]
            self.histogram = Histogram(low, high, counts)

        return read


def _counted(surface: Surface, arena: Arena) -> Callable[[], int]:
    classifier, buffer = surface.classifier, arena.buffer(4)
    if classifier.topology != DEFAULT_TOPOLOGY:  # the pyramid counts by the case table
        count = surface.build(INDEXED_MODE).count()
        return lambda: count
    classifier.sum_triangles()
    classifier.device.copy_buffer(classifier.pyramid.top_totals, buffer, 4)

    def read() -> int:
        classifier.device.read(buffer, total := np.empty(1, np.uint32))
        return int(total[0])

    return read
