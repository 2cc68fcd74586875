"""How a picture's surfaces are drawn, and what is drawn around them."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Floats, InputError, finite, finite_array, one_of
from mcubes_gpu.formats.structures import AtomFile
from mcubes_gpu.geometry import Color
from mcubes_gpu.geometry.colors import linear
from mcubes_gpu.marching_cubes import DEFAULT_MODE

SHADINGS = ("smooth", "flat", "wireframe")
ANIMATIONS = ("turntable", "time", "both")
MAX_SLICES = 32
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


class Plane(NamedTuple):
    """Where a slice crosses one of the world's axes. None stands for the middle of the grid."""

    axis: int
    position: float | None = None

    @classmethod
    def of(cls, given: object) -> "Plane":
        text = str(given).strip().lower().replace("−", "-")
        if found := re.fullmatch(r"([xyz])(?:\s*[:=](.+))?", text):
            with contextlib.suppress(ValueError):
                position = None if found[2] is None else finite("position", float(found[2]))
                return cls("xyz".index(found[1]), position)
        raise InputError(
            f"A slice is x, y or z, then perhaps a coordinate in the world, as in z:12, "
            f"not {given!r}."
        )

    def __str__(self) -> str:
        return "xyz"[self.axis] + ("" if self.position is None else f":{self.position:.12g}")


@dataclass(frozen=True)
class Slicing:
    """The slices of a picture. With `panes` there are three, seen flat, which `planes` move."""

    planes: tuple[Plane, ...] = ()
    panes: bool = False
    window: tuple[float, float] | None = None  # the values that are black and white

    def __post_init__(self) -> None:
        if len(self.planes) > MAX_SLICES:
            raise InputError(f"There may be {MAX_SLICES} slices, not {len(self.planes)}.")
        if self.panes and len({plane.axis for plane in self.planes}) < len(self.planes):
            raise InputError(
                "--slices has one pane for each axis, so it takes one --slice for each."
            )
        if self.window is not None:
            complaint = f"A window is two finite numbers that differ, not {self.window!r}."
            black, white = finite_array(self.window, [(2,)], complaint).tolist()
            if black == white:
                raise InputError(complaint)
            object.__setattr__(self, "window", (black, white))

    @classmethod
    def of(cls, slices: object, window: Any) -> "Slicing":
        """Take a plane, True for the panes, or a list of those."""
        given = list(slices) if isinstance(slices, list | tuple) else [slices]
        planes = [Plane.of(one) for one in given if not isinstance(one, bool | None)]
        return cls(tuple(planes), any(one is True for one in given), window)

    @property
    def shown(self) -> tuple[Plane, ...]:
        moved = {plane.axis: plane for plane in self.planes}
        return tuple(moved.get(n, Plane(n)) for n in range(3)) if self.panes else self.planes


@dataclass(frozen=True)
class Style:
    mode: str = DEFAULT_MODE
    shading: str = "smooth"
    clip: Clip | None = None
    spheres: bool = False  # draw particles one by one, in place of their surface
    slicing: Slicing = field(default_factory=Slicing)
    atoms: AtomFile | None = None  # None stands for the source's own, if it has any
    hidden: frozenset[int] = frozenset()  # surfaces, by their labels or else their numbers
    alone: int | None = None  # if set, all surfaces but this one are hidden
    words_per_node: int | None = None  # colour by the pyramid's nodes of this size

    def __post_init__(self) -> None:
        one_of("shading", self.shading, SHADINGS)

    def shows(self, key: int) -> bool:
        return key not in self.hidden and self.alone in (None, key)


@dataclass(frozen=True, eq=False)
class Lines:
    vertices: Floats  # as rendering/lines.py makes them


@dataclass(frozen=True)
class Overlays:
    box: bool = False
    scale_bar: bool = False
    background: Color = BACKGROUND
    transparent: bool = False
    legend: bool = False  # list the surfaces' names and colours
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
