"""Reading each brick's samples with its halo, while the brick before it is meshed."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Box
from mcubes_gpu.core.box import Sides, overlap, shape_of, slices, tiles
from mcubes_gpu.core.worker import Worker
from mcubes_gpu.storage import store

_MAX_HALO_BYTES = 200 << 20


def read_ahead(reader: "BrickReader", boxes: Sequence[Box]) -> Iterator[Array]:
    ready = reader.read(boxes[0])
    with contextlib.closing(Worker("mcubes-gpu-reader")) as ahead:
        for box in boxes[1:]:
            coming = ahead.submit(reader.read, box)
            yield ready
            ready = coming.result()
    yield ready


class BrickReader:
    """A reader of bricks, each of which is one block plus a halo in the blocks before it.

    Halos are cached when their blocks are read, so that no chunk is decoded or computed twice.
    """

    def __init__(self, data: Any, dtype: np.dtype[Any], steps: Sides, halo: Sides) -> None:
        self._data, self._dtype, self._steps = data, dtype, steps
        self._thicknesses = [2 * width + 1 for width in halo]
        self._thicknesses[2] += 3  # a box's start is rounded down to a multiple of 4
        self._halos: dict[Sides, list[tuple[Box, Array]]] = {}
        self._cached_bytes = 0

    def read(self, box: Box) -> Array:
        if not store.is_lazy(self._data):
            return store.read(self._data, box)
        array, halos = np.empty(shape_of(box), self._dtype), self._halos
        parts = tiles(box, self._steps)
        first_needed = self._block(parts[0])[:1]
        for part in parts:
            array[slices(part, box)] = self._read_tile(part)
        while halos and (self._cached_bytes > _MAX_HALO_BYTES or next(iter(halos)) < first_needed):
            self._cached_bytes -= sum(halo.nbytes for _, halo in halos.pop(next(iter(halos))))
        return array

    def _block(self, tile: Box) -> Sides:
        return tuple(r.start // step for r, step in zip(tile, self._steps, strict=True))

    def _read_tile(self, tile: Box) -> Array:
        halos = self._halos.setdefault(self._block(tile), [])
        for box, halo in halos:
            if overlap(box, tile) == tile:
                return halo[slices(tile, box)]
        array = store.read(self._data, tile, self._dtype)
        for axis, thickness in enumerate(self._thicknesses):
            if tile[axis].stop < self._data.shape[axis]:
                box = (*tile[:axis], tile[axis][-thickness:], *tile[axis + 1 :])
                halos.append((box, array[slices(box, tile)].copy()))
                self._cached_bytes += halos[-1][1].nbytes
        return array
