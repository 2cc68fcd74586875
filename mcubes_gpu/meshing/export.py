"""From a source to a file, and a line that says what is in it."""

import colorsys
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcubes_gpu.core import InputError, Mesh, check_destination, printable, some_of, warn
from mcubes_gpu.core.labels import Segment
from mcubes_gpu.core.mesh import changed, take
from mcubes_gpu.formats.meshes import STREAMED, WRITERS, write_meshes
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes.indexed import BrickOptions
from mcubes_gpu.meshing.advice import no_surface
from mcubes_gpu.meshing.bricks import MAX_BRICK_TRIANGLES, BrickMeshes, mesh_bricks
from mcubes_gpu.meshing.cluster import connected
from mcubes_gpu.meshing.extraction import extract_mesh
from mcubes_gpu.meshing.labels import label_meshes
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.meshing.report import Report
from mcubes_gpu.meshing.welding import weld
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.resolve import Found, segmentation


@dataclass(frozen=True)
class ExportOptions:
    output: Path
    points: bool = False

    def __post_init__(self) -> None:
        if self.points and self.suffix != ".ply":
            raise InputError(f"--points writes a .ply file, not {self.output.name}.")
        check_destination(self.output, "a mesh", WRITERS)

    @property
    def suffix(self) -> str:
        return self.output.suffix.lower()


def export_source(source: Source, options: Options, file: ExportOptions) -> str:
    """With no filter, a format that allows it is written as the bricks finish."""
    with contextlib.ExitStack() as stack:
        scheduler = options.execution.scheduler
        mesher = mesh_bricks if scheduler is None else stack.enter_context(connected(scheduler))
        plan = Plan.of(source, options)
        if options.filters or file.suffix not in STREAMED:
            mesh = extract_mesh(plan, mesher, MAX_BRICK_TRIANGLES)
            if not len(mesh.vertices):
                raise _nothing_written(plan, options)
            return export_meshes([mesh], file)

        wanted = BrickOptions(faces=not file.points, max_triangles=MAX_BRICK_TRIANGLES)
        bricks = stack.enter_context(contextlib.closing(mesher(plan, wanted)))
        report = Report(source.unit, file.points)
        write_meshes(file.output, _stream(bricks, plan, options, file, report), streamed=True)
        return report.line(file.output)


def export_labels(found: Found, options: Options, file: ExportOptions) -> str:
    """Each label as a named, coloured object."""
    if file.suffix not in (".glb", ".3mf"):
        raise InputError(f"--all-labels writes a .glb or .3mf file, not {file.output.name}.")
    given = options.arguments()
    if any(given[name] is not None for name in ("level", "label", "inside", "scheduler")):
        raise InputError("--all-labels takes no --level, --label, --inside or --scheduler.")
    meshes = label_meshes(found, replace(options, source=replace(options.source, closed=True)))
    if lost := [str(label) for label, mesh in meshes.items() if not len(mesh.faces)]:
        warn(f"These labels are blurred away: {', '.join(lost)}.")
    segments = segmentation(found)._segments
    if empty := [one.name or label for label, one in segments.items() if label not in meshes]:
        warn(f"These segments are empty: {some_of(empty)}.")
    kept = [
        _named(mesh, label, segments.get(label, Segment("")))
        for label, mesh in meshes.items()
        if len(mesh.faces)
    ]
    if not kept:
        raise InputError("The volume has no label but 0 to mesh. Nothing was written.")
    return export_meshes(kept, file, "1 label" if len(kept) == 1 else f"{len(kept):,} labels")


def export_meshes(meshes: Sequence[Mesh], file: ExportOptions, *facts: str) -> str:
    if file.points:
        meshes = [changed(mesh, faces=mesh.faces[:0]) for mesh in meshes]
    report = Report(meshes[0].unit, file.points)
    for mesh in meshes:
        report.add(mesh, len(mesh.vertices), not mesh.is_watertight)
    write_meshes(file.output, meshes)
    return report.line(file.output, *facts)


def _stream(
    bricks: BrickMeshes, plan: Plan, options: Options, file: ExportOptions, report: Report
) -> Iterator[Mesh]:
    for mesh, numbering, is_open in weld(bricks, plan.box):
        report.add(mesh, numbering.stop - numbering.first, is_open)
        if file.suffix == ".ply":  # STL shares no vertices, and so has no limit on them
            faces = numbering.renumber(mesh.faces, np.empty_like(mesh.faces))
            mesh = take(mesh, numbering.is_new(), faces)
        yield mesh
    if not report.vertices:
        raise _nothing_written(plan, options)


def _named(mesh: Mesh, label: int, segment: Segment) -> Mesh:
    colour = colorsys.hsv_to_rgb(label * 0.618034 % 1, 0.55, 0.95 - 0.12 * (label % 3))
    return changed(
        mesh, _name=printable(segment.name) or f"label {label}", _colour=segment.colour or colour
    )


def _nothing_written(plan: Plan, options: Options) -> InputError:
    reason = no_surface(plan.source, plan.settings, options, shared_device, plan.with_halos())
    return InputError(f"{reason} Nothing was written.")
