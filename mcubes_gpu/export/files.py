"""Writing a request's meshes to a file."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcubes_gpu.core import InputError, check_destination, protect, warn
from mcubes_gpu.export.label_table import write_label_table
from mcubes_gpu.export.report import Report
from mcubes_gpu.formats.meshes import COLORED, STREAMED, WRITERS, check_holds_parts, write_meshes
from mcubes_gpu.geometry import Mesh, take
from mcubes_gpu.marching_cubes.indexed import BrickOptions
from mcubes_gpu.meshing.bricks import BrickMeshes, Mesher, mesh_bricks
from mcubes_gpu.meshing.choices import choices
from mcubes_gpu.meshing.cluster import connected
from mcubes_gpu.meshing.emptiness import nonempty_meshes, nothing_written
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.parts import Part, parts_of
from mcubes_gpu.meshing.pipeline import Result, make_meshes, plan_for
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.meshing.welding import weld


@dataclass(frozen=True)
class ExportOptions:
    output: Path
    points: bool = False
    scheduler: str | None = None  # the address of a Dask cluster that meshes the bricks
    up: str | None = None  # in place of the source's

    def __post_init__(self) -> None:
        if self.points and self.suffix != ".ply":
            raise InputError(f"--points writes a .ply file, not {self.output.name}.")
        check_destination(self.output, "a mesh", WRITERS)

    @property
    def suffix(self) -> str:
        return self.output.suffix.lower()


def export(request: Request, file: ExportOptions, results: Sequence[Result] | None = None) -> str:
    """Write the file, and return a line that describes it. `results` are meshes already made."""
    protect(request.parsed.inputs, file.output)
    _check_format(file, request.options)
    with contextlib.ExitStack() as stack:
        if results is None:
            mesher = Mesher(mesh_bricks)
            if file.scheduler is not None:
                mesher = stack.enter_context(connected(file.scheduler))
            parts = parts_of(request)
            if _can_stream(request, parts, file):
                return _stream(request, parts[0], mesher, file)
            results = make_meshes(request, parts, mesher)
    meshes = nonempty_meshes(request, results)
    facts = choices(request, [result.part.settings for result in results])
    if request.options.labels:
        facts = ["1 label" if len(meshes) == 1 else f"{len(meshes):,} labels"]
    line = export_meshes(meshes, file, *facts)
    write_label_table(request, results)
    return line


def export_meshes(meshes: Sequence[Mesh], file: ExportOptions, *facts: str) -> str:
    if file.points:
        meshes = [replace(mesh, faces=mesh.faces[:0]) for mesh in meshes]
    meshes = [replace(mesh, up=file.up or mesh.up) for mesh in meshes]
    report = Report(meshes[0].unit, file.points)
    for mesh in meshes:
        report.add(mesh, len(mesh.vertices), not mesh.is_watertight)
    write_meshes(file.output, meshes)
    return report.line(file.output, *facts)


def _check_format(file: ExportOptions, options: Options) -> None:
    path, levels = file.output, options.levels
    if options.labels:
        check_holds_parts(path, "--all-labels")
        if file.scheduler is not None:
            raise InputError("--all-labels takes no --scheduler.")
    elif levels.lobes or len(levels.surfaces) > 1:
        check_holds_parts(path, "--lobes" if levels.lobes else "More than one --surface")
    if any(level.is_painted for level in levels.surfaces) and file.suffix not in COLORED:
        warn(f"{path.name} has no colours or opacities: every other format holds them.")


def _can_stream(request: Request, parts: Sequence[Part], file: ExportOptions) -> bool:
    """Say whether each brick can be written as it is meshed, so that the mesh may have any size."""
    if request.options.needs_whole_mesh or file.suffix not in STREAMED:
        return False
    return parts[0].color is None and parts[0].opacity == 1


def _stream(request: Request, part: Part, mesher: Mesher, file: ExportOptions) -> str:
    plan, report = plan_for(request, part, mesher), Report(request.source.unit, file.points)

    def meshes(bricks: BrickMeshes) -> Iterator[Mesh]:
        for mesh, numbering, is_open in weld(bricks, plan.box):
            report.add(mesh, numbering.stop - numbering.first, is_open)
            if file.suffix == ".ply":  # STL shares no vertices, and so has no limit on them
                faces = numbering.renumber(mesh.faces, np.empty_like(mesh.faces))
                mesh = take(mesh, numbering.is_new(), faces)
            yield mesh
        if not report.vertices:
            raise nothing_written(request, part)

    wanted = BrickOptions(faces=not file.points, max_triangles=mesher.max_triangles)
    with contextlib.closing(mesher.run(plan, wanted)) as bricks:
        write_meshes(file.output, meshes(bricks), streamed=True)
    return report.line(file.output, *choices(request, [part.settings]))
