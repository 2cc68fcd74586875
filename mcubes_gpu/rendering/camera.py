"""A camera that orbits a grid."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Floats, InputError, finite_array
from mcubes_gpu.geometry.upright import to_z_up

_FIELD_OF_VIEW = 30.0  # degrees, across the picture's shorter side
FRAMING_DISTANCE = 1 / math.sin(math.radians(_FIELD_OF_VIEW / 2))
MIN_ZOOM, MAX_ZOOM = 0.05, 500
FIT = "fit"


@dataclass(frozen=True)
class Camera:
    """An orbit camera. Lengths are in radii of the grid's bounding sphere, to suit any source."""

    azimuth: float = -60.0  # degrees around the up axis: with z up, from +x towards +y
    elevation: float = 25.0
    zoom: float = 1.0
    target: tuple[float, float, float] = (0.0, 0.0, 0.0)
    up: str = "z"
    orthographic: bool = False  # sizes at the target's distance match the perspective view
    fits: bool = False  # zoom and target are yet to be fitted to the picture

    @classmethod
    def of(cls, given: Any) -> "Camera":
        """Parse an azimuth and an elevation, then optionally "fit", or a zoom and a target."""
        message = (
            f"A camera is AZIMUTH,ELEVATION, then perhaps a ZOOM of {MIN_ZOOM} to {MAX_ZOOM} or "
            f"'{FIT}', then perhaps X,Y,Z after a zoom, not {given!r}."
        )
        parts = given.replace(",", " ").split() if isinstance(given, str) else given
        fits = isinstance(parts, list | tuple) and len(parts) == 3 and str(parts[2]) == FIT
        numbers = finite_array(parts[:2] if fits else parts, [(2,), (3,), (6,)], message).tolist()
        azimuth, elevation, zoom, x, y, z = numbers + [0, 0, 1, 0, 0, 0][len(numbers) :]
        if not MIN_ZOOM <= zoom <= MAX_ZOOM:
            raise InputError(message)
        return cls(azimuth, elevation, zoom, (x, y, z), fits=fits)

    @classmethod
    def first(
        cls, given: "Camera | None", up: str, orthographic: bool, space: str | None
    ) -> "Camera":
        """Return `given`, or else the starting view, with this up axis and projection."""
        camera = replace(given or cls(), up=up, orthographic=orthographic)
        return camera if given else camera.at_start(space)

    def at_start(self, space: str | None) -> "Camera":
        """Reset the view, keeping the up axis and projection. Face a patient from the front."""
        azimuth = 120.0 if "A" in (space or "")[1:2] and self.up == "z" else Camera.azimuth
        return Camera(azimuth, up=self.up, orthographic=self.orthographic)

    def __str__(self) -> str:
        target = self.target if any(self.target) else ()
        numbers = [f"{n:.6g}" for n in (self.azimuth, self.elevation, self.zoom, *target)]
        return ",".join([*numbers[:2], FIT] if self.fits else numbers)

    def orbited(self, right: float, down: float) -> "Camera":
        """Orbit by a drag, measured in units of the picture's shorter side."""
        azimuth = (self.azimuth - 240 * right + 180) % 360 - 180
        elevation = min(max(self.elevation + 240 * down, -90), 90)
        return replace(self, azimuth=azimuth, elevation=elevation)

    def panned(self, right: float, down: float) -> "Camera":
        """Pan by a drag, measured in units of the picture's shorter side."""
        across, up, _ = self.axes()
        x, y, z = map(float, self.target + self.span * (down * up - right * across))
        return replace(self, target=(x, y, z))

    def zoomed(self, steps: float) -> "Camera":
        return replace(self, zoom=clamp_zoom(self.zoom * 1.12**steps))

    def matrices(self, corners: Floats, aspect: float, reach: float = 1) -> tuple[Floats, Floats]:
        """Return row-vector view and projection matrices for grids with these world corners.

        All is drawn that lies within `reach` of the grid's centre, in radii of the grid.
        """
        from pyrr import matrix44

        centre, radius = sphere_around(corners)
        to_unit = np.diag([1 / radius] * 3 + [1])
        to_unit[3, :3] = -centre / radius

        view, room = to_unit @ _look_at(self), reach + 0.5
        depth = float(self.target @ self.axes()[2]) + self.distance  # that of the grid's centre
        if self.orthographic:
            x, y = self.distance * slopes(aspect)
            return view, matrix44.create_orthogonal_projection(
                -x, x, -y, y, depth - room, depth + room
            )
        near = max(depth - room, self.distance / 100)
        x, y = near * slopes(aspect)
        return view, matrix44.create_perspective_projection_from_bounds(
            -x, x, -y, y, near, max(depth, near) + room
        )

    @property
    def distance(self) -> float:
        return FRAMING_DISTANCE / self.zoom

    @property
    def span(self) -> float:
        """The length of the picture's shorter side at the target's distance."""
        return 2 * self.distance * float(slopes(1)[0])

    def axes(self) -> tuple[Floats, Floats, Floats]:
        """Return the unit vectors to the right, up, and back towards the eye."""
        return _axes(self.azimuth, self.elevation, self.up)


@functools.lru_cache
def _axes(azimuth: float, elevation: float, up_name: str) -> tuple[Floats, Floats, Floats]:
    (first, second, up), turn, tilt = to_z_up(up_name), *map(math.radians, (azimuth, elevation))
    heading = math.cos(turn) * first + math.sin(turn) * second
    back = math.cos(tilt) * heading + math.sin(tilt) * up
    across = np.cross(up, heading)
    return across, np.cross(back, across), back


@functools.lru_cache
def _look_at(camera: Camera) -> Floats:
    from pyrr import matrix44  # slow to import, and the command line's --help needs this module

    _, up, back = camera.axes()
    eye = camera.target + camera.distance * back
    return np.asarray(matrix44.create_look_at(eye, np.array(camera.target), up))


def clamp_zoom(zoom: float) -> float:
    return min(max(zoom, MIN_ZOOM), MAX_ZOOM)


def sphere_around(corners: Floats) -> tuple[Floats, float]:
    centre = corners.mean(axis=0)
    return centre, float(np.linalg.norm(corners - centre, axis=1).max())


def slopes(aspect: float) -> Floats:
    """Return half the picture's width and height at a distance of 1."""
    half_height = math.tan(math.radians(_FIELD_OF_VIEW / 2)) / min(aspect, 1)
    return np.array([half_height * aspect, half_height])
