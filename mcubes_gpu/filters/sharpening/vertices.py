"""The vertices of a mesh that is being sharpened."""

from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask

from .vectors import cross, dot, unit

# Only a SMOOTH vertex has the field's normal, and so a tangent plane.
UNRESOLVED, SMOOTH, CAP, CREASE, CORNER = np.arange(5, dtype=np.uint8)
_NORMAL_WEIGHTS = np.array([0.1, 1, 100, 0.01, 0.01])  # by kind, in a face's normal


@dataclass
class Vertices:
    """Vertices in units of cells, one to a column."""

    points: Array
    normals: Array
    free: Mask  # the axes that each may move along, which keeps it on the border
    kinds: Array

    def __len__(self) -> int:
        return len(self.kinds)

    def take(self, numbers: Array) -> "Vertices":
        arrays = self.points, self.normals, self.free, self.kinds
        return Vertices(*(array.take(numbers, axis=-1) for array in arrays))

    def add(self, others: "Vertices") -> Indices:
        numbers = len(self) + np.arange(len(others))
        self.points = np.hstack([self.points, others.points])
        self.normals = np.hstack([self.normals, others.normals])
        self.free = np.hstack([self.free, others.free])
        self.kinds = np.hstack([self.kinds, others.kinds])
        return numbers

    def free_between(self) -> Mask:
        """Return each group's free axes: those on which its vertices share no border."""
        return np.asarray(self.free.any(axis=1) | (np.ptp(self.points, axis=1) > 0.5))

    def differs_from(self, originals: Array) -> Mask:
        """Mask the vertices that have moved from `originals`, or were added after them."""
        is_away = (self.points[:, : originals.shape[1]] != originals).any(axis=0)
        return np.pad(is_away, (0, len(self) - len(is_away)), constant_values=True)

    def slivers(self, faces: Array, aspect: float) -> Array:
        """Return the faces that are flipped, or whose height over length is below `aspect`."""
        a, b, c = (self.points.take(corner, axis=1) for corner in faces)
        weights = _NORMAL_WEIGHTS[self.kinds[faces]]
        outward = unit((self.normals.take(faces, axis=1) * weights).sum(axis=1))
        longest = np.max([dot(side, side) for side in (b - a, c - b, a - c)], axis=0)
        return faces[:, dot(cross(b - a, c - a), outward) / np.maximum(longest, 1e-2) < aspect]


def touching(faces: Array, vertices: Mask) -> Array:
    return faces.compress(vertices.take(faces).any(axis=0), axis=1)


def sides_of(faces: Array) -> Array:
    """Return the tail and the head of each half-edge of (3, n) faces."""
    return np.array([faces.ravel(), np.roll(faces, -1, axis=0).ravel()])
