"""Writing one mesh file, from whole meshes or a brick at a time."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcubes_gpu.bricks.mesher import BrickMeshes, Mesher
from mcubes_gpu.bricks.welding import weld
from mcubes_gpu.core import InputError, warn
from mcubes_gpu.export.naming import check_fields
from mcubes_gpu.export.report import Report
from mcubes_gpu.filters import apply_filters
from mcubes_gpu.formats.file_names import FileNames, check_output, is_for_each_surface
from mcubes_gpu.formats.meshes import (
    COLORED,
    STREAMED,
    WRITERS,
    check_holds_parts,
    warn_if_colorless,
    write_meshes,
)
from mcubes_gpu.geometry import Mesh, take
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes.indexed import BrickOptions
from mcubes_gpu.meshing.emptiness import nothing_written
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.parts import Part
from mcubes_gpu.meshing.pipeline import filters_for, plan_for
from mcubes_gpu.meshing.request import Request


@dataclass(frozen=True)
class ExportOptions:
    output: Path | None
    points: bool = False
    scheduler: str | None = None  # the address of a Dask cluster that meshes the bricks
    up: str | None = None  # in place of the source's
    table: Path | None = None
    timepoint: int | None = None  # the only one that is wanted, if the user chose one
    may_replace: bool = True
    hidden: frozenset[int] = frozenset()  # labels that are left out
    is_given: bool = False  # whether the meshes are a user's own, and not a source's surfaces

    def __post_init__(self) -> None:
        if self.output is None and self.table is None:
            raise InputError("Give -o for a mesh file, --table for a table of measures, or both.")
        if self.points and self.suffix != ".ply":
            other = f"not {self.output.name}" if self.output else "so give -o"
            raise InputError(f"--points writes a .ply file, {other}.")
        if self.output is not None:
            check_output(self.output, "a mesh", WRITERS)

    @property
    def suffix(self) -> str:
        return self.output.suffix.lower() if self.output else ""


def export_meshes(meshes: Sequence[Mesh], file: ExportOptions) -> Iterator[str]:
    """Write meshes that a user gave, which have only names to tell them apart."""
    assert file.output is not None
    check_fields(file.output, None)
    if meshes[1:] and not is_for_each_surface(file.output):
        check_holds_parts(file.output, "Saving several meshes")
    names = FileNames(file.output, may_replace=file.may_replace)
    for group in [[mesh] for mesh in meshes] if is_for_each_surface(file.output) else [meshes]:
        yield write(group, names.path_for(name=group[0].name or ""), replace(file, is_given=True))


def can_stream(request: Request, parts: Sequence[Part], file: ExportOptions) -> bool:
    """Say whether each brick can be written as it is meshed, so that the mesh may have any size."""
    if request.options.needs_whole_mesh or file.suffix not in STREAMED or file.table:
        return False
    return parts[0].color is None and parts[0].opacity == 1


def stream(
    request: Request, part: Part, mesher: Mesher, path: Path, file: ExportOptions, *facts: str
) -> str:
    plan, report = plan_for(request, part, mesher), Report(request.source.unit, file.points)
    if paint := filters_for(request, [part.settings]):  # any other filter needs the whole mesh
        warn_if_colorless(path)

    def meshes(bricks: BrickMeshes) -> Iterator[Mesh]:
        for mesh, numbering, is_open in weld(bricks, plan.box):
            report.add(mesh, numbering.stop - numbering.first, is_open)
            if file.suffix == ".ply":  # STL shares no vertices, and so has no limit on them
                faces = numbering.renumber(mesh.faces, np.empty_like(mesh.faces))
                mesh = take(mesh, numbering.is_new(), faces)
                (mesh,) = apply_filters(paint, [mesh], shared_device)
            yield mesh
        if not report.vertices:
            raise nothing_written(request, part)

    wanted = BrickOptions(faces=not file.points, max_triangles=mesher.max_triangles)
    with contextlib.closing(mesher.run(plan, wanted)) as bricks:
        write_meshes(path, meshes(bricks), streamed=True)
    return report.line(path, *facts)


def write(meshes: Sequence[Mesh], path: Path, file: ExportOptions, *facts: str) -> str:
    if file.points:
        meshes = [replace(mesh, faces=mesh.faces[:0]) for mesh in meshes]
    meshes = [replace(mesh, up=file.up or mesh.up) for mesh in meshes]
    report = Report(meshes[0].unit, file.points, file.is_given)
    for mesh in meshes:
        report.add(mesh, len(mesh.vertices), not mesh.is_watertight)
    write_meshes(path, meshes)
    return report.line(path, *facts)


def check_format(file: ExportOptions, options: Options) -> None:
    path, levels = file.output, options.levels
    if options.labels and file.scheduler is not None:
        raise InputError("--all-labels takes no --scheduler.")
    if path is None:
        return
    if not is_for_each_surface(path):
        if levels.lobes or levels.surfaces[1:]:
            check_holds_parts(path, "--lobes" if levels.lobes else "More than one --surface")
        elif options.labels:
            check_holds_parts(path, "--all-labels")
    if any(level.is_painted for level in levels.surfaces) and file.suffix not in COLORED:
        warn(f"{path.name} has no colours or opacities: every other format holds them.")
