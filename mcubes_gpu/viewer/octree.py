"""The overlay of occupied and empty space: the octrees of the blocks with and without a surface."""

import numpy as np

from mcubes_gpu.core import Box, Mask
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import Arena, Pass
from mcubes_gpu.parallel.spatial import regions
from mcubes_gpu.rendering.lines import cuboids
from mcubes_gpu.rendering.style import Lines
from mcubes_gpu.viewer.readback import AsyncReadback, Probe, Reader
from mcubes_gpu.viewer.state import ViewerState
from mcubes_gpu.viewer.tasks import Task

_MAX_BLOCKS = 16  # along each side
_EMPTY, _OCCUPIED = (0.20, 0.27, 0.38), (0.98, 0.86, 0.55)


class Octree:
    """Reads the blocks late and makes the trees in the background, so that no frame waits."""

    def __init__(self, state: ViewerState, readback: AsyncReadback) -> None:
        self._state = state
        self.is_shown = False
        self._probe = Probe(readback, interval=0.3)
        self._making: Task | None = None
        self._lines: Lines | None = None

    def mark(self) -> None:
        """Put the latest trees into the picture."""
        state = self._state
        if self._making is not None and self._making.outcome.done():
            done, self._making = self._making, None
            with state.reporting():
                self._lines = done.outcome.result()
        state.overlay(octree=self._lines if self.is_shown and state.has_level else None)

    def refresh(self) -> None:
        """Ask for new blocks, once the surface has been drawn."""
        if self.is_shown and self._making is None:
            classifier = self._state.surface.classifier
            self._probe.ask((classifier, classifier.revision), self._occupancy)

    def _occupancy(self, arena: Arena) -> Reader:
        classifier, device = self._state.surface.classifier, self._state.device
        classifier.classify(self._state.settings, every_word=True)
        side = 1 << ((max(classifier.size) - 2) // _MAX_BLOCKS).bit_length()
        counts = [-(-(count - 1) // side) for count in classifier.size]
        inputs = {**classifier.inputs, "block_counts": counts, "block_side": side}
        blocks = np.empty(counts[::-1], np.uint32)
        buffer = arena.buffer(blocks.nbytes)
        device.run(Pass("viewer/occupancy.pass.glsl"), blocks.size, inputs, {"occupied": buffer})

        def read() -> None:
            device.read(buffer, blocks)
            grid, box = classifier.source.grid, classifier.box
            self._making = Task("Outlining", lambda: _outlines(blocks != 0, side, grid, box))

        return read


def _outlines(occupied: Mask, side: int, grid: Grid, box: Box) -> Lines:
    parts = []
    for mask, color in ((occupied, _OCCUPIED), (~occupied, _EMPTY)):
        origins, sizes = regions(mask)
        low = origins * side + [extent.start for extent in box]
        ends = np.clip([low, low + side * sizes[:, None]], 0, np.subtract(grid.shape, 1))
        parts.append(cuboids(grid, ends[0], ends[1], color))
    return Lines(np.concatenate(parts))
