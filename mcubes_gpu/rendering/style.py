"""How a picture's surfaces are drawn, and what is drawn around them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Floats, InputError, one_of
from mcubes_gpu.geometry import Color
from mcubes_gpu.geometry.colors import linear
from mcubes_gpu.marching_cubes import DEFAULT_MODE

SHADINGS = ("smooth", "flat", "wireframe")
ANIMATIONS = ("turntable", "time", "both")
BACKGROUND = (0.10, 0.11, 0.135)
_LUMINANCE = (0.2126, 0.7152, 0.0722)


class Clip(NamedTuple):
    """A plane across one of the world's axes."""

    axis: int
    position: float  # from 0 at the low side of the picture's box to 1 at the high side
    keep_high: bool = False

    @classmethod
    def of(cls, given: object) -> "Clip":
        found = re.fullmatch(r"(-?)([xyz])(?::(\d*\.?\d+(?:e-\d+)?))?", str(given).strip().lower())
        if not found or float(found[3] or 0) > 1:
            raise InputError(f"A clip is an axis and 0 to 1, as in z:0.5, not {given!r}.")
        return cls("xyz".index(found[2]), float(found[3] or 0.5), bool(found[1]))

    def place(self, corners: Floats) -> float:
        """Return the plane's coordinate along its axis, in the box that has these corners."""
        along = corners[:, self.axis]
        return float(along.min() + self.position * np.ptp(along))

    def plane(self, corners: Floats) -> Floats:
        """Return the plane's equation, which is positive on the side that is cut away."""
        plane = np.append(np.eye(3)[self.axis], -self.place(corners))
        return -plane if self.keep_high else plane

    def __str__(self) -> str:
        return f"{'-' if self.keep_high else ''}{'xyz'[self.axis]}:{self.position:.4g}"


@dataclass(frozen=True)
class Style:
    mode: str = DEFAULT_MODE
    shading: str = "smooth"
    clip: Clip | None = None
    spheres: bool = False  # draw particles one by one, in place of their surface
    words_per_node: int | None = None  # colour by the pyramid's nodes of this size

    def __post_init__(self) -> None:
        one_of("shading", self.shading, SHADINGS)


@dataclass(frozen=True, eq=False)
class Lines:
    vertices: Floats  # as rendering/lines.py makes them


@dataclass(frozen=True)
class Overlays:
    box: bool = False
    scale_bar: bool = False
    background: Color = BACKGROUND
    transparent: bool = False
    octree: Lines | None = None
    crop_outline: Lines | None = None
    marked_cell: tuple[int, int, int] | None = None  # the cell that the inspector has traced

    @property
    def is_light(self) -> bool:
        """Whether the background has more contrast with black than with white."""
        return bool(linear(self.background) @ _LUMINANCE > 0.18)

    @property
    def ink(self) -> Color:
        """The colour of text. A clear picture with no given background is meant for paper."""
        is_for_paper = self.transparent and self.background == BACKGROUND
        return (0.0, 0.0, 0.0) if self.is_light or is_for_paper else (1.0, 1.0, 1.0)
