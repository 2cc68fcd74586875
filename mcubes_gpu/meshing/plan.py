"""Cutting a source into bricks."""

import itertools
import math
from dataclasses import dataclass

from mcubes_gpu.core import Box, InputError, track
from mcubes_gpu.core.box import Sides, box_of, overlap, shape_of, size_of
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.sharpening import steps_for
from mcubes_gpu.gl import CACHE_SIZES, Sizes, shared_device
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.storage.store import MAX_TEXTURE_SIDE, blocks_from

MAX_BRICKS = 1 << 20


@dataclass(frozen=True)
class Plan:
    source: Source
    settings: Settings
    filters: tuple[Filter, ...]
    box: Box  # all that is meshed
    steps: Sides  # halos end at the multiples of these, and so on the store's chunks
    bricks: list[Box]  # neighbours share a face; those that the surface surely misses are left out

    @classmethod
    def of(
        cls, source: Source, options: Options, within: Box | None = None, sizes: Sizes | None = None
    ) -> "Plan":
        """`sizes` are the device's. With none, the bricks are small, to stream or to share out."""
        source.parameter_values(options.live.params)  # a slip here should not wait for a first pass
        box = source.box if within is None else overlap(source.box, within)
        steps = _steps(source, box, options.execution.brick, sizes or CACHE_SIZES)
        sides = list(map(_cut, box, steps, source.halo, source.grid.shape))
        if (count := math.prod(map(len, sides))) > MAX_BRICKS:
            raise InputError(f"That takes {count:,} bricks, and the limit is {MAX_BRICKS:,}.")
        if count == 1 and within is None:
            source.load()
        bricks, settings = list(itertools.product(*sides)), source.settings(options.live)
        if count > 1 and source.skips_samples:
            tested = track(bricks, "Finding the surface")
            bricks = [one for one in tested if not _is_missed(source, one, settings)] or bricks[:1]
        filters = steps_for(source, [settings], options.filters)
        return cls(source, settings, filters, box, steps, bricks)

    @property
    def is_one_brick(self) -> bool:
        return self.bricks == [self.box]

    def with_halos(self) -> list[Box]:
        return list(map(self.source.with_halo, self.bricks))


def halves(box: Box) -> list[Box]:
    axis = shape_of(box).index(max(shape_of(box)))
    middle = len(box[axis]) // 2
    sides = (box[axis][: middle + 1], box[axis][middle:])
    return [(*box[:axis], side, *box[axis + 1 :]) for side in sides]


def _is_missed(source: Source, brick: Box, settings: Settings) -> bool:
    """Whether it is known to have no surface, and no cap."""
    side = source.side_of(shared_device, source.with_halo(brick), settings)
    reaches_caps = overlap(brick, box_of(source.grid.shape)) != brick
    return side is not None and not (reaches_caps and side == settings.inside)


def _steps(source: Source, box: Box, brick: int | None, sizes: Sizes) -> Sides:
    storage, needed = source.storage, source.with_halo(box)
    if brick is not None:
        return tuple(brick - brick % chunk if chunk <= brick else brick for chunk in storage.chunks)

    sample_bytes = source.dtype.itemsize * source.textures
    whole_bytes, blocks = sizes.whole_bytes, storage.blocks
    if storage.is_lazy:  # a brick is read into the host's memory too
        sample_bytes += storage.sample_bytes
        whole_bytes = min(whole_bytes, CACHE_SIZES.whole_bytes)
    elif sizes.brick_bytes is not None:
        blocks = blocks_from(blocks, source.grid.shape, sizes.brick_bytes // sample_bytes)
    fits = size_of(needed) * sample_bytes <= whole_bytes
    if fits and max(shape_of(needed)) <= MAX_TEXTURE_SIDE:
        return source.grid.shape
    # Under a wide blur, a brick of one block would be little but halo.
    pairs = zip(blocks, source.halo, strict=True)
    return tuple(step * max(1, 3 * halo // step) for step, halo in pairs)


def _cut(extent: range, step: int, halo: int, count: int) -> list[range]:
    """Ranges that share their ends. With its halo, each stops at a multiple of `step`."""
    cuts = range(step - 1 - halo, count - 1 - halo, step)
    inner = [cut for cut in cuts if max(extent.start, 0) < cut < extent.stop - 1]
    ends = [extent.start, *inner, extent.stop - 1]
    return [range(low, high + 1) for low, high in itertools.pairwise(ends)]
