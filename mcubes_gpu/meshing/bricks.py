"""Meshing bricks on this machine."""

import contextlib
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

from mcubes_gpu.core import Box, TooLargeError, reported_to, track
from mcubes_gpu.core.box import shape_of, size_of
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes.classifier import Classifier, check_limits
from mcubes_gpu.marching_cubes.indexed import BrickMesh, BrickOptions, read_mesh
from mcubes_gpu.meshing.plan import Plan, halves
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings

BrickMeshes = Generator[BrickMesh, None, None]
Mesher = Callable[[Plan, BrickOptions], BrickMeshes]

MAX_BRICK_TRIANGLES = 1 << 22  # where bricks are written or sent one by one; these take 100 MB
_SMALL_SOURCE = 1 << 17  # samples


def mesh_bricks(plan: Plan, options: BrickOptions) -> BrickMeshes:
    ready = plan.source.parts(plan.with_halos(), plan.steps, plan.source.halo, plan.settings)
    if plan.is_one_brick:
        yield from mesh_brick(next(ready), plan.settings, plan.box, options)
        return
    with contextlib.closing(ready):
        for brick in track(plan.bricks, "Meshing"):
            with reported_to(None):  # one bar, for the whole
                made = mesh_brick(next(ready), plan.settings, brick, options)
            yield from made


def mesh_brick(
    source: Source, settings: Settings, box: Box, options: BrickOptions
) -> Iterator[BrickMesh]:
    """One mesh, or several if the brick or its mesh proves too large."""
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
        if max(shape_of(box)) < 16:  # it is the halo, then
            raise
    seamed = replace(options, seam=True)
    return (mesh for half in halves(box) for mesh in mesh_brick(source, settings, half, seamed))
