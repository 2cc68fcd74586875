"""Meshing bricks on this machine."""

import contextlib
import threading
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from mcubes_gpu.bricks.plan import Plan, halves
from mcubes_gpu.bricks.welding import join
from mcubes_gpu.core import Array, Box, TooLargeError, reported_to, track
from mcubes_gpu.core.box import shape_of, size_of
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import CACHE_SIZES, Sizes, shared_device
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier, check_limits
from mcubes_gpu.marching_cubes.indexed import BrickMesh, BrickOptions, read_mesh
from mcubes_gpu.samples.missing import GapLevels
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Source
from mcubes_gpu.storage.halos import BrickReader, read_ahead

BrickMeshes = Generator[BrickMesh, None, None]
MAX_BRICK_TRIANGLES = 1 << 22  # for bricks that are written or sent one by one; these take 100 MB
_SMALL_SOURCE = 1 << 17  # samples


class Mesher(NamedTuple):
    """A way to mesh a plan's bricks. By default they are small, to be streamed or shared out."""

    run: Callable[[Plan, BrickOptions], BrickMeshes]
    sizes: Sizes = CACHE_SIZES
    max_triangles: int = MAX_BRICK_TRIANGLES

    @classmethod
    def local(cls) -> "Mesher":
        """Return the way that uses this machine, and the largest bricks that suit its device."""
        return cls(mesh_bricks, shared_device().sizes, MAX_SURFACE_TRIANGLES)


def welded_mesh(
    plan: Plan, mesher: Mesher, is_filtered: bool = False, normals: bool = True
) -> Mesh:
    needs_seam, most = is_filtered or not plan.is_one_brick, mesher.max_triangles
    options = BrickOptions(needs_seam, border=is_filtered, normals=normals, max_triangles=most)
    with contextlib.closing(mesher.run(plan, options)) as bricks:
        return join(bricks, plan.box)


def mesh_bricks(plan: Plan, options: BrickOptions) -> BrickMeshes:
    sources = _loaded_bricks(plan)
    if plan.is_one_brick:
        yield from mesh_brick(next(sources), plan.settings, plan.box, options)
        return
    with contextlib.closing(sources):
        for brick in track(plan.bricks, "Meshing"):
            with reported_to(None):  # one progress bar stands for the whole
                made = mesh_brick(next(sources), plan.settings, brick, options)
            yield from made


def mesh_brick(
    source: Source, settings: Settings, box: Box, options: BrickOptions
) -> Iterator[BrickMesh]:
    """Mesh one brick, in halves if it or its mesh proves too large."""
    device, is_small = shared_device(), size_of(source.box) <= _SMALL_SOURCE

    def work() -> BrickMesh:
        check_limits(device.capabilities, source, box)
        with device.arena() as arena, device.small_job() if is_small else contextlib.nullcontext():
            samples = VolumeTexture(device, arena, source, source.with_halo(box), temporary=True)
            classifier = Classifier(arena, samples, box)
            classifier.classify(settings)
            return read_mesh(classifier, options)

    try:
        return iter([device.call(work)])
    except TooLargeError:
        if max(shape_of(box)) < 16:  # the halo is too large, and halving cannot help
            raise
    seamed = replace(options, seam=True)
    return (mesh for half in halves(box) for mesh in mesh_brick(source, settings, half, seamed))


def _loaded_bricks(plan: Plan) -> Generator[Source, None, None]:
    """Yield, for each brick, a source that can fill it with no more reading."""
    source = plan.source
    if not isinstance(source, ArraySource):
        return (source for _ in plan.bricks)
    boxes = list(map(source.with_halo, plan.bricks))
    reader = _SourceReader(source, source.array(plan.settings.level), plan)
    ready = map(reader.read, boxes) if source.calls_back else read_ahead(reader, boxes)
    pairs = zip(boxes, ready, strict=True)
    return (source.holding(box, data, reader.gap_levels) for box, data in pairs)


class _SourceReader(BrickReader):
    """Reads bricks on one thread and the whole on another, in turn, as a store may require."""

    def __init__(self, source: ArraySource, array: Any, plan: Plan) -> None:
        super().__init__(array, source.stored_type, plan.steps, source.halo)
        self._source, self._turn = source, threading.Lock()

    def read(self, box: Box) -> Array:
        with self._turn:
            return super().read(box)

    def gap_levels(self) -> GapLevels:
        with self._turn:
            return self._source.gap_levels()
