"""Getting each brick's samples, while the one before it is meshed."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import store
from mcubes_gpu.core.box import Box, overlap, shape_of, slices, tiles
from mcubes_gpu.marching_cubes.classifier import margins, window
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.volume import VolumeSource

_MAX_HALO_BYTES = 200 << 20  # bytes


def parts(plan: Plan) -> Generator[Source, None, None]:
    """For each brick in turn, a source that can fill its window with no more reading."""
    source = plan.source
    if not isinstance(source, VolumeSource):
        yield from (source for _ in plan.bricks)
        return
    reader = _Reader(source, plan)

    def part(brick: Box) -> Source:
        box = window(source, brick)
        return source.holding(box, reader.read(box))

    ready = part(plan.bricks[0])
    with ThreadPoolExecutor(1, "mcubes-gpu-reader") as ahead:
        for brick in plan.bricks[1:]:
            coming = ahead.submit(part, brick)
            yield ready
            ready = coming.result()
    yield ready


class _Reader:
    """A window is one block, and the far rims of the blocks before it. Those are kept from when
    their blocks were read, so that no chunk is decoded, and no sample worked out, twice."""

    def __init__(self, source: VolumeSource, plan: Plan) -> None:
        self._data, self._dtype, self._steps = source.volume.data, source.dtype_stored, plan.steps
        self._thicknesses = [2 * margin + 1 for margin in margins(source)]
        self._thicknesses[2] += 3  # a window starts on a whole texel
        self._rims: dict[tuple[int, ...], list[tuple[Box, NDArray[Any]]]] = {}
        self._kept = 0

    def read(self, box: Box) -> NDArray[Any]:
        if not store.is_lazy(self._data):
            return store.read(self._data, box)
        array = np.empty(shape_of(box), self._dtype)
        pieces = tiles(box, self._steps)
        first_needed = self._block(pieces[0])
        for piece in pieces:
            array[slices(piece, box)] = self._piece(piece)
        while self._rims and (
            self._kept > _MAX_HALO_BYTES or next(iter(self._rims)) < first_needed[:1]
        ):
            self._kept -= sum(rim.nbytes for _, rim in self._rims.pop(next(iter(self._rims))))
        return array

    def _block(self, piece: Box) -> tuple[int, ...]:
        return tuple(r.start // step for r, step in zip(piece, self._steps, strict=True))

    def _piece(self, piece: Box) -> NDArray[Any]:
        rims = self._rims.setdefault(self._block(piece), [])
        for box, rim in rims:
            if overlap(box, piece) == piece:
                return rim[slices(piece, box)]
        array = store.read(self._data, piece, self._dtype)
        for axis, thickness in enumerate(self._thicknesses):
            if piece[axis].stop < self._data.shape[axis]:
                box = (*piece[:axis], piece[axis][-thickness:], *piece[axis + 1 :])
                rims.append((box, array[slices(box, piece)].copy()))
                self._kept += rims[-1][1].nbytes
        return array
