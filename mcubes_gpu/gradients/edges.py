"""The derivative of `edge_vertex` in shaders/marching_cubes/vertex.glsl."""

import numpy as np

from mcubes_gpu.core import Array, Indices
from mcubes_gpu.marching_cubes.sites import flat_indices, index_margins, samples_around

_CHUNK = 1 << 14  # vertices at a time, so that temporaries stay in the cache


class Gradients:
    """A field and its level, with the gradients that are being summed for them.

    Vertices depend only on *heights*, which are the samples less the level.
    """

    def __init__(self, field: Array, level: float) -> None:
        self._samples, self._level, self.shape = field.ravel(), level, field.shape
        self.of_samples, self.of_level = np.zeros(field.size, field.dtype), 0.0

    def heights(self, samples: Indices) -> Array:
        return self._samples.take(samples) - self._level

    def add(self, samples: Indices, of_heights: Array) -> None:
        np.add.at(self.of_samples, samples, of_heights.astype(self.of_samples.dtype, copy=False))
        self.of_level -= float(of_heights.sum())


def add_edge_gradients(gradients: Gradients, vertices: Array, outputs: Array) -> None:
    """A vertex is a share a / (a - b) of the way along its edge, whose ends have heights a and b.

    The margin that keeps it off the samples is ignored. Otherwise a surface that passes exactly
    through samples, as a box's may, would have no gradient and could never move.
    """
    slack = 2 * index_margins(gradients.shape).max()
    for start in range(0, len(vertices), _CHUNK):
        some, theirs = vertices[start : start + _CHUNK], outputs[start : start + _CHUNK]
        starts, steps = samples_around(some, gradients.shape)
        first, last = (flat_indices(end, gradients.shape) for end in (starts, starts + steps))
        with np.errstate(all="ignore"):
            fall = (a := gradients.heights(first)) - gradients.heights(last)
            shares, weights = a / fall, _row_sums(steps * theirs) / fall
            # The formula did not place a cap's vertex, or one beside a sample that is not finite.
            stays = ~(abs(shares - _row_sums(some - starts)) < float(slack))
            shares[stays] = weights[stays] = 0
            gradients.add(first, weights * (1 - shares))
            gradients.add(last, weights * shares)


def _row_sums(rows: Array) -> Array:
    return np.asarray(rows[:, 0] + rows[:, 1] + rows[:, 2])  # `sum` is slow along a short axis
