"""From a source to a file, and a line that says what is in it."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu.core import InputError, Mesh, check_destination
from mcubes_gpu.core.mesh import changed, take
from mcubes_gpu.filters import apply_filters
from mcubes_gpu.formats.meshes import STREAMED, WRITERS, check_holds_parts, write_meshes
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes.indexed import BrickOptions
from mcubes_gpu.meshing.advice import filtered_away, no_surface
from mcubes_gpu.meshing.bricks import MAX_BRICK_TRIANGLES, BrickMeshes, mesh_bricks
from mcubes_gpu.meshing.cluster import connected
from mcubes_gpu.meshing.extraction import unfiltered_mesh
from mcubes_gpu.meshing.labels import Labels
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.meshing.report import Report
from mcubes_gpu.meshing.welding import weld
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.resolve import Found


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
        if plan.filters or file.suffix not in STREAMED:
            meshes = [unfiltered_mesh(plan, mesher, MAX_BRICK_TRIANGLES)]
            if not len(meshes[0].vertices):
                raise _nothing_written(plan, options)
            meshes = apply_filters(plan.filters, meshes, shared_device)
            if not len(meshes[0].vertices):
                raise InputError(f"{filtered_away(options)} Nothing was written.")
            return export_meshes(meshes, file)

        wanted = BrickOptions(faces=not file.points, max_triangles=MAX_BRICK_TRIANGLES)
        bricks = stack.enter_context(contextlib.closing(mesher(plan, wanted)))
        report = Report(source.unit, file.points)
        write_meshes(file.output, _stream(bricks, plan, options, file, report), streamed=True)
        return report.line(file.output)


def export_labels(found: Found, options: Options, file: ExportOptions) -> str:
    """Each label as a named, coloured object."""
    check_holds_parts(file.output, "--all-labels")
    labels = Labels(found, options)
    meshes = labels.solids()
    kept = [mesh for mesh in meshes.values() if len(mesh.faces)]
    line = export_meshes(kept, file, "1 label" if len(kept) == 1 else f"{len(kept):,} labels")
    labels.tabulate(meshes)
    return line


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


def _nothing_written(plan: Plan, options: Options) -> InputError:
    reason = no_surface(plan.source, plan.settings, options, shared_device, plan.with_halos())
    return InputError(f"{reason} Nothing was written.")
