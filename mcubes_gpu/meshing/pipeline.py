"""The pipeline that meshes a request, for Python, the commands, pictures and the viewer alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from mcubes_gpu.bricks.mesher import Mesher, welded_mesh
from mcubes_gpu.bricks.plan import Plan, planned
from mcubes_gpu.core import reported_to, track
from mcubes_gpu.core.box import overlap
from mcubes_gpu.filters import Filter, apply_filters
from mcubes_gpu.filters.coloring import ColorBy
from mcubes_gpu.filters.offsetting import DistanceFilter
from mcubes_gpu.filters.painting import Paint
from mcubes_gpu.filters.scaling import Scale
from mcubes_gpu.filters.sharpening import Sharpen
from mcubes_gpu.filters.smoothing import Smooth
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import shared_device
from mcubes_gpu.meshing.parts import Part, parts_of, source_of
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.base import Field


class Result(NamedTuple):
    part: Part
    mesh: Mesh  # filtered, named and coloured
    had_surface: bool  # whether there was any before the filters
    scale: float = 1.0  # the mesh's size over its size in the source's world


def make_meshes(
    request: Request, parts: Sequence[Part] | None = None, mesher: Mesher | None = None
) -> list[Result]:
    """Mesh each part, by default on this machine in the largest bricks that suit its device."""
    parts = parts_of(request) if parts is None else parts
    filters = filters_for(request, [part.settings for part in parts])
    if request.options.labels:
        meshes = []
        for part in track(parts, "Meshing labels"):
            with reported_to(None):  # one progress bar stands for them all
                meshes.append(_welded(request, part, mesher, bool(filters)))
    else:
        meshes = [_welded(request, part, mesher, bool(filters)) for part in parts]
    had_surface = [len(mesh.faces) > 0 for mesh in meshes]
    last = [step for step in filters if isinstance(step, Scale)]
    meshes = apply_filters(filters[: len(filters) - len(last)], meshes, shared_device)
    scales = [last[0].factor_for(meshes) if last else 1.0] * len(parts)
    return list(map(Result, parts, apply_filters(last, meshes, shared_device), had_surface, scales))


def plan_for(request: Request, part: Part, mesher: Mesher) -> Plan:
    source = source_of(request, part)
    box = overlap(source.box, part.box) if part.box else source.box
    return planned(source, part.settings, box, request.options.brick, mesher.sizes)


def filters_for(request: Request, settings: Sequence[Settings]) -> tuple[Filter, ...]:
    """List all that is done to the whole meshes of the surfaces that have these settings."""
    source, filters = request.source, request.options.filters.steps
    if source.animated or request.timepoint:
        time = settings[0].time if source.animated else 0.0
        filters = tuple(step.at(time, request.timepoint) for step in filters)
    if source.grid.cut is not None and filters and isinstance(filters[0], Smooth):
        filters = replace(filters[0], box=tuple(map(tuple, source.grid.cut))), *filters[1:]
    if (resolution := request.options.source.resolution) is not None:
        filters = tuple(
            replace(step, resolution=resolution) if isinstance(step, DistanceFilter) else step
            for step in filters
        )
    if source.has_colors and not request.options.keeps_mesh:
        shaping = sum(not isinstance(step, ColorBy | Scale) for step in filters)
        filters = (*filters[:shaping], Paint(cast(Field, source), settings[0]), *filters[shaping:])
    if request.options.live.sharp and isinstance(source, Field):
        return Sharpen(source, tuple(settings)), *filters
    return filters


def _welded(request: Request, part: Part, mesher: Mesher | None, is_filtered: bool) -> Mesh:
    if (mesh := request.given_mesh) is None:
        mesher = mesher or Mesher.local()
        mesh = welded_mesh(plan_for(request, part, mesher), mesher, is_filtered)
    mesh.name, mesh.color, mesh.opacity = part.name, part.color, part.opacity
    return mesh
