"""Probing a source's field for tangent planes. Positions and lengths are in cells."""

import functools

import numpy as np

from mcubes_gpu.core import Array, Mask
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.marching_cubes.placement import edge_margins
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.base import Field

from .vectors import dot, length, unit

CLOSE = 0.02  # from this distance, one Newton step all but converges
# The stencil is a point, a step along each axis for the gradient, and two oblique steps to test it.
_STENCIL = np.array([(0, 0, 0), *np.eye(3), (-0.8, -0.55, 0.35), (0.3, -0.45, -0.85)]).T
_TESTS = _STENCIL[:, 4:].T.astype(np.float32)
_STEP, _FLOAT_STEPS = 0.003, 1000  # the stencil's least size, in cells and in float32 steps
_CROSSING_PRECISION = 9e-7
_FEW = 1000  # below this many crossings, the calls cost more than the points


class FieldProbe:
    """Finds the surface of a field, which need not be a distance or even continuous."""

    def __init__(self, source: Field, settings: Settings, open_device: OpenDevice) -> None:
        grid = source.grid
        self._values_at = functools.partial(source.values_at, open_device, settings)
        self._level, self._outward = settings.level, 1 if settings.inside == "below" else -1
        self.origin, self.spacing = grid.origin[:, None], grid.axes.diagonal()[:, None]
        self.last, self.margins = np.subtract(grid.shape, 1.0)[:, None], edge_margins(grid)[:, None]
        corners = grid.corners() - (grid.origin if source.calls_back else 0)  # Python gets float64
        coarseness = (2.0**-24 * abs(corners).max(axis=0) / self.spacing[:, 0]).max()
        self._step = float(np.clip(_FLOAT_STEPS * coarseness, _STEP, 0.1))
        self.has_gradient = True

    def in_cells(self, vertices: Array) -> Array:
        """Convert (n, 3) world positions to (3, n) points in cells."""
        return np.subtract(vertices.T, self.origin, order="C") / self.spacing

    def in_world(self, points: Array) -> Array:
        return self.origin + self.spacing * points

    def free_axes(self, points: Array) -> Mask:
        return (points > self.margins / 2) & (points < self.last - self.margins / 2)

    def choose_method(self, points: Array, outward: Array) -> None:
        """Test at surface points for a usable gradient, which a mask or a cubed field lacks."""
        if self.tangent_planes(points, outward)[2].mean() < 0.5:
            self.has_gradient = False
            self.has_gradient = self.tangent_planes(points, outward)[2].mean() < 0.5

    def is_inside(self, points: Array) -> Mask:
        values = self._values(np.clip(points, 0, self.last), _STENCIL[:, :1])[0]
        level = np.float64(self._level)
        return np.asarray(values < level if self._outward > 0 else values >= level)

    def crossings(self, inner: Array, outer: Array) -> Array:
        """Bisect each segment to find what fraction of the way from `inner` the surface is."""
        lows, span, width = np.zeros(inner.shape[1]), outer - inner, 1.0
        parts = 16 if len(lows) < _FEW else 2
        while (width := width / parts) > _CROSSING_PRECISION:
            tried = inner[:, None] + (lows + width * np.arange(1, parts)[:, None]) * span[:, None]
            is_inside = self.is_inside(tried.reshape(3, -1)).reshape(parts - 1, -1)
            lows += width * np.logical_and.accumulate(is_inside).sum(axis=0)
        return lows + width * parts / 2

    def tangent_planes(self, points: Array, outward: Array) -> tuple[Array, Array, Mask]:
        """Return distances, normals, and where the field is linear. `outward` may be rough."""
        step = self._step
        centres = np.minimum(np.maximum(points, step), self.last - step)  # the field may end there
        with np.errstate(all="ignore"):
            heights, rises = self._differences(centres, outward)
            rises /= (slope := length(rises[:3]))
            shifts = (points - centres).astype(np.float32)
            distances = step * heights / slope + dot(shifts, rises[:3])
            is_linear: Mask = abs(_TESTS @ rises[:3] - rises[3:]).max(axis=0) < 0.02 + 2 * step
        if (lost := np.flatnonzero(~np.isfinite(distances))).size:
            distances[lost], rises[:3, lost], is_linear[lost] = 1e9, outward[:, lost], False
        return distances, rises[:3], is_linear

    def projected(self, points: Array, outward: Array, free: Array) -> tuple[Array, Array, Mask]:
        """Project along `free` axes by Newton's method. Return points, normals and successes."""
        points, normals, found = points.copy(), unit(outward), np.zeros(points.shape[1], bool)
        active = np.arange(len(found))
        for _ in range(4):
            if not len(active):
                break
            here = points.take(active, axis=1)
            distances, own, is_linear = self.tangent_planes(here, normals.take(active, axis=1))
            ways = own * free.take(active, axis=1)
            moves = np.clip(distances / np.maximum(dot(ways, ways), 0.01), -0.5, 0.5)
            points[:, active], normals[:, active] = np.clip(here - moves * ways, 0, self.last), own
            found[active] = is_linear & (abs(distances) < CLOSE)
            active = active[abs(distances) >= CLOSE]
        return points, normals, found

    def _differences(self, centres: Array, outward: Array) -> tuple[Array, Array]:
        """Return how far outside each centre is, and its stencil's differences, at one scale."""
        offsets = self._step * _STENCIL
        if self.has_gradient:
            values, level, sign = self._values(centres, offsets), self._level, self._outward
        else:  # use the distance to the surface along `outward` as the field
            around, reach = (centres + offset[:, None] for offset in offsets.T), 0.4 * outward
            values = np.array([self.crossings(at - reach, at + reach) for at in around])
            level, sign = 0.5, -1
        rises = np.subtract(values[1:], values[0], order="C")
        scale = sign / abs(rises[:3]).max(axis=0)
        heights = (values[0] - np.float64(level)) * scale
        return heights.astype(np.float32), (rises * scale).astype(np.float32, copy=False)

    def _values(self, points: Array, offsets: Array) -> Array:
        if not points.size:
            return np.empty((offsets.shape[1], 0))
        return self._values_at(self.in_world(points), self.spacing * offsets)
