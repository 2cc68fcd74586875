"""How a surface is shown, apart from where the camera is."""

from dataclasses import dataclass
from typing import NamedTuple

from mcubes_gpu.core.grid import Floats

SHADINGS = ("smooth", "flat", "wireframe")


class Clip(NamedTuple):
    """A plane across one of the world's axes."""

    axis: int
    position: float  # from 0 at the low side of the grid's box to 1 at the high side
    keep_high: bool = False

    def __str__(self) -> str:
        return f"{'-' * self.keep_high}{'xyz'[self.axis]}:{self.position:.4g}"


@dataclass(frozen=True, eq=False)
class Lines:
    vertices: Floats  # as rendering/lines.py makes them


@dataclass(frozen=True)
class Style:
    shading: str = "smooth"
    box: bool = False
    clip: Clip | None = None
    spheres: bool = False  # particles one by one, in place of their surface
    octree: Lines | None = None
    words_per_node: int | None = None  # colour by the pyramid's nodes of this size
    marked_cell: tuple[int, int, int] | None = None
