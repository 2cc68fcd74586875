"""Cutting a source into bricks."""

import itertools
import math
from dataclasses import dataclass

from mcubes_gpu.core import Box, InputError, track
from mcubes_gpu.core.box import Sides, box_of, overlap, shape_of, size_of
from mcubes_gpu.gl import CACHE_SIZES, Sizes, shared_device
from mcubes_gpu.samples.sampled_grid import bytes_per_sample
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Field, Source
from mcubes_gpu.sources.composite import CompositeSource
from mcubes_gpu.storage import store
from mcubes_gpu.storage.lazy import mapping_of
from mcubes_gpu.storage.store import MAX_TEXTURE_SIDE, blocks_from

MAX_BRICKS = 1 << 20


@dataclass(frozen=True)
class Plan:
    """The bricks in which one surface is meshed."""

    source: Source
    settings: Settings
    box: Box  # all that is meshed
    steps: Sides  # halos end at the multiples of these, and so on the store's chunks
    bricks: list[Box]  # neighbours share a face; those that the surface surely misses are left out

    @property
    def is_one_brick(self) -> bool:
        return self.bricks == [self.box]


def planned(source: Source, settings: Settings, box: Box, brick: int | None, sizes: Sizes) -> Plan:
    steps, sides = _cuts(source, box, brick, sizes)
    bricks = list(itertools.product(*sides))
    if len(bricks) > 1 and source.skips_samples and isinstance(source, Field):
        tested = track(bricks, "Finding the surface")
        bricks = [one for one in tested if not _is_missed(source, one, settings)] or bricks[:1]
    return Plan(source, settings, box, steps, bricks)


def load_if_small(source: Source, brick: int | None) -> None:
    """Read a lazy source into memory, if it would be meshed as one brick. Prepare any meshes."""
    if isinstance(source, CompositeSource):
        source.load()
    if isinstance(source, ArraySource) and store.is_lazy(source.volume.data):
        _, sides = _cuts(source, source.box, brick, CACHE_SIZES)
        if math.prod(map(len, sides)) == 1:
            source.load()


def halves(box: Box) -> list[Box]:
    axis = shape_of(box).index(max(shape_of(box)))
    middle = len(box[axis]) // 2
    sides = (box[axis][: middle + 1], box[axis][middle:])
    return [(*box[:axis], side, *box[axis + 1 :]) for side in sides]


def _is_missed(source: Field, brick: Box, settings: Settings) -> bool:
    """Say whether a brick is known to have no surface and no cap."""
    side = source.side_of(shared_device, source.with_halo(brick), settings)
    reaches_caps = overlap(brick, box_of(source.grid.shape)) != brick
    return side is not None and not (reaches_caps and side == settings.inside)


def _cuts(
    source: Source, box: Box, brick: int | None, sizes: Sizes
) -> tuple[Sides, list[list[range]]]:
    """Return the step between the cuts along each axis, and the ranges that they leave."""
    steps = _steps(source, box, brick, sizes)
    sides = list(map(_cut, box, steps, source.halo, source.grid.shape))
    if (count := math.prod(map(len, sides))) > MAX_BRICKS:
        raise InputError(f"That takes {count:,} bricks, and the limit is {MAX_BRICKS:,}.")
    return steps, sides


def _steps(source: Source, box: Box, brick: int | None, sizes: Sizes) -> Sides:
    data = source.volume.data if isinstance(source, ArraySource) else None
    if brick is not None:
        chunks = store.chunk_shape(data) or (1, 1, 1)
        return tuple(brick - brick % chunk if chunk <= brick else brick for chunk in chunks)
    shape, needed = source.grid.shape, source.with_halo(box)
    sample_bytes, whole_bytes = bytes_per_sample(source), sizes.whole_bytes
    is_lazy = store.is_lazy(data) or mapping_of(data) is not None
    if is_lazy and isinstance(source, ArraySource):  # a brick takes the host's memory too
        sample_bytes += source.stored_type.itemsize
        whole_bytes = min(whole_bytes, CACHE_SIZES.whole_bytes)
    if size_of(needed) * sample_bytes <= whole_bytes and max(shape_of(needed)) <= MAX_TEXTURE_SIDE:
        return shape
    blocks = blocks_from((1, 1, 1), shape) if data is None else store.block_shape(data)
    if sizes.brick_bytes is not None and not is_lazy:
        blocks = blocks_from(blocks, shape, sizes.brick_bytes // sample_bytes)
    # Under a wide blur, a brick of one block would be little but halo.
    pairs = zip(blocks, source.halo, strict=True)
    return tuple(step * max(1, 3 * halo // step) for step, halo in pairs)


def _cut(extent: range, step: int, halo: int, count: int) -> list[range]:
    """Cut into ranges that share their ends. With its halo, each stops at a multiple of `step`."""
    cuts = range(step - 1 - halo, count - 1 - halo, step)
    inner = [cut for cut in cuts if max(extent.start, 0) < cut < extent.stop - 1]
    ends = [extent.start, *inner, extent.stop - 1]
    return [range(low, high + 1) for low, high in itertools.pairwise(ends)]
