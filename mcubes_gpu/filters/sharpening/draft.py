"""The vertices of a mesh that is being sharpened."""

from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.sharpening.vectors import cross, dot, unit

# A vertex's kind. Only a smooth one has the field's own normal, and so a tangent plane.
ROUGH, SMOOTH, CAP, CREASE, CORNER = np.arange(5, dtype=np.uint8)
_SAY = np.array([0.1, 1, 100, 0.01, 0.01])  # that each kind has in which way a face should look


@dataclass
class Draft:
    """A column for each vertex, in cells."""

    points: Array
    normals: Array
    free: Mask  # the axes that it may move along: on the border, it stays there
    kinds: Array

    def __len__(self) -> int:
        return len(self.kinds)

    def take(self, numbers: Array) -> "Draft":
        return Draft(*(columns.take(numbers, axis=-1) for columns in vars(self).values()))

    def add(self, others: "Draft") -> Indices:
        """Gives their numbers."""
        numbers = len(self) + np.arange(len(others))
        for name, columns in vars(others).items():
            setattr(self, name, np.concatenate([getattr(self, name), columns], axis=-1))
        return numbers

    def free_between(self) -> Mask:
        """For columns of several vertices: the axes along which they are not all on one border."""
        return np.asarray(self.free.any(axis=1) | (np.ptp(self.points, axis=1) > 0.5))

    def differs_from(self, homes: Array) -> Mask:
        """Which are new, or away from home. Only the first have one."""
        is_away = (self.points[:, : homes.shape[1]] != homes).any(axis=0)
        return np.pad(is_away, (0, len(self) - len(is_away)), constant_values=True)

    def plumpness(self, faces: Array) -> Array:
        """Each face's height over its length, seen from outside: negative if it is folded over."""
        a, b, c = (self.points.take(corner, axis=1) for corner in faces)
        outward = unit((self.normals.take(faces, axis=1) * _SAY[self.kinds[faces]]).sum(axis=1))
        longest = np.max([dot(side, side) for side in (b - a, c - b, a - c)], axis=0)
        return np.asarray(dot(cross(b - a, c - a), outward) / np.maximum(longest, 1e-2))


def touching(faces: Array, vertices: Mask) -> Array:
    """Those of (3, n) faces that have any of these vertices."""
    return faces.compress(vertices.take(faces).any(axis=0), axis=1)
