"""Adjacency as the fan of faces around each vertex, and running the shaders that read it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import runs
from mcubes_gpu.gl import Arena, Device, Inputs, Pass, run_over_rows, uploaded

NOWHERE = -1  # the shaders' NOWHERE, as an int32


class Corners(NamedTuple):
    """The face corners of some vertices' fans, concatenated."""

    numbers: Array  # 4 * face + corner
    owners: Indices  # which of those vertices each corner is at
    next: Array
    previous: Array
    pieces: Array

    def only(self, kept: Mask) -> "Corners":
        places = np.flatnonzero(kept)
        return Corners(*(column.take(places) for column in self))


class Fans:
    """The arrays of shaders/filters/fans.glsl. A row of `faces` is three vertices and a piece."""

    def __init__(
        self, device: Device, arena: Arena, faces: Array, vertex_count: int, inputs: Inputs
    ) -> None:
        from scipy.sparse import csr_array

        numbers = np.arange(faces.size, dtype=np.int32).reshape(-1, 4)[:, :3].ravel()
        rows = np.arange(0, len(numbers) + 1, 3, dtype=np.int32)
        shape = (len(faces), vertex_count)
        by_vertex = csr_array((numbers, faces[:, :3].ravel(), rows), shape).tocsc()  # a linear sort
        self.faces, self._starts, self._corners = faces, by_vertex.indptr, by_vertex.data
        arrays = {"faces": faces, "fan_starts": self._starts, "corners": self._corners}
        self._device, self._inputs, self.arrays = device, inputs, uploaded(arena, arrays)

    def around(self, vertices: Array) -> Corners:
        starts = self._starts[vertices]
        owners, places = runs(self._starts[vertices + 1] - starts)
        numbers = self._corners.take(starts.take(owners) + places).astype(np.intp)
        steps = np.array([[1, 1, -2], [2, -1, -1], [3, 2, 1]]).take(numbers & 3, axis=1)
        return Corners(numbers, owners, *self.faces.reshape(-1).take(numbers + steps))

    def run(self, name: str, rows: Mapping[str, Array], **outputs: str) -> list[Array]:
        """Run a pass once for each row. `outputs` gives the dtype of each result."""
        code = Pass(f"filters/{name}.pass.glsl", {"TRACED": int("max_distance" in self._inputs)})
        return run_over_rows(self._device, code, {**self._inputs, **self.arrays}, rows, outputs)
