"""From bricks to pieces of mesh."""

import contextlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass

from mcubes_gpu.core.box import Box, shape_of
from mcubes_gpu.core.errors import TooLargeError
from mcubes_gpu.core.progress import reported_to, track
from mcubes_gpu.gl.device import Device
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier
from mcubes_gpu.marching_cubes.indexed import BrickMesh, read_piece
from mcubes_gpu.meshing.plan import Plan, halves
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.reading import parts

BrickMeshes = Generator[BrickMesh, None, None]

MAX_BRICK_TRIANGLES = 1 << 22  # triangles, which take 100 MB


@dataclass(frozen=True)
class BrickOptions:
    rim: bool = True
    faces: bool = True
    most: int = MAX_SURFACE_TRIANGLES


def pieces(device: Device, plan: Plan, wanted: BrickOptions) -> BrickMeshes:
    ready = parts(plan)
    if len(plan.bricks) == 1:
        yield from brick_pieces(device, next(ready), plan.settings, plan.box, wanted)
        return
    with contextlib.closing(ready):
        for brick in track(plan.bricks, "Meshing"):
            with reported_to(None):  # one bar, for the whole
                made = brick_pieces(device, next(ready), plan.settings, brick, wanted)
            yield from made


def brick_pieces(
    device: Device, source: Source, settings: Settings, box: Box, wanted: BrickOptions
) -> Iterator[BrickMesh]:
    """One piece, or several if the brick or its mesh proves too large."""

    def work() -> BrickMesh:
        cells = Classifier(device, source, box)
        try:
            cells.classify(settings)
            return read_piece(cells, wanted.rim, wanted.faces, wanted.most)
        finally:
            cells.release()

    try:
        return iter([device.call(work)])
    except TooLargeError:
        if max(shape_of(box)) < 16:  # it is the margins, then
            raise
    welded = BrickOptions(True, wanted.faces, wanted.most)
    return (p for half in halves(box) for p in brick_pieces(device, source, settings, half, welded))
