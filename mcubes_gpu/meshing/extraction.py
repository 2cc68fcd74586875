"""From a source to a finished mesh."""

import contextlib
from typing import cast

import numpy as np

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.filters import apply_filters
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES
from mcubes_gpu.marching_cubes.indexed import BrickOptions
from mcubes_gpu.meshing.advice import no_surface, warn_of_colors, warn_of_segments, warn_of_time
from mcubes_gpu.meshing.bricks import Mesher, mesh_bricks
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.meshing.welding import join
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.meshes import Meshes, MeshSource, holds_meshes
from mcubes_gpu.sources.resolve import ParsedInput, SourceLike, find_source, source_from


def open_source(given: SourceLike, options: Options) -> Source:
    return source_of(find_source(given, options.source), options)


def find_shown(given: SourceLike | Meshes, options: Options) -> ParsedInput:
    """For a picture or the window, which take meshes too."""
    if not holds_meshes(given):
        return find_source(cast(SourceLike, given), options.source)
    usual = Options().arguments()
    for name, value in options.arguments().items():
        if not np.array_equal(value, usual.get(name, ())):
            raise InputError(f"{name} is for sources, and meshes are shown as they are.")
    return ParsedInput(MeshSource(cast(Meshes, given)))


def source_of(found: ParsedInput, options: Options) -> Source:
    source = source_from(found, options.source, options.highest_level)
    source.check_sharp(options.live)
    for step in options.filters:
        step.check(source.space, source.unit)
    warn_of_time(source, options)
    warn_of_segments(found, options)
    warn_of_colors(options)
    return source


def extract_mesh(
    plan: Plan, mesher: Mesher = mesh_bricks, max_triangles: int = MAX_SURFACE_TRIANGLES
) -> Mesh:
    mesh = unfiltered_mesh(plan, mesher, max_triangles)
    if plan.source.is_unframed and not len(mesh.faces):
        warn(no_surface(plan.source, plan.settings, Options(), shared_device, plan.with_halos()))
    return apply_filters(plan.filters, [mesh], shared_device)[0]


def unfiltered_mesh(
    plan: Plan, mesher: Mesher = mesh_bricks, max_triangles: int = MAX_SURFACE_TRIANGLES
) -> Mesh:
    """The bricks, welded, with what the plan's filters need to know of the border."""
    filtered = bool(plan.filters)
    options = BrickOptions(filtered or not plan.is_one_brick, filtered, max_triangles=max_triangles)
    with contextlib.closing(mesher(plan, options)) as bricks:
        return join(bricks, plan.box)
