"""A camera that orbits a grid, with z up."""

import math
from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Floats

_FIELD_OF_VIEW = 30.0  # degrees, across the picture's shorter side
_FRAMING_DISTANCE = 1 / math.sin(math.radians(_FIELD_OF_VIEW / 2))


@dataclass(frozen=True)
class Camera:
    """Lengths are in radii of the sphere around the grid, so one camera suits any source."""

    azimuth: float = -60.0  # degrees from +x towards +y
    elevation: float = 25.0
    zoom: float = 1.0
    target: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @classmethod
    def facing(cls, space: str | None) -> "Camera":
        """The starting view: of a patient, from the front."""
        return cls(azimuth=120.0) if "A" in (space or "")[1:2] else cls()

    def __str__(self) -> str:
        target = self.target if any(self.target) else ()
        return ",".join(f"{n:.6g}" for n in (self.azimuth, self.elevation, self.zoom, *target))

    def orbited(self, right: float, down: float) -> "Camera":
        """After a drag, in lengths of the picture's shorter side."""
        azimuth = (self.azimuth - 240 * right + 180) % 360 - 180
        elevation = min(max(self.elevation + 240 * down, -90), 90)
        return Camera(azimuth, elevation, self.zoom, self.target)

    def panned(self, right: float, down: float) -> "Camera":
        """After a drag, in lengths of the picture's shorter side. The target follows it."""
        height = 2 * self._distance * math.tan(math.radians(_FIELD_OF_VIEW / 2))
        across, up, _ = self.axes()
        x, y, z = map(float, self.target + height * (down * up - right * across))
        return Camera(self.azimuth, self.elevation, self.zoom, (x, y, z))

    def zoomed(self, steps: float) -> "Camera":
        zoom = min(max(self.zoom * 1.12**steps, 0.05), 500)
        return Camera(self.azimuth, self.elevation, zoom, self.target)

    def matrices(self, corners: Floats, aspect: float) -> tuple[Floats, Floats]:
        """The view and the projection, for row vectors in the world of these grids' corners."""
        from pyrr import matrix44  # slow to import, and the command line's --help needs this class

        centre = corners.mean(axis=0)
        radius = np.linalg.norm(corners - centre, axis=1).max()
        to_unit = np.diag([1 / radius] * 3 + [1])
        to_unit[3, :3] = -centre / radius

        _, up, back = self.axes()
        eye = self.target + self._distance * back
        view = to_unit @ matrix44.create_look_at(eye, np.array(self.target), up)

        depth = float(eye @ back)  # of the grid's centre
        near = max(depth - 1.5, self._distance / 100)
        half_height = near * math.tan(math.radians(_FIELD_OF_VIEW / 2)) / min(aspect, 1)
        half_width, far = half_height * aspect, max(depth, near) + 1.5
        return view, matrix44.create_perspective_projection_from_bounds(
            -half_width, half_width, -half_height, half_height, near, far
        )

    @property
    def _distance(self) -> float:
        return _FRAMING_DISTANCE / self.zoom

    def axes(self) -> tuple[Floats, Floats, Floats]:
        """The picture's right and up, and the way back to the eye."""
        azimuth, elevation = math.radians(self.azimuth), math.radians(self.elevation)
        level = np.array([math.cos(azimuth), math.sin(azimuth), 0])
        back = math.cos(elevation) * level + (0, 0, math.sin(elevation))
        across = np.array([-level[1], level[0], 0])
        return across, np.cross(back, across), back
