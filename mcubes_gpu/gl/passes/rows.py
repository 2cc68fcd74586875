"""Running a pass over the rows of NumPy arrays, and reading its outputs back."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike

from mcubes_gpu.core import Array
from mcubes_gpu.gl.binding import Inputs
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import Arena

from .definition import Pass

_BATCH = 1 << 20  # rows whose inputs and outputs are on the device at once


def uploaded(arena: Arena, arrays: Mapping[str, Array]) -> Inputs:
    """Upload each array. A row of up to four 32-bit numbers is a texel, a longer one several."""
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
    """Run one invocation for each row. `outputs` maps each output to its dtype for one row."""
    count = len(next(iter(rows.values())))
    results = {name: np.empty(count, dtype) for name, dtype in outputs.items()}
    for first in range(0, count, _BATCH):
        batch = slice(first, min(first + _BATCH, count))
        with device.arena() as arena:
            given = uploaded(arena, {name: array[batch] for name, array in rows.items()})
            buffers = {name: arena.buffer(array[batch].nbytes) for name, array in results.items()}
            device.run(code, batch.stop - first, {**inputs, **given}, buffers)
            for name, buffer in buffers.items():
                device.read(buffer, results[name][batch])
    return list(results.values())
