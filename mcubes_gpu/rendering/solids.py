"""The things in a picture one by one, in an order that owes nothing to the order they came in."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import DEFAULT_COLOR, Color, scale_of
from mcubes_gpu.geometry.colors import NO_VALUE
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes.parts import Part
from mcubes_gpu.rendering.style import Style

_MAX_RANK = 8


class Solid(NamedTuple):
    """A live surface, or one of the finished meshes that are drawn in its place."""

    surface: Surface
    style: Style
    part: Part | None

    @property
    def opacity(self) -> float:
        return self.style.opacity * (self.part.mesh.opacity if self.part else 1)

    @property
    def color(self) -> Color:
        """Of its inside, where a field that colours it was not sampled."""
        if self.part and scale_of(self.part.mesh):
            return NO_VALUE
        return (self.part and self.part.mesh.color) or self.style.color or DEFAULT_COLOR

    @property
    def extent(self) -> tuple[Floats, Floats]:
        return self.part.extent if self.part else self.surface.source.grid.extent()


class Batch(NamedTuple):
    """What one draw takes. Where surfaces coincide, as caps do, that of the lower rank shows."""

    surface: Surface
    style: Style
    rank: int
    parts: list[Part] | None


def solids_in(surfaces: Sequence[tuple[Surface, Style]]) -> list[Solid]:
    """Those that can be seen, the innermost first. This brings the surfaces up to date."""
    for surface, style in surfaces:
        if style.clip is not None and not surface.finished:  # whether it is closed will be asked
            surface.classifier.classify(surface.settings, every_word=True)
    solids = [
        Solid(surface, style, part)
        for surface, style in surfaces
        for part in surface.build(style.mode).parts or (None,)
        if part is None or part.triangles
    ]
    return sorted((one for one in solids if one.opacity > 0), key=_outwards)


def batches(solids: Sequence[Solid], translucent: bool) -> Iterator[Batch]:
    grouped: dict[tuple[Surface, Style, int], list[Part]] = {}
    for rank, solid in enumerate(solids):
        if (solid.opacity < 1) == translucent:
            parts = grouped.setdefault((solid.surface, solid.style, min(rank, _MAX_RANK)), [])
            parts += filter(None, [solid.part])
    return (Batch(*key, parts or None) for key, parts in grouped.items())


def _outwards(solid: Solid) -> tuple[object, ...]:
    settings = solid.surface.settings
    level = settings.level if settings.inside == "below" else -settings.level
    return level, solid.part.size if solid.part else 0, solid.color, solid.opacity
