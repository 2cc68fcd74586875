"""A surface that the GPU makes from its samples whenever they or its level change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import Color
from mcubes_gpu.gl import Defines, Inputs, Painting
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes.triangles import Triangles
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.samples.settings import Settings

from .solid import Solid, outline_of, signed_level

_MAX_READ_TRIANGLES = 1 << 25  # a larger surface is framed by its grid


@dataclass(frozen=True)
class LiveSurface(Solid):
    surface: Surface
    settings: Settings  # the surface's present ones, so that a change makes two pictures unequal
    mode: str
    color: Color | None = None
    opacity: float = 1.0
    name: str | None = None

    @property
    def hides_color(self) -> bool:  # type: ignore[override]
        return self.color is None and self.surface.source.has_colors

    @property
    def order(self) -> tuple[float, float]:
        return signed_level(self.settings), 0

    @property
    def extent(self) -> tuple[Floats, Floats]:
        return self.surface.source.grid.extent()

    def outline(self, plane: Floats | None) -> Floats:
        surface = self.surface
        if surface.device.call(surface.triangle_count) > _MAX_READ_TRIANGLES:
            return surface.source.grid.corners()
        return outline_of(surface.device.call(surface.read_mesh), plane)

    def triangles(self, batch: Sequence[Self]) -> Triangles:
        return self.surface.build(self.mode)

    def closed_inputs(self) -> Inputs:
        self.surface.classifier.classify(self.settings, every_word=True)
        return self.surface.classifier.border()

    def defines(self, style: Style) -> Defines:
        return {"TINTED": 1} if style.words_per_node and self.mode == "histopyramid" else {}

    def painting(self, style: Style) -> Painting | None:
        return self.surface.painting() if self.hides_color and not self.defines(style) else None
