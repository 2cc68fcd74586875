"""The pyramid inspector: heat maps of the tiers, and one triangle's traversal."""

from typing import NamedTuple

import moderngl
import numpy as np

from mcubes_gpu.gl import Arena, Pass
from mcubes_gpu.parallel.pyramid import FAN_OUT, tier_start
from mcubes_gpu.viewer.readback import AsyncReadback, Probe, Reader
from mcubes_gpu.viewer.state import ViewerState

MAP_SIDE = 64
MAX_TIERS = 16


class Step(NamedTuple):
    node: int  # its number within its tier
    rank: int  # the triangle's number among the node's
    children: list[int]  # their totals
    chosen: int


class Traversal(NamedTuple):
    steps: list[Step]
    word: int
    rank_in_word: int
    cell: tuple[int, int, int]
    case: int
    rank_in_cell: int
    triangles_in_cell: int


class Inspector:
    def __init__(self, state: ViewerState, readback: AsyncReadback) -> None:
        self._state = state
        self.is_open = False
        self.coloring = True
        self.tier, self.triangle = 2, 0
        self.traversal: Traversal | None = None
        self.heat_maps = state.device.ctx.texture((MAP_SIDE * MAX_TIERS, MAP_SIDE), 4)
        self.heat_maps.filter = (moderngl.NEAREST, moderngl.NEAREST)
        self._probe = Probe(readback, interval=0.15)

    @property
    def tier_sizes(self) -> list[int]:
        return self._state.surface.classifier.pyramid.tier_sizes

    def mark(self) -> None:
        """Put the chosen tier and the chosen triangle's cell into the picture."""
        self.is_open, words = self.is_open and self._state.has_level, None
        if self.is_open:
            self.tier = min(max(self.tier, 0), len(self.tier_sizes) - 1)
            words = FAN_OUT ** (len(self.tier_sizes) - 1 - self.tier) if self.coloring else None
        self._state.restyle(words_per_node=words)
        marked = self.traversal.cell if self.is_open and self.traversal else None
        self._state.overlay(marked_cell=marked)

    def refresh(self) -> None:
        """Ask for new figures, once the surface has been drawn."""
        if self.is_open:
            classifier = self._state.surface.classifier
            self._probe.ask((classifier, classifier.revision, self.triangle), self._inspect)

    def _inspect(self, arena: Arena) -> Reader:
        classifier, device = self._state.surface.classifier, self._state.device
        tiers = len(self.tier_sizes)
        classifier.classify(self._state.settings, every_word=True)
        classifier.sum_triangles()
        inputs = {**classifier.inputs, "side": MAP_SIDE, "triangle": max(self.triangle, 0)}
        count, rows = tiers * MAP_SIDE**2, np.empty((tiers, 8), np.int32)
        pixels, steps = arena.buffer(4 * count), arena.buffer(rows.nbytes)
        device.run(Pass("viewer/tiers.pass.glsl"), count, inputs, {"pixel": pixels})
        self.heat_maps.write(pixels, viewport=(tiers * MAP_SIDE, MAP_SIDE))
        device.run(Pass("viewer/traversal.pass.glsl"), tiers, inputs, {"row": steps})

        def read() -> None:
            device.read(steps, rows)
            self.traversal = _traversal(rows[-1].tolist(), rows[:-1].tolist())

        return read


def _traversal(end: list[int], rows: list[list[int]]) -> Traversal | None:
    """Read the rows written by shaders/viewer/traversal.pass.glsl."""
    if rows[0][4] == 0:
        return None
    steps = [
        Step(node - tier_start(tier), rank, np.diff([0, *sums]).tolist(), child)
        for tier, (*sums, node, rank, child) in enumerate(rows)
    ]
    k, j, i, case, word, rank_in_word, rank_in_cell, count = end
    return Traversal(steps, word, rank_in_word, (i, j, k), case, rank_in_cell, count)
