"""The things that a picture shows. Each kind has a module here, and `Scene` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Color, ColorScale

if TYPE_CHECKING:
    from mcubes_gpu.rendering.frame import Frame

COLUMNS = 128  # along each side of the grid that `outermost` sorts points into


class Drawable(ABC):
    color: Color | None = None  # None stands for the default, with blue back faces
    opacity = 1.0
    scale: ColorScale | None = None  # shown as a colour bar
    hides_color = False  # whether its vertices have colours, so that `color` is seen nowhere
    name: str | None = None  # shown in the legend
    is_lit = True  # if not, it neither casts ambient occlusion nor takes it

    @property
    def order(self) -> tuple[float, float]:
        """A key that is lower for inner things, which show where two surfaces coincide."""
        return 0, 0

    @property
    def batch(self) -> Hashable:
        """A key that is equal for drawables that one call of `draw` can take."""
        return id(self)

    @property
    @abstractmethod
    def extent(self) -> tuple[Floats, Floats]:
        """The low and the high corner of a box around it."""

    @abstractmethod
    def outline(self, plane: Floats | None) -> Floats:
        """Return points that bound the part that is not clipped. Any thread may call this."""

    @abstractmethod
    def draw(self, frame: "Frame", bias: int, batch: Sequence[Self]) -> Iterable[None]:
        """Draw a batch that begins with this one, set back by `bias`. Slow work may yield."""

    def reach(self, centre: Floats) -> float:
        """Return how far from the grid's centre it goes, if it may go beyond the grid."""
        return 0

    def prepare(self) -> None:  # noqa: B027
        """Draw into any textures of its own first, as a change of framebuffer stalls a picture."""

    def draw_cut_face(self, frame: "Frame") -> None:  # noqa: B027
        """Draw the face that the clip plane leaves, if this is a closed solid."""


def outermost(points: Array) -> Floats:
    """Bound the number of points, by keeping the lowest and the highest in each thin column."""
    if len(points) <= 2 * COLUMNS**2:
        return points.astype(np.float64)
    columns = np.zeros(len(points), np.intp)
    for along in points.T[:2]:
        steps = (along - along.min()) * ((COLUMNS - 0.5) / (np.ptp(along) or 1))
        columns = COLUMNS * columns + steps.astype(np.intp)
    chosen = np.full((2, COLUMNS**2), -1)
    for row, heights in zip(chosen, (points[:, 2].copy(), -points[:, 2]), strict=True):
        tops = np.full(COLUMNS**2, -np.inf, points.dtype)
        np.maximum.at(tops, columns, heights)
        highest = np.flatnonzero(heights == tops[columns])
        row[columns[highest]] = highest
    return np.array(points[chosen[chosen >= 0]], np.float64)
