"""Where a plane across one of the world's axes meets a grid or a mesh."""

import functools

import numpy as np

from mcubes_gpu.core import Box, Floats
from mcubes_gpu.geometry import Grid, Mesh

MAX_CORNERS = 10  # a rectangle's four, and one more for each side of the grid that cuts it
_MAX_SIDE, _MAX_UNEVEN_SIDE = 4096, 1024  # an uneven grid's points are located on the host
_OVERSAMPLING = 2  # points for each cell, where they cannot be the samples themselves
_NUDGE = 2e-3  # in cells
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Cut:
    """A plane's polygon within a grid, and the lattice of points at which a slice is sampled.

    If the grid is even and runs along the world's axes, the points line up with its samples.
    """

    def __init__(self, grid: Grid, axis: int, position: float | None, has_labels: bool) -> None:
        (low, high), self.grid, self.axis = grid.extent(), grid, axis
        self.has_labels = has_labels  # if so, a point takes its nearest sample and not a blend
        position = middle_of(grid, axis, has_labels) if position is None else position
        self.position = float(np.clip(position, low[axis], high[axis]))
        self.across = [other for other in range(3) if other != axis]
        self._first, self._sides = low.copy(), np.diag(high - low)[self.across]
        self._first[axis] = self.position

        rates = abs(np.linalg.inv(grid.axes))  # cells of each of the grid's axes, per unit length
        is_straight = (rates > 1e-6 * rates.max(axis=0)).sum(axis=0) == 1
        is_exact = is_straight & (grid.layers is None and grid.cut is None)
        rates /= [[np.diff(grid.places(own)).min()] for own in range(3)]
        cells = (high - low) * rates.max(axis=0) * np.where(is_exact, 1, _OVERSAMPLING)
        counts = np.clip(cells.round() + 1, 2, _MAX_UNEVEN_SIDE if grid.layers else _MAX_SIDE)
        self.size = int(counts[self.across[0]]), int(counts[self.across[1]])
        self.steps = self._sides / (np.array(self.size) - 1)[:, None]

        # The plane may hold a label's faces or a cap. Just beside it, voxels and meshes agree.
        nudge = _NUDGE / rates[:, axis].max()
        self._nudge = nudge if self.position + nudge < high[axis] else -nudge

    @functools.cached_property
    def polygon(self) -> Floats:
        """The corners in order, in the world. There are none if the plane misses the grid."""
        grid, corners = self.grid, self._first + _SQUARE @ self._sides
        to_even = np.linalg.inv(grid.affine)[:3]
        held = grid.outline() @ to_even[:, :3].T + to_even[:, 3]
        for row, least, most in zip(to_even, held.min(axis=0), held.max(axis=0), strict=True):
            for sign, end in ((-1, least), (1, most)):
                corners = _clipped(corners, sign * (corners @ row[:3] + row[3] - end) - 1e-6)
        return np.asarray(corners)

    @functools.cached_property
    def box(self) -> Box:
        """The samples that the lattice reads. It starts at a whole texel, as a brick does."""
        reached = self.indices if self.grid.layers else self.grid.to_indices(self.polygon)
        last = np.subtract(self.grid.shape, 1)
        low = np.floor(reached.min(axis=0, initial=np.inf) - 2 * _NUDGE).clip(0, last - 1)
        high = np.ceil(reached.max(axis=0, initial=0) + 2 * _NUDGE).clip(low + 1, last)
        low[2] -= low[2] % 4
        return tuple(range(int(start), int(end) + 1) for start, end in zip(low, high, strict=True))

    @functools.cached_property
    def indices(self) -> Floats:
        """The place of each point in the grid, row after row."""
        rows, columns = np.indices(self.size[::-1]).reshape(2, -1)
        points = self._first + np.column_stack([columns, rows]) @ self.steps
        return self.grid.to_indices(self.as_sampled(points))

    @functools.cached_property
    def to_indices(self) -> Floats:
        """The row-vector matrix from a point's (column, row, 1) to an even grid's indices."""
        first = self.as_sampled(self._first) - self.grid.origin
        return np.asarray(np.vstack([self.steps, first]) @ np.linalg.inv(self.grid.axes).T)

    def as_sampled(self, points: Floats) -> Floats:
        """Return where the values of these points of the plane are taken."""
        return points + self._nudge * np.eye(3)[self.axis] if self.has_labels else points

    def places_of(self, points: Floats) -> Floats:
        """Return the columns and the rows, which may be fractional, of points on the plane."""
        return np.asarray((points - self._first)[:, self.across] / self.steps.sum(axis=1))

    def holds(self, point: Floats) -> bool:
        """Say whether a point of the plane is within the polygon."""
        edges = np.roll(self.polygon, -1, axis=0) - self.polygon
        turns = np.cross(edges, point - self.polygon)[:, self.axis]
        return len(turns) > 2 and bool((turns >= 0).all() or (turns <= 0).all())

    def section_of(self, mesh: Mesh) -> Floats:
        """Return the ends of the segments in which the plane meets a mesh's faces, two by two."""
        rounding = 2 * float(np.spacing(mesh.vertices.dtype.type(abs(self.position))))
        beside = self.position + np.copysign(max(abs(self._nudge), rounding), self._nudge)
        return crossings(mesh, mesh.vertices[:, self.axis].astype(np.float64) - beside)


def middle_of(grid: Grid, axis: int, has_labels: bool) -> float:
    """Return the middle of a grid. Labels' faces lie between layers, so for those take a layer."""
    centre = np.mean(grid.extent(), axis=0)[None]
    if has_labels:
        centre = grid.to_world(np.floor(grid.to_indices(centre) + 0.501))
    return float(centre[0, axis])


def crossings(mesh: Mesh, heights: Floats) -> Floats:
    """Return the two points of each face at which the vertices' `heights` pass through zero."""
    sides = (heights > 0)[mesh.faces]
    faces, corners = np.nonzero(sides != np.roll(sides, 1, axis=1))
    a, b = mesh.faces[faces, corners], mesh.faces[faces, corners - 1]
    shares = (heights[a] / (heights[a] - heights[b]))[:, None]
    return np.asarray(mesh.vertices[a] + shares * (mesh.vertices[b] - mesh.vertices[a]))


def _clipped(corners: Floats, heights: Floats) -> Floats:
    """Return the part of a convex polygon in which the heights are not above zero."""
    kept = []
    for at in range(len(corners)):
        if (heights[at - 1] > 0) != (heights[at] > 0):
            share = heights[at - 1] / (heights[at - 1] - heights[at])
            kept.append(corners[at - 1] + share * (corners[at] - corners[at - 1]))
        if heights[at] <= 0:
            kept.append(corners[at])
    return np.reshape(kept, (-1, 3))
