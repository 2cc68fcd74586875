"""Warnings about options that have no effect."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mcubes_gpu.core import InputError, coordinates, warn
from mcubes_gpu.formats.units import in_unit
from mcubes_gpu.geometry import Grid
from mcubes_gpu.marching_cubes import DEFAULT_MODE
from mcubes_gpu.meshing.options import Options, choose_mode, given_fields
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.sources.splatting import ParticleSource

if TYPE_CHECKING:  # `extract` should not have to import the code that draws
    from mcubes_gpu.formats.structures import AtomFile
    from mcubes_gpu.rendering.options import RenderOptions
    from mcubes_gpu.rendering.style import Plane, Style
    from mcubes_gpu.rendering.subject import Subject

USING_UNIT = ("scale_bar", "slices", "atoms")  # a picture's options
FOR_COLOR_BY = ("colormap", "limits", "threshold", "bar_title")
_SMALLEST_ATOM = 1e-5  # an angstrom, as a share of what is drawn
_NOT_FOR_SPHERES = ("blur", "inside", "closed", "lobes", "topology", "shading")


def warn_of_request(request: Request) -> None:
    source, options = request.source, request.options
    if options.live.time and not source.animated:
        advice = (
            "" if source.has_resolution else " To choose a volume of a 4D file, use --timepoint."
        )
        warn(f"--time is ignored: {source.name} does not change with time.{advice}")
    if options.filters.scale is not None and options.filters.offset:
        size = float(np.ptp(source.grid.extent(), axis=0).max())
        if (offset := in_unit(options.filters.offset, source.unit, source.space)) > size:
            warn(
                f"An offset of {offset:g} swallows {source.name}, whose size is {size:.3g}. "
                f"A length is taken before --scale, so scale the file first."
            )
    if options.filters.replaces_colors and any(level.color for level in options.levels.surfaces):
        warn("The colour of a --surface is ignored: --color-by gives them. Write LEVEL::OPACITY.")


def check_picture(subject: "Subject", style: "Style") -> None:
    """Refuse a style that cannot draw the subject, and give every warning about the two."""
    world = subject.source if isinstance(subject, Request) else subject
    if style.spheres and not isinstance(world, ParticleSource):
        raise InputError(f"Only particles can be drawn as spheres, and {world.name} is not.")
    check_atoms(subject, style.atoms)
    if not isinstance(subject, Request):
        if style.slicing.shown:
            raise InputError("Slices show a source's values, which meshes lack. Give the source.")
        return
    if style.mode != DEFAULT_MODE and not style.spheres:
        choose_mode(style.mode, subject.needs_whole_mesh)
    _check_planes(style.slicing.planes, world.grid)
    warn_of_request(subject)
    if style.spheres:
        options, surfaces = subject.options, subject.options.levels.surfaces
        given = options.given() | given_fields(style)
        flags = _flags([name for name in _NOT_FOR_SPHERES if name in given])
        flags += _flags(given_fields(options.filters))
        flags += ["every --surface but the first"] if surfaces[1:] else []
        flags += ["slices"] if style.slicing.shown else []
        flags += ["opacity"] if any(level.opacity < 1 for level in surfaces) else []
        if flags:
            advice = "Leave it out to draw the particles' surface."
            warn(f"--spheres ignores {', '.join(flags)}. {advice}")


def _check_planes(planes: Sequence["Plane"], grid: Grid) -> None:
    for axis, position in planes:
        low, high = (end[axis] for end in grid.extent())
        slack = 1e-4 * (high - low)  # for a position that was copied from what `info` prints
        if position is not None and not low - slack <= position <= high + slack:
            raise InputError(
                f"The slice at {'xyz'[axis]} = {position:.12g} misses the source, which reaches "
                f"from {low:.6g} to {high:.6g}. A slice's position is a coordinate in the world."
            )


def check_atoms(subject: "Subject", file: "AtomFile | None") -> None:
    """Read a file's atoms, and warn if they are somewhere else than the subject."""
    from mcubes_gpu.rendering.subject import atoms_of

    if file is None or (atoms := atoms_of(subject, file)) is None:
        return
    low, high = (subject.source if isinstance(subject, Request) else subject).grid.extent()
    margin = (high - low).max() * (not isinstance(subject, Request))  # a mesh may be a small part
    if atoms.angstrom < _SMALLEST_ATOM * (high - low).max():
        warn(f"The atoms of {Path(str(file)).name} are too small to see at the surface's size.")
    elif not len(atoms.within(low - margin, high + margin).numbers):
        warn(
            f"No atom of {Path(str(file)).name} is between {coordinates(low)} and "
            f"{coordinates(high)}, where the surface is. The two may differ in origin or in unit."
        )


def warn_of_ignored(
    given: Collection[str],
    options: Options,
    style: "Style | None" = None,
    file: "RenderOptions | None" = None,
) -> None:
    """Warn of those among the `given` options, by name, that the others leave with no effect."""
    filters = options.filters
    if file and not file.is_movie:
        say_ignored(given, ["animate", "fps", "duration"], "for a movie, write a .gif or an .mp4")
    elif file and file.animate == "turntable":
        advice = "use --animate time or both, or for its length --frames and --fps"
        reason = f"a turntable does not run through the source's time; {advice}"
        say_ignored(given, ["duration"], reason)
    if style and style.spheres:
        say_ignored(given, ["mode"], "it draws a surface, so leave out --spheres")
    if file and style and not style.slicing.shown:  # in the viewer, the panel can still add slices
        say_ignored(given, ["window"], "there is no --slice or --slices")
    if file and {*given}.isdisjoint(USING_UNIT) and not options.uses_unit:
        reason = "it is for mesh files, lengths such as 2mm, --scale-bar, --slices and --atoms"
        say_ignored(given, ["unit"], reason)
    if options.keeps_mesh:
        reason = "a mesh is taken as it is, unless it is given a --level"
        say_ignored(given, ["closed", "lipschitz", "brick", "scheduler"], reason)
    if filters.color_by is None:
        say_ignored(given, FOR_COLOR_BY, "there is no --color-by")
    if not filters.moves_vertices:
        say_ignored(given, ["shared_walls"], "without --smooth, the walls are shared already")
    if "scheduler" in given and not (filters.moves_vertices or options.live.sharp):
        say_ignored(given, ["gpu"], "each worker chooses its own, by MCUBES_GPU")


def say_ignored(given: Collection[str], names: Collection[str], reason: str) -> None:
    if flags := _flags([name for name in given if name in names]):
        warn(f"{', '.join(flags)} {'are' if flags[1:] else 'is'} ignored: {reason}.")


def _flags(names: Collection[str]) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name in names]
