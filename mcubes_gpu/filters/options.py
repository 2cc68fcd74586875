"""The filters that a user can ask for, and the order in which they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.cavities import Fill
from mcubes_gpu.filters.color_source import ColorSource
from mcubes_gpu.filters.coloring import ColorBy
from mcubes_gpu.filters.offsetting import Hollow, Offset
from mcubes_gpu.filters.pieces import Largest, WithoutSpecks
from mcubes_gpu.filters.scaling import Scale
from mcubes_gpu.filters.simplification import Simplify
from mcubes_gpu.filters.smoothing import Smooth
from mcubes_gpu.formats.units import Length
from mcubes_gpu.geometry import DEFAULT_COLORMAP


@dataclass(frozen=True)
class FilterOptions:
    smooth: int = 0
    shared_walls: bool = False
    fill: bool = False
    min_volume: float | None = None
    largest: bool = False
    triangles: int | None = None
    tolerance: float | None = None
    color_by: ColorSource | None = None
    colormap: Any = DEFAULT_COLORMAP
    limits: Sequence[float] | None = None
    threshold: float | None = None
    bar_title: str | None = None
    offset: float | Length | None = None
    hollow: float | Length | None = None
    scale: float | Length | None = None
    steps: tuple[Filter, ...] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(self._steps()))  # each filter checks its own values

    @property
    def moves_vertices(self) -> bool:
        return any(isinstance(step, Smooth | Simplify) for step in self.steps)

    @property
    def measures_distances(self) -> bool:
        """Whether a filter has a grid of its own, for which `resolution` then holds."""
        return self.offset is not None or self.hollow is not None

    @property
    def replaces_colors(self) -> bool:
        """Whether a field's colours leave nothing of the surfaces' own."""
        return self.color_by is not None and self.threshold is None

    def _steps(self) -> Iterator[Filter]:
        if self.smooth != 0:
            yield Smooth(self.smooth, self.shared_walls)
        if self.fill:
            yield Fill()
        if self.min_volume:
            yield WithoutSpecks(self.min_volume)
        if self.largest:
            yield Largest()
        if self.offset is not None:
            yield Offset(self.offset)
        if self.hollow is not None:
            yield Hollow(self.hollow)
        if self.triangles is not None or self.tolerance is not None:
            yield Simplify(self.triangles, self.tolerance)
        if self.color_by is not None:
            yield ColorBy(self.color_by, self.colormap, self.limits, self.threshold, self.bar_title)
        if self.scale is not None:
            yield Scale(self.scale)
