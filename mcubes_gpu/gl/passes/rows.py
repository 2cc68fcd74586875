"""Running a pass over the rows of NumPy arrays, and reading its outputs back."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike

from mcubes_gpu.core import Array
from mcubes_gpu.gl.binding import Inputs
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.passes.definition import Pass

_BATCH = 1 << 20  # rows whose inputs and outputs are on the device at once


def uploaded(arena: Arena, arrays: Mapping[str, Array]) -> Inputs:
    """A row of up to four 32-bit numbers is a texel, and a longer one is several."""
    widths = {name: min(4, rows[0].size) for name, rows in arrays.items()}
    return {
        name: arena.array_of_bytes(rows, rows.size // widths[name], widths[name])
        for name, rows in arrays.items()
    }


def run_over_rows(
    device: Device,
    code: Pass,
    inputs: Inputs,
    rows: Mapping[str, Array],
    outputs: Mapping[str, DTypeLike],
) -> list[Array]:
    """With an invocation for each. `outputs` are the dtypes of what one gives."""
    count = len(next(iter(rows.values())))
    results = {output: np.empty(count, dtype) for output, dtype in outputs.items()}
    for first in range(0, count, _BATCH):
        batch = slice(first, min(first + _BATCH, count))
        with device.arena() as arena:
            given = uploaded(arena, {array: its[batch] for array, its in rows.items()})
            buffers = {output: arena.buffer(its[batch].nbytes) for output, its in results.items()}
            device.run(code, batch.stop - first, {**inputs, **given}, buffers)
            for output, buffer in buffers.items():
                device.read(buffer, results[output][batch])
    return list(results.values())
