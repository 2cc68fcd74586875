"""Cutting a source into bricks."""

import itertools
import math
from dataclasses import dataclass

from mcubes_gpu.core import store
from mcubes_gpu.core.box import Box, overlap, shape_of, size_of
from mcubes_gpu.core.errors import InputError
from mcubes_gpu.core.mapped import mapping_of
from mcubes_gpu.marching_cubes.classifier import margins, whole_box, window
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Options, Settings
from mcubes_gpu.sources.volume import VolumeSource

MAX_BRICK_BYTES = (
    200 << 20
)  # bytes of samples in one piece. Above this, fresh memory costs more than seams.
MAX_BRICKS = 1 << 20


@dataclass(frozen=True)
class Plan:
    source: Source
    settings: Settings
    box: Box  # all that is meshed
    steps: tuple[int, ...]  # windows end at the multiples of these, and so on the store's chunks
    bricks: list[Box]

    @classmethod
    def of(cls, source: Source, options: Options, within: Box | None = None) -> "Plan":
        source.parameter_values(options.params)  # a slip here should not wait for a first pass
        box = whole_box(source, options.closed)
        box = box if within is None else overlap(box, within)
        steps = _steps(source, box, options.brick)
        sides = list(map(_cut, box, steps, margins(source), source.grid.shape))
        if (count := math.prod(map(len, sides))) > MAX_BRICKS:
            raise InputError(f"That takes {count:,} bricks, and the limit is {MAX_BRICKS:,}.")
        if count == 1 and within is None:
            source.load()
        return cls(source, source.settings(options), box, steps, list(itertools.product(*sides)))


def halves(box: Box) -> list[Box]:
    axis = shape_of(box).index(max(shape_of(box)))
    middle = len(box[axis]) // 2
    sides = (box[axis][: middle + 1], box[axis][middle:])
    return [(*box[:axis], side, *box[axis + 1 :]) for side in sides]


def _steps(source: Source, box: Box, brick: int | None) -> tuple[int, ...]:
    shape = source.grid.shape
    data = source.volume.data if isinstance(source, VolumeSource) else None
    if brick is not None:
        chunks = store.chunk_shape(data) or (1, 1, 1)
        return tuple(brick - brick % chunk if chunk <= brick else brick for chunk in chunks)

    needed = window(source, box)
    sample_bytes = source.dtype.itemsize * (1 + any(source.blur))
    if isinstance(source, VolumeSource) and (store.is_lazy(data) or mapping_of(data) is not None):
        sample_bytes += source.dtype_stored.itemsize
    if (
        size_of(needed) * sample_bytes <= MAX_BRICK_BYTES
        and max(shape_of(needed)) <= store.MAX_TEXTURE_SIDE
    ):
        return shape
    steps = store.blocks_from((1, 1, 1), shape) if data is None else store.block_shape(data)
    # A wide blur would else be spent on little but margins.
    return tuple(
        step * max(1, 3 * by // step) for step, by in zip(steps, margins(source), strict=True)
    )


def _cut(extent: range, step: int, margin: int, count: int) -> list[range]:
    """Ranges that share their ends. With its margin, each stops at a multiple of `step`."""
    cuts = range(step - 1 - margin, count - 1 - margin, step)
    inner = [cut for cut in cuts if max(extent.start, 0) < cut < extent.stop - 1]
    ends = [extent.start, *inner, extent.stop - 1]
    return [range(low, high + 1) for low, high in itertools.pairwise(ends)]
