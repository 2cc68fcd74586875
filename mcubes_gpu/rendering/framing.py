"""Choosing a camera's zoom and target so that surfaces fill its picture."""

from dataclasses import replace

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.rendering.camera import (
    FRAMING_DISTANCE,
    MAX_ZOOM,
    MIN_ZOOM,
    Camera,
    slopes,
    sphere_around,
)
from mcubes_gpu.rendering.legends import room_beside
from mcubes_gpu.rendering.renderer import Picture
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.sources.particles import Particles, batches_of

_COLUMNS = 128  # a side
_MARGIN = 0.05  # of the picture's shorter side
_TURNS = range(0, 360, 5)
_MAX_READ_TRIANGLES = 1 << 25  # a larger live surface is framed by its grid
_DIRECTIONS = 1024


class Extent:
    """Points that reach as far as all that some pictures show, in any direction."""

    def __init__(self) -> None:
        self._points: Floats = np.empty((0, 3))

    def add(self, picture: Picture) -> None:
        """From any thread. This reads live surfaces back."""
        corners = picture.corners
        found = [_shown(surface, style, corners) for surface, style in picture.surfaces]
        found += [corners] * bool(picture.overlays.box)
        self._points = _outermost(np.concatenate([self._points, *found]))

    def camera(self, picture: Picture, size: tuple[int, int], turning: bool = False) -> Camera:
        """The picture's own, moved to fit. One that is `turning` goes round its target."""
        camera = replace(picture.camera, zoom=1.0, target=(0.0, 0.0, 0.0), fits=False)
        if not len(self._points):
            return camera
        centre, radius = sphere_around(picture.corners)
        points = (self._points - centre) / radius
        margins = room_beside(picture.legends(size), size) + _MARGIN * min(size)
        shares = np.maximum(1 - 2 * margins / size, 0.2) * [[-1], [1]]
        walls = shares * slopes(size[0] / size[1])
        target, distance = (_for_a_turn if turning else _for_one_view)(camera, points, walls)
        zoom = min(max(FRAMING_DISTANCE / distance, MIN_ZOOM), MAX_ZOOM)
        zoom, x, y, z = (float(f"{n:.6g}") for n in (zoom, *target))  # as a command would give it
        return replace(camera, zoom=zoom, target=(x, y, z))


def _for_one_view(camera: Camera, points: Floats, walls: Floats) -> tuple[Floats, float]:
    """Slide each wall of the frustum up to the points, and put the eye where they meet.

    `walls` are the slopes of the left and bottom ones, and then of the right and top.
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
        place += (apparent.min(axis=0) + apparent.max(axis=0) - walls.sum(axis=0)) / rates.sum(
            axis=0
        )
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


def _shown(surface: Surface, style: Style, corners: Floats) -> Floats:
    plane = None if style.clip is None else style.clip.plane(corners)
    if style.spheres and surface.source.particles is not None:
        return _of_spheres(surface, surface.source.particles, plane)
    if not surface.finished and surface.device.call(surface.triangle_count) > _MAX_READ_TRIANGLES:
        return corners
    meshes = surface.finished or [surface.device.call(surface.unfiltered_mesh)]
    visible = [mesh for mesh in meshes if mesh.opacity * style.opacity > 0]
    return np.concatenate([np.empty((0, 3)), *(_outermost(_kept(mesh, plane)) for mesh in visible)])


def _kept(mesh: Mesh, plane: Floats | None) -> Array:
    """Its vertices behind the clip plane, and the points where that cuts its edges."""
    if plane is None:
        return mesh.vertices
    heights = mesh.vertices @ plane[:3] + plane[3]
    sides = (heights > 0)[mesh.faces]
    faces, corners = np.nonzero(sides != np.roll(sides, 1, axis=1))
    a, b = mesh.faces[faces, corners], mesh.faces[faces, corners - 1]
    shares = (heights[a] / (heights[a] - heights[b]))[:, None]
    cuts = mesh.vertices[a] + shares * (mesh.vertices[b] - mesh.vertices[a])
    return np.concatenate([mesh.vertices[heights <= 0], cuts])


def _of_spheres(surface: Surface, particles: Particles, plane: Floats | None) -> Floats:
    """For each of many directions, the point on a ball that is furthest that way."""
    origin, radius = sphere_around(surface.source.grid.corners())
    balls: Floats = np.empty((0, 4))
    for batch in batches_of(particles, origin, radius):
        more = batch + np.array([0, 0, 0, surface.settings.level / radius])
        is_kept = plane is None or (origin + radius * more[:, :3]) @ plane[:3] + plane[3] <= 0
        balls = np.concatenate([balls, more[is_kept & (more[:, 3] > 0)]])
        balls = np.concatenate([_outermost(balls), balls[balls[:, 3].argsort()[-_COLUMNS:]]])
    if not len(balls):
        return balls[:, :3]
    heights = np.linspace(-1, 1, _DIRECTIONS)
    turns = np.sqrt(1 - heights**2) * np.exp(2.39996j * np.arange(_DIRECTIONS))  # golden angles
    ways = np.column_stack([turns.real, turns.imag, heights, np.ones(_DIRECTIONS)])
    furthest = balls[[(balls @ way).argmax() for way in ways]]
    points: Floats = origin + radius * (furthest[:, :3] + furthest[:, 3:] * ways[:, :3])
    return points


def _outermost(points: Array) -> Floats:
    """The lowest and the highest in each of some thin columns, so that their number is bounded."""
    if len(points) <= 2 * _COLUMNS**2:
        return points.astype(np.float64)
    columns = np.zeros(len(points), np.intp)
    for along in points.T[:2]:
        steps = (along - along.min()) * ((_COLUMNS - 0.5) / (np.ptp(along) or 1))
        columns = _COLUMNS * columns + steps.astype(np.intp)
    chosen = np.full((2, _COLUMNS**2), -1)
    for row, heights in zip(chosen, (points[:, 2].copy(), -points[:, 2]), strict=True):
        tops = np.full(_COLUMNS**2, -np.inf, points.dtype)
        np.maximum.at(tops, columns, heights)
        highest = np.flatnonzero(heights == tops[columns])
        row[columns[highest]] = highest
    return np.array(points[chosen[chosen >= 0]], np.float64)
