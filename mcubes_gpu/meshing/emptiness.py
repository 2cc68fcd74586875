"""Taking meshes from the pipeline's results, and explaining those that are empty."""

from collections.abc import Sequence

from mcubes_gpu.bricks.mesher import Mesher
from mcubes_gpu.core import InputError, some_of, warn
from mcubes_gpu.filters.cavities import Fill
from mcubes_gpu.filters.offsetting import DistanceFilter
from mcubes_gpu.filters.pieces import WithoutSpecks
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import OpenDevice, shared_device
from mcubes_gpu.meshing.parts import Part, segmentation_name
from mcubes_gpu.meshing.pipeline import Result, make_meshes
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import Settings

_MAY_EMPTY = (Fill, WithoutSpecks, DistanceFilter)


class NoSurfaceError(InputError):
    """There is nothing to write."""


def why_empty(
    request: Request, settings: Settings, open_device: OpenDevice, had_surface: bool = False
) -> str:
    options, filters = request.options.source, request.options.filters
    if had_surface:
        steps = [step.title for step in filters.steps if isinstance(step, _MAY_EMPTY)]
        cavity = " One that faces inward is a cavity: --closed makes a solid around it."
        advice = cavity if filters.fill and not options.closed else ""
        if filters.measures_distances:
            advice += " A part that ends up thinner than a cell needs a higher --resolution."
        return f"No piece of the surface is left after {' and '.join(steps)}.{advice}"
    where = f"at level {settings.level:.9g}"
    if options.label is not None:
        where = f"around label {options.label:g}"
    if options.crop is not None:
        where += " within the crop"
    if options.blur:
        where += f" with blur {options.blur}".removesuffix(".0")
    return request.source.why_empty(where, settings, open_device)


def only_mesh(request: Request, mesher: Mesher | None = None) -> Mesh:
    """Mesh one level. A Shadertoy shader states no bounds, so if it gives nothing, say why."""
    ((part, mesh, had_surface, _),) = make_meshes(request, mesher=mesher)
    if request.parsed.is_shadertoy and not had_surface:
        warn(why_empty(request, part.settings, shared_device))
    return mesh


def nonempty_meshes(request: Request, results: Sequence[Result]) -> list[Mesh]:
    """Return the meshes that have faces. Raise if none has, and warn of those that are empty."""
    lost = [result.part for result in results if not len(result.mesh.faces)]
    if request.options.labels:
        check_labels(request, results)
    elif len(lost) == len(results):
        had_surface = any(result.had_surface for result in results)
        raise nothing_written(request, lost[0], had_surface)
    elif lost:
        warn(f"There is no surface at {some_of(part.name for part in lost)}.")
    return [result.mesh for result in results if len(result.mesh.faces)]


def nothing_written(request: Request, part: Part, had_surface: bool = False) -> NoSurfaceError:
    reason = why_empty(request, part.settings, shared_device, had_surface)
    return NoSurfaceError(f"{reason} Nothing was written.")


def check_labels(request: Request, results: Sequence[Result]) -> None:
    """Raise if no label has a mesh, and warn of those that have none."""
    options, parts = request.options, [result.part for result in results]
    lost = [result.part for result in results if not len(result.mesh.faces)]
    if not parts:
        raise NoSurfaceError(f"There is no label but 0 to mesh in {segmentation_name(request)}.")
    causes = {
        "blurred away": options.source.blur,
        "under --min-volume": options.filters.min_volume,
        "shrunk away by --offset": float(options.filters.offset or 0) < 0,
        "cut away by the crop": request.source.grid.cut is not None,
    }
    cause = " or ".join(words for words, applies in causes.items() if applies)
    if len(lost) == len(parts):
        raise NoSurfaceError(f"Every label is {cause}.")
    if lost:
        warn(f"These labels are {cause}: {some_of((part.label for part in lost), 40)}.")
    if options.labels and options.labels.labels is None and options.source.crop is None:
        present, segments = {part.label for part in parts}, request.segmentation._segments
        if empty := [one.name or label for label, one in segments.items() if label not in present]:
            warn(f"These segments are empty: {some_of(empty)}.")
