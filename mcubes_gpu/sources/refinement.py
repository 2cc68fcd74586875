"""Calling a Python function from coarse to fine, as samples/lipschitz.py allows.

Nodes are halved until every sample's side of the level is known. Then only those samples are
evaluated that a vertex reads: the ends of the crossed edges, and their neighbours.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, Indices, InputError
from mcubes_gpu.core.box import Sides, box_of, grown, overlap, shape_of, slices
from mcubes_gpu.gl import Device
from mcubes_gpu.samples.lipschitz import TOP_SIDE, LipschitzBound, nodes_of
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Parts, Range, Source
from mcubes_gpu.sources.function import FunctionSource, Values
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.wrapper import Wrapper


@dataclass(eq=False)
class Refined(Wrapper):
    inner: FunctionSource
    promise: LipschitzBound
    skips_samples = True

    def __post_init__(self) -> None:
        if self.inner.values.is_mask():
            raise InputError(f"{self.name} returns booleans, which jump: leave out lipschitz.")
        self._prepared: tuple[float, Source] | None = None

    def load(self) -> None:
        """Nothing can be evaluated without a level."""

    def prepare(self, settings: Settings) -> None:
        source = self._at(settings.level)
        source.load()
        self._prepared = settings.level, source

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        self.prepare(settings)
        self._at(settings.level).fill(samples, settings)

    def parts(self, boxes: Sequence[Box], steps: Sides, halo: Sides, settings: Settings) -> Parts:
        return self._at(settings.level).parts(boxes, steps, halo, settings)

    def worker_data(self, box: Box, settings: Settings) -> Any:
        return self._at(settings.level).worker_data(box, settings)

    def holding(self, box: Box, data: Any) -> Source:
        return self.inner.holding(box, data)

    def side_of(
        self, open_device: Callable[[], Device], box: Box, settings: Settings
    ) -> str | None:
        near = _NearValues(self.inner, self.promise, settings.level)
        centres = near.top(_with_context(box, near.shape))
        return self.promise.side_of(self.grid, centres, settings.level)

    def why_empty(self, where: str, value_range: Callable[[], Range]) -> str:
        return self.promise.why_empty(self.name, where)

    def _at(self, level: float) -> Source:
        match self._prepared:
            case (prepared_level, source) if prepared_level == level:
                return source
        return self.inner.holding(self.box, _NearValues(self.inner, self.promise, level))


class _NearValues:
    """A lazy array, with the function's values near one level, and stand-ins elsewhere."""

    dtype = Values.dtype

    def __init__(self, source: FunctionSource, promise: LipschitzBound, level: float) -> None:
        self._values, self._grid, self.shape = source.values, source.grid, source.grid.shape
        self._promise, self._level = promise, level

    def __getitem__(self, part: tuple[slice, ...]) -> Array:
        box = tuple(range(count)[cut] for count, cut in zip(self.shape, part, strict=True))
        around, side = _with_context(box, self.shape), TOP_SIDE
        values = self.top(around)
        evaluated = np.arange(values.size)
        while side > 1:
            low, high = self._promise.near_values(self._grid, side, self._level)
            near, centres = np.zeros(values.shape, bool), values.take(evaluated)
            near.put(evaluated, ~((centres < low) | (centres > high)))
            side //= 2
            nodes = nodes_of(around, side)
            values, evaluated = _halved(values, nodes), np.flatnonzero(_halved(near, nodes))
            values.put(evaluated, self._at_centres(evaluated, nodes, side))

        wanted = np.zeros(values.shape, bool)
        wanted.put(_read_by_vertices(values, evaluated, self._level, slices(box, around)), True)
        wanted.put(evaluated, False)
        more = np.flatnonzero(wanted)
        values.put(more, self._at_centres(more, around, 1))
        return values[slices(box, around)]

    def top(self, box: Box) -> Floats:
        """The values at the centres of the largest nodes."""
        nodes = nodes_of(box, TOP_SIDE)
        every = np.arange(np.prod(shape_of(nodes)))
        return self._at_centres(every, nodes, TOP_SIDE).reshape(shape_of(nodes))

    def _at_centres(self, numbers: Indices, nodes: Box, side: int) -> Floats:
        """A node that reaches beyond the grid is evaluated no further out than its last sample."""
        centres = [
            np.interp(np.multiply(extent, side) + (side - 1) / 2, np.arange(len(axis)), axis)
            for extent, axis in zip(nodes, self._values.axes, strict=True)
        ]
        return self._values.at(numbers, centres)


def _with_context(box: Box, shape: tuple[int, ...]) -> Box:
    """A crossed edge up to two steps away can have a sample evaluated."""
    return overlap(grown(box, (2, 2, 2)), box_of(shape))


def _halved(parents: Array, nodes: Box) -> Array:
    """For each of `nodes`, what its parent has."""
    for axis in (2, 1, 0):
        extent = nodes[axis]
        parents = parents.take(np.array(extent) // 2 - extent.start // 2, axis=axis)
    return parents


def _read_by_vertices(
    values: Floats, evaluated: Indices, level: float, within: tuple[slice, ...]
) -> Indices:
    """The flat indices, with repeats, of such samples `within` the array."""
    sides = (values >= level).view(np.uint8)
    sides.put(evaluated[np.isnan(values.take(evaluated))], 2)  # outside, whichever side that is
    is_end = np.zeros(values.shape, bool)
    for axis in range(3):
        along, ends = np.moveaxis(sides, axis, 0), np.moveaxis(is_end, axis, 0)
        crossed = along[1:] != along[:-1]
        ends[1:] |= crossed
        ends[:-1] |= crossed
    places = np.array(np.unravel_index(np.flatnonzero(is_end), values.shape))
    low, high = np.array([(cut.start, cut.stop) for cut in within]).T[..., None]
    read = (places + step[:, None] for step in (*np.eye(3, dtype=int), *-np.eye(3, dtype=int)))
    kept = (at[:, ((at >= low) & (at < high)).all(axis=0)] for at in read)
    return np.concatenate([np.ravel_multi_index(tuple(at), values.shape) for at in kept])
