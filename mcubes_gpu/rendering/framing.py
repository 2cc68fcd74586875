"""Choosing a camera's zoom and target so that surfaces fill its picture."""

from dataclasses import replace

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.rendering.camera import FRAMING_DISTANCE, Camera, clamp_zoom, slopes, sphere_around
from mcubes_gpu.rendering.drawables import outermost
from mcubes_gpu.rendering.legends import room_beside
from mcubes_gpu.rendering.picture import Picture

_MARGIN = 0.05  # as a share of the picture's shorter side
_TURNS = range(0, 360, 5)


class Extent:
    """Points that reach, in every direction, as far as anything that some pictures show."""

    def __init__(self) -> None:
        self._points: Floats = np.empty((0, 3))

    def add(self, picture: Picture) -> None:
        """Take in a picture, from any thread. This reads its live surfaces back."""
        corners, clip = picture.grid.corners(), picture.style.clip
        plane = None if clip is None else clip.plane(corners)
        found = [one.outline(plane) for one in picture.drawables if one.opacity]
        found += [corners] if picture.overlays.box else []
        self._points = outermost(np.concatenate([self._points, *found]))

    def camera(self, picture: Picture, size: tuple[int, int], turning: bool = False) -> Camera:
        """Move the picture's camera to fit. A `turning` camera will go round its target."""
        camera = replace(picture.camera, zoom=1.0, target=(0.0, 0.0, 0.0), fits=False)
        if not len(self._points):
            return camera
        (centre, radius), size = sphere_around(picture.grid.corners()), picture.view_size(size)
        points = (self._points - centre) / radius
        margins = room_beside(picture.legends(size), size) + _MARGIN * min(size)
        shares = np.maximum(1 - 2 * margins / size, 0.2) * [[-1], [1]]
        walls = shares * slopes(size[0] / size[1])
        target, distance = (_for_a_turn if turning else _for_one_view)(camera, points, walls)
        zoom = clamp_zoom(FRAMING_DISTANCE / distance)
        zoom, x, y, z = (float(f"{n:.6g}") for n in (zoom, *target))  # as a command would give it
        return replace(camera, zoom=zoom, target=(x, y, z))


def _for_one_view(camera: Camera, points: Floats, walls: Floats) -> tuple[Floats, float]:
    """Slide each wall of the frustum up to the points, and put the eye where they meet.

    `walls` holds the slopes of the left and bottom walls, and then of the right and top.
    """
    axes = np.array(camera.axes())
    seen = points @ axes.T
    middle = (seen[:, 2].min() + seen[:, 2].max()) / 2
    nearer = (seen[:, 2:] - middle) * (not camera.orthographic)
    low = (seen[:, :2] + walls[0] * nearer).min(axis=0)
    high = (seen[:, :2] + walls[1] * nearer).max(axis=0)
    distance = max(((high - low) / (walls[1] - walls[0])).max(), 1.1 * nearer.max(), 1e-9)
    place, depths = (low + high - walls.sum(axis=0) * distance) / 2, distance - nearer[:, 0]
    for _ in range(3):  # Newton's method, to share the spare room equally between opposite sides
        apparent = (seen[:, :2] - place) / depths[:, None]
        rates = 1 / depths[[apparent.argmin(axis=0), apparent.argmax(axis=0)]]
        imbalance = apparent.min(axis=0) + apparent.max(axis=0) - walls.sum(axis=0)
        place += imbalance / rates.sum(axis=0)
    return np.append(place, middle) @ axes, distance


def _for_a_turn(camera: Camera, points: Floats, walls: Floats) -> tuple[Floats, float]:
    target, distance = (points.min(axis=0) + points.max(axis=0)) / 2, 1e-9
    for turn in _TURNS:
        axes = np.array(replace(camera, azimuth=camera.azimuth + turn).axes())
        seen = (points - target) @ axes.T
        nearer = seen[:, 2:] * (not camera.orthographic)
        needed = np.maximum(seen[:, :2] / walls[0], seen[:, :2] / walls[1]) + nearer
        distance = max(distance, needed.max(), 1.1 * nearer.max())
    return target, distance
