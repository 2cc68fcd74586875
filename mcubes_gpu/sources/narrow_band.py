"""Calling a Python function only in a narrow band, which a Lipschitz bound allows.

Nodes are halved until every sample's side of the level is known. Then only those samples are
evaluated that a vertex reads: the ends of the crossed edges, and their neighbours.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, Indices, InputError
from mcubes_gpu.core.box import box_of, grown, overlap, shape_of, slices
from mcubes_gpu.geometry import with_data
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.samples.lipschitz import TOP_SIDE, LipschitzBound, nodes_of
from mcubes_gpu.samples.missing import GapLevels
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.function import FunctionSource, Values
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.storage import store


class NarrowBandFunction(FunctionSource):
    def __init__(
        self, function: Callable[..., Any], options: SourceOptions, bound: LipschitzBound
    ) -> None:
        super().__init__(function, options)
        if self.values.is_mask():
            raise InputError(f"{self.name} returns booleans, which jump: leave out lipschitz.")
        self._bound, self.skips_samples = bound, True
        self._loaded_level: float | None = None

    def load(self, level: float | None = None) -> None:
        if self.skips_samples and level is not None and level != self._loaded_level:
            loaded = store.read(self.array(level), self._held, self.stored_type)
            self.volume, self._loaded_level = with_data(self.volume, loaded), level

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        self.load(settings.level)
        super().fill(samples, settings)

    def array(self, level: float) -> Any:
        if level == self._loaded_level:
            return self.volume.data
        return _NearValues(self, self._bound, level)

    def holding(self, box: Box, data: Any, ask_whole: Callable[[], GapLevels]) -> Self:
        part = super().holding(box, data, ask_whole)
        part.skips_samples = False  # `data` are for one level already
        return part

    def side_of(self, open_device: OpenDevice, box: Box, settings: Settings) -> str | None:
        near = _NearValues(self, self._bound, settings.level)
        centres = near.top(_with_context(box, near.shape))
        return self._bound.side_of(self.grid, centres, settings.level)

    def why_empty(self, where: str, settings: Settings, open_device: OpenDevice) -> str:
        return self._bound.why_empty(self.name, where)


class _NearValues:
    """A lazy array, with the function's values near one level, and stand-ins elsewhere."""

    dtype = Values.dtype

    def __init__(self, source: FunctionSource, bound: LipschitzBound, level: float) -> None:
        self._values, self._grid, self.shape = source.values, source.grid, source.grid.shape
        self._bound, self._level = bound, level

    def __getitem__(self, part: tuple[slice, ...]) -> Array:
        box = tuple(range(count)[cut] for count, cut in zip(self.shape, part, strict=True))
        around, side = _with_context(box, self.shape), TOP_SIDE
        values = self.top(around)
        evaluated = np.arange(values.size)
        while side > 1:
            low, high = self._bound.near_values(self._grid, side, self._level)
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
        """Evaluate the function at the centres of the largest nodes."""
        nodes = nodes_of(box, TOP_SIDE)
        every = np.arange(np.prod(shape_of(nodes)))
        return self._at_centres(every, nodes, TOP_SIDE).reshape(shape_of(nodes))

    def _at_centres(self, numbers: Indices, nodes: Box, side: int) -> Floats:
        """Evaluate some nodes' centres, but no further out than the grid's last sample."""
        centres = [
            np.interp(np.multiply(extent, side) + (side - 1) / 2, np.arange(len(axis)), axis)
            for extent, axis in zip(nodes, self._values.axes, strict=True)
        ]
        return self._values.at(numbers, centres)


def _with_context(box: Box, shape: tuple[int, ...]) -> Box:
    """Grow a box by two steps, since a crossed edge that far away can need one of its samples."""
    return overlap(grown(box, (2, 2, 2)), box_of(shape))


def _halved(parents: Array, nodes: Box) -> Array:
    """Give each of `nodes` its parent's value."""
    for axis in (2, 1, 0):
        extent = nodes[axis]
        parents = parents.take(np.array(extent) // 2 - extent.start // 2, axis=axis)
    return parents


def _read_by_vertices(
    values: Floats, evaluated: Indices, level: float, within: tuple[slice, ...]
) -> Indices:
    """Return the flat indices, with repeats, of the samples `within` that a vertex reads."""
    sides = (values >= level).view(np.uint8)
    sides.put(evaluated[np.isnan(values.take(evaluated))], 2)  # NaN is outside on either side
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
