"""What was chosen for a user who did not say, which each command reports."""

from collections.abc import Sequence

from mcubes_gpu.meshing.levels import Sigmas
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.splatting import ParticleSource


def choices(request: Request, surfaces: Sequence[Settings], as_spheres: bool = False) -> list[str]:
    """List phrases such as "level 5". `request` is the user's own, and `surfaces` came of it."""
    source, options = request.source, request.options.source
    if request.options.keeps_mesh:
        return []
    phrases = [] if request.options.has_labels else _level_choices(request, surfaces)
    if isinstance(source, ParticleSource) and options.radius is None:
        phrases.append(f"radius {source.radii}")
    if source.has_resolution and options.resolution is None and not as_spheres:
        phrases.append(f"resolution {request.whole_grid}")
    return phrases


def _level_choices(request: Request, surfaces: Sequence[Settings]) -> list[str]:
    """Name the levels, unless there is just the one that was given, and any surprising side."""
    asked, phrases = request.options.levels, []
    has_sigmas = any(isinstance(level.value, Sigmas) for level in asked.given)
    if has_sigmas or not asked.given or len(surfaces) > 1:
        phrases.append(f"{'levels' if surfaces[1:] else 'level'} {_levels(surfaces)}")
    flipped = [one for one in surfaces if one.inside != request.source.default_inside()]
    if flipped and not (asked.inside or asked.lobes):
        which = f" at {_levels(flipped)}" if len(flipped) < len(surfaces) else ""
        phrases.append(f"inside {flipped[0].inside}{which}")
    return phrases


def _levels(surfaces: Sequence[Settings]) -> str:
    return " ".join(f"{one.level:.6g}" for one in surfaces)
