"""What `render` and the viewer are asked to show, and the slow work of getting it ready."""

from collections.abc import ValuesView
from dataclasses import replace
from pathlib import Path
from typing import cast

from mcubes_gpu.core import InputError
from mcubes_gpu.export.tables import Table
from mcubes_gpu.formats.structures import AtomFile
from mcubes_gpu.geometry import Atoms, Mesh, Volume
from mcubes_gpu.geometry.cropping import crop_corners
from mcubes_gpu.gl import Capabilities
from mcubes_gpu.live.surface import load_whole
from mcubes_gpu.meshing.emptiness import check_labels
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.parts import parts_of
from mcubes_gpu.meshing.pipeline import Result, make_meshes
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.mesh_set import Meshes, MeshSet
from mcubes_gpu.sources.parsing import SourceLike
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.subsampling import fitted

Subject = Request | MeshSet


def open_subject(given: SourceLike | Meshes, options: Options) -> Subject:
    members = given.values() if isinstance(given, dict) else given
    if isinstance(members, list | tuple | set | ValuesView):  # `Mesh.split` may give an empty one
        is_meshes = not members or any(isinstance(member, Mesh) for member in members)
    else:
        is_meshes = isinstance(given, Mesh) and not options.remeshes
    if not is_meshes:
        return Request.read(cast(SourceLike, given), options)
    for name in options.given():
        raise InputError(f"{name} is for sources, and meshes are shown as they are.")
    return MeshSet(cast(Meshes, given))


def prepared(request: Request, device: Capabilities) -> Request:
    """Load the source, subsampled if it must be, and fix its levels and parameters as numbers."""
    source = fitted(request.source, device)
    if isinstance(source, ParticleSource) and not source.is_drawable:
        source = source.for_spheres()
    request = replace(request, source=source)
    if request.options.keeps_mesh:
        return request
    load_whole(request, device)
    levels, live = request.options.levels, request.options.live
    if not request.options.has_labels:
        levels = levels.fixed_for(source)
    params = source.parameters.completed(live.params)
    return request.changed(levels=levels, live=replace(live, params=params))


def atoms_of(subject: Subject, file: AtomFile | None) -> Atoms | None:
    """Return the atoms to show, in the subject's unit and within its crop: a file's, or its own."""
    if isinstance(subject, MeshSet):
        return None if file is None else file.atoms_in(subject.unit)
    content, crop = subject.parsed.content, subject.options.source.crop
    own = content._atoms if isinstance(content, Volume) else None
    atoms = own if file is None else file.atoms_in(subject.source.unit)
    return atoms if atoms is None or crop is None else atoms.within(*crop_corners(*crop))


def table_of(request: Request, varies: bool = False, beside: Path | None = None) -> Table | None:
    labels = request.options.labels
    return Table(labels.table, request, varies, beside) if labels and labels.table else None


def results_to_show(request: Request) -> list[Result]:
    """Run the pipeline for a picture. A 4D file may lack labels at times."""
    has_timepoints = request.parsed.timepoints > 1
    results = make_meshes(request, parts_of(request, may_lack_labels=has_timepoints))
    if request.options.labels and not has_timepoints:
        check_labels(request, results)
    return results
