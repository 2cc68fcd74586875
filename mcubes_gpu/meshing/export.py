"""From a source to a file, and a line that says what is in it."""

import colorsys
import contextlib
import dataclasses
import functools
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu import distributed
from mcubes_gpu.core.errors import InputError, check_memory
from mcubes_gpu.core.files import replacing
from mcubes_gpu.formats.meshes import write_model
from mcubes_gpu.formats.meshes.common import Model, Part
from mcubes_gpu.formats.meshes.streams import stream_ply, stream_stl
from mcubes_gpu.gl.shared import shared_device
from mcubes_gpu.meshing.bricks import MAX_BRICK_TRIANGLES, BrickMeshes, BrickOptions, pieces
from mcubes_gpu.meshing.extraction import finished
from mcubes_gpu.meshing.labels import label_meshes
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.meshing.report import Report
from mcubes_gpu.meshing.statistics import value_range
from mcubes_gpu.meshing.welding import weld
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Options
from mcubes_gpu.sources.resolve import Found
from mcubes_gpu.sources.splatting import ParticleSource

_STREAMS = {".ply": stream_ply, ".stl": stream_stl}
_NO_FACES = np.empty((0, 3), np.int32)


@dataclass(frozen=True)
class ExportOptions:
    """What to write, beyond the options of the surface."""

    path: Path
    largest: bool = False
    points: bool = False
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.points and self.path.suffix.lower() != ".ply":
            raise InputError(f"--points writes a .ply file, not {self.path.name}.")


def export(source: Source, options: Options, order: ExportOptions) -> str:
    if order.scheduler is None:
        return _export(source, options, order, functools.partial(pieces, shared_device()))
    with distributed.connected(order.scheduler) as client:
        return _export(source, options, order, functools.partial(distributed.pieces, client))


def _export(
    source: Source,
    options: Options,
    order: ExportOptions,
    mesher: Callable[[Plan, BrickOptions], BrickMeshes],
) -> str:
    plan = Plan.of(source, options)
    streamed = order.path.suffix.lower() in _STREAMS and not (order.largest or options.smooth)
    wanted = BrickOptions(faces=not (order.points and streamed), most=MAX_BRICK_TRIANGLES)
    tally = Report(source.unit, order.points)
    with contextlib.closing(mesher(plan, wanted)) as made:
        if streamed:
            with replacing(order.path) as file:
                stream = _STREAMS[order.path.suffix.lower()]
                parts = _parts(plan, made, tally, indexed=stream is stream_ply)
                stream(file, Model([], source.unit, source.space), parts)
                _check_not_empty(tally, plan, options)
            return tally.describe(order.path)
        mesh = finished(shared_device, plan, made)
    if order.largest:
        check_memory(100 * len(mesh.faces), "--largest, which takes the whole mesh,")
        mesh = mesh.largest()
    mesh = dataclasses.replace(mesh, faces=_NO_FACES) if order.points else mesh
    tally.add_whole(mesh)
    _check_not_empty(tally, plan, options)
    part = Part(mesh.vertices, mesh.faces, mesh.normals)
    write_model(order.path, Model([part], source.unit, source.space))
    return tally.describe(order.path)


def export_labels(found: Found, options: Options, order: ExportOptions) -> str:
    """Each label as a named, coloured object."""
    if order.path.suffix.lower() not in (".glb", ".3mf"):
        raise InputError(f"--all-labels writes a .glb or .3mf file, not {order.path.name}.")
    others = (options.level, options.label, options.inside, order.scheduler)
    if any(other is not None for other in others):
        raise InputError("--all-labels takes no --level, --label, --inside or --scheduler.")
    meshes = label_meshes(shared_device(), found, dataclasses.replace(options, closed=True))
    if lost := [str(label) for label, mesh in meshes.items() if not len(mesh.faces)]:
        warnings.warn(f"These labels are blurred away: {', '.join(lost)}.", stacklevel=2)
    kept = {n: m.largest() if order.largest else m for n, m in meshes.items() if len(m.faces)}
    if not kept:
        raise InputError("The volume has no label but 0 to mesh. Nothing was written.")
    first = next(iter(kept.values()))
    tally, parts = Report(first.unit), []
    for label, mesh in kept.items():
        tally.add_whole(mesh)
        colour = colorsys.hsv_to_rgb(label * 0.618034 % 1, 0.55, 0.95 - 0.12 * (label % 3))
        parts.append(Part(mesh.vertices, mesh.faces, mesh.normals, f"label {label}", colour))
    write_model(order.path, Model(parts, first.unit, first.space))
    return tally.describe(order.path, f"{len(parts):,} label{'s' * (len(parts) > 1)}")


def _parts(plan: Plan, made: BrickMeshes, tally: Report, indexed: bool) -> Iterator[Part]:
    for welded in weld(made, plan.box):
        mesh = welded.piece.mesh
        tally.add(mesh, welded.count, welded.is_open)
        if indexed:
            faces = welded.faces() if len(mesh.faces) else _NO_FACES
            yield Part(welded.new(mesh.vertices), faces, welded.new(mesh.normals))
        else:
            yield Part(mesh.vertices, mesh.faces, mesh.normals)


def _check_not_empty(tally: Report, plan: Plan, options: Options) -> None:
    if tally.vertices:
        return
    if isinstance(plan.source, ParticleSource):
        raise InputError(
            f"No sample of the {plan.source.grid} grid is on each side of {plan.source.name}'s "
            f"surface. Raise --resolution or --radius, or check --bounds. Nothing was written."
        )
    low, high = value_range(shared_device, plan)
    where = f"at level {plan.settings.level:.9g}"
    if options.label is not None:
        where = f"around label {options.label:g}"
    where += f" with blur {options.blur:g}" * bool(options.blur)
    values = f"range from {low:.9g} to {high:.9g}" if low <= high else "are all NaN or infinite"
    raise InputError(
        f"{plan.source.name} has no surface {where}: its values {values}. Nothing was written."
    )
