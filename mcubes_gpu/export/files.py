"""From a source to a file, and a line that says what is in it."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcubes_gpu.core import InputError, check_destination, some_of, warn
from mcubes_gpu.export.report import Report
from mcubes_gpu.filters import apply_filters
from mcubes_gpu.filters.sharpening import steps_for
from mcubes_gpu.formats.meshes import COLORED, STREAMED, WRITERS, check_holds_parts, write_meshes
from mcubes_gpu.geometry import Mesh, take
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes.indexed import BrickOptions
from mcubes_gpu.meshing.advice import filtered_away, level_facts, no_surface
from mcubes_gpu.meshing.bricks import MAX_BRICK_TRIANGLES, BrickMeshes, Mesher, mesh_bricks
from mcubes_gpu.meshing.cluster import connected
from mcubes_gpu.meshing.extraction import unfiltered_mesh
from mcubes_gpu.meshing.labels import Labels
from mcubes_gpu.meshing.levels import Level, painted
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.meshing.welding import weld
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.resolve import ParsedInput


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
    """One plain surface with no filter is written as the bricks finish, if the format allows."""
    check_holds_surfaces(file.output, options)
    with contextlib.ExitStack() as stack:
        scheduler = options.execution.scheduler
        mesher = mesh_bricks if scheduler is None else stack.enter_context(connected(scheduler))
        if options.levels.flag:
            levels = options.levels.of_source(source, options.live.level)
            plans = [Plan.of(source, options.at(level)) for level in levels]
        else:  # a default level is quicker to find once the plan has loaded the source
            plans = [Plan.of(source, options)]
            levels = [Level(plans[0].settings.level)]
        plan, facts = plans[0], level_facts(options, levels)
        if plan.filters or file.suffix not in STREAMED or any(one.is_painted for one in levels):
            return export_meshes(_finished(plans, levels, options, mesher), file, *facts)

        wanted = BrickOptions(faces=not file.points, max_triangles=MAX_BRICK_TRIANGLES)
        bricks = stack.enter_context(contextlib.closing(mesher(plan, wanted)))
        report = Report(source.unit, file.points)
        write_meshes(file.output, _stream(bricks, plan, options, file, report), streamed=True)
        return report.line(file.output, *facts)


def check_holds_surfaces(path: Path, options: Options) -> None:
    levels = options.levels
    if options.labels.all_labels:
        check_holds_parts(path, "--all-labels")
    elif levels.lobes or levels.surfaces[1:]:
        check_holds_parts(path, "--lobes" if levels.lobes else "More than one --surface")
    if any(level.is_painted for level in levels.surfaces) and path.suffix.lower() not in COLORED:
        warn(f"{path.name} has no colours or opacities: .glb, .3mf and .ply files hold them.")


def export_labels(found: ParsedInput, options: Options, file: ExportOptions) -> str:
    """Each label as a named, coloured object."""
    check_holds_surfaces(file.output, options)
    labels = Labels(found, options)
    meshes = labels.solids()
    kept = [mesh for mesh in meshes.values() if len(mesh.faces)]
    line = export_meshes(kept, file, "1 label" if len(kept) == 1 else f"{len(kept):,} labels")
    labels.tabulate(meshes)
    return line


def export_meshes(meshes: Sequence[Mesh], file: ExportOptions, *facts: str) -> str:
    if file.points:
        meshes = [replace(mesh, faces=mesh.faces[:0]) for mesh in meshes]
    report = Report(meshes[0].unit, file.points)
    for mesh in meshes:
        report.add(mesh, len(mesh.vertices), not mesh.is_watertight)
    write_meshes(file.output, meshes)
    return report.line(file.output, *facts)


def _finished(
    plans: Sequence[Plan], levels: Sequence[Level], options: Options, mesher: Mesher
) -> list[Mesh]:
    """Without those that are empty, of which the user hears."""
    meshes = [unfiltered_mesh(plan, mesher, MAX_BRICK_TRIANGLES) for plan in plans]
    if not any(len(mesh.vertices) for mesh in meshes):
        raise _nothing_written(plans[0], options)
    steps = steps_for(plans[0].source, [plan.settings for plan in plans], options.filters)
    meshes = painted(apply_filters(steps, meshes, shared_device), levels)
    if not (kept := [mesh for mesh in meshes if len(mesh.vertices)]):
        raise InputError(f"{filtered_away(options)} Nothing was written.")
    if empty := [mesh.name for mesh in meshes if not len(mesh.vertices)]:
        warn(f"There is no surface at {some_of(empty)}.")
    return kept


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
