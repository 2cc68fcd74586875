"""A mesh as the fan of faces around each vertex, and running a pass over it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import runs
from mcubes_gpu.gl import Arena, Device, Inputs, Pass, run_over_rows, uploaded

NOWHERE = -1  # as the shaders' is, in int32
_LIMITS = {"MAX_FAN": 32, "MAX_TARGET_FAN": 256}  # a vertex has 32 bits to mark its faces with


class Corners(NamedTuple):
    """Some vertices' fans, end to end."""

    numbers: Array  # 4 * face + corner
    owners: Indices  # the places of their vertices among those
    next: Array
    previous: Array
    pieces: Array

    def only(self, kept: Mask) -> "Corners":
        places = np.flatnonzero(kept)
        return Corners(*(column.take(places) for column in self))


class Fans:
    """As in shaders/filters/fans.glsl. Each row of `faces` is three vertices and a piece."""

    def __init__(self, arena: Arena, faces: Array, vertex_count: int) -> None:
        from scipy.sparse import csr_array

        numbers = np.arange(faces.size, dtype=np.int32).reshape(-1, 4)[:, :3].ravel()
        rows = np.arange(0, len(numbers) + 1, 3, dtype=np.int32)
        shape = (len(faces), vertex_count)
        by_vertex = csr_array((numbers, faces[:, :3].ravel(), rows), shape).tocsc()  # a linear sort
        self.faces, self._starts, self._corners = faces, by_vertex.indptr, by_vertex.data
        arrays = {"faces": faces, "fan_starts": self._starts, "corners": self._corners}
        self.inputs = uploaded(arena, arrays)

    def around(self, vertices: Array) -> Corners:
        starts = self._starts[vertices]
        owners, places = runs(self._starts[vertices + 1] - starts)
        numbers = self._corners.take(starts.take(owners) + places).astype(np.intp)
        steps = np.array([[1, 1, -2], [2, -1, -1], [3, 2, 1]]).take(numbers & 3, axis=1)
        return Corners(numbers, owners, *self.faces.reshape(-1).take(numbers + steps))


def gather(
    device: Device, name: str, inputs: Inputs, rows: Mapping[str, Array], **outputs: str
) -> list[Array]:
    """Run a pass for each of the rows. `outputs` are the dtypes of what it gives."""
    code = Pass(f"filters/{name}.pass.glsl", {**_LIMITS, "TRACED": int("greatest_stray" in inputs)})
    return run_over_rows(device, code, inputs, rows, outputs)
