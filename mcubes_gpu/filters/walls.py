"""Joining meshes so that filters keep the walls between them shared.

Two labels that touch each have a vertex midway along the same grid edge. These are *twins*, and
filters treat them as one vertex.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import runs
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.renumbering import end_to_end


@dataclass(frozen=True)
class Joined:
    mesh: Mesh
    spans: list[slice]  # each part's vertices
    first_twins: Indices  # each vertex's first twin, which may be itself

    @classmethod
    def of(cls, meshes: Sequence[Mesh]) -> "Joined":
        ends = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)]).tolist()
        whole, spans = end_to_end(meshes), list(map(slice, ends, ends[1:]))
        if len(meshes) == 1:
            return cls(whole, spans, np.arange(ends[-1]))
        order = np.lexsort(whole.vertices.T)
        is_first = np.diff(whole.vertices[order], axis=0, prepend=np.nan).any(axis=1)
        first_twins = np.empty_like(order)
        first_twins[order] = order[is_first][np.cumsum(is_first) - 1]
        return cls(whole, spans, first_twins)

    @functools.cached_property
    def parts(self) -> Indices:
        """The number of the mesh that each vertex came from."""
        return runs(np.array([span.stop - span.start for span in self.spans]))[0]

    @functools.cached_property
    def twin_counts(self) -> Indices:
        """How many vertices lie at each vertex's place, itself included."""
        return np.bincount(self.first_twins)[self.first_twins]

    @property
    def on_wall(self) -> Mask:
        return self.twin_counts > 1

    def over_twins(self, combine: np.ufunc, values: Array) -> Array:
        """Combine each vertex's value with its twins'. Overlapping labels give it several."""
        later = np.flatnonzero(self.first_twins != np.arange(len(values)))
        firsts, combined = self.first_twins[later], values.copy()
        combine.at(combined, firsts, values[later])
        combined[later] = combined[firsts]
        return combined
