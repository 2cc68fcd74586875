"""How each surface is drawn, and what is drawn around them."""

from dataclasses import dataclass
from typing import NamedTuple

from mcubes_gpu.core import Floats
from mcubes_gpu.marching_cubes import DEFAULT_MODE

SHADINGS = ("smooth", "flat", "wireframe")


class Clip(NamedTuple):
    """A plane across one of the world's axes."""

    axis: int
    position: float  # from 0 at the low side of the picture's box to 1 at the high side
    keep_high: bool = False

    def __str__(self) -> str:
        return f"{'-' if self.keep_high else ''}{'xyz'[self.axis]}:{self.position:.4g}"


@dataclass(frozen=True)
class Style:
    mode: str = DEFAULT_MODE
    shading: str = "smooth"
    clip: Clip | None = None
    spheres: bool = False  # particles one by one, in place of their surface
    words_per_node: int | None = None  # colour by the pyramid's nodes of this size


@dataclass(frozen=True, eq=False)
class Lines:
    vertices: Floats  # as rendering/lines.py makes them


@dataclass(frozen=True)
class Overlays:
    box: bool = False
    octree: Lines | None = None
    crop_outline: Lines | None = None
    marked_cell: tuple[int, int, int] | None = None  # of the first surface
