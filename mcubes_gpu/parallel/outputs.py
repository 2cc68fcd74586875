"""Running a pass over a pyramid's outputs, and reading them back."""

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.errors import InputError, check_memory
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import Inputs, Program
from mcubes_gpu.parallel.entry_points import EntryPoints
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid

RANGE = 1 << 18  # outputs a pass: any device's buffers hold them, and so does a CPU's cache


def ranges(total: int, limit: int = RANGE) -> list[tuple[int, int]]:
    """(first, count) for each pass over `total` outputs."""
    return [(first, min(limit, total - first)) for first in range(0, total, limit)]


def run_range(device: Device, program: Program, first: int, count: int, inputs: Inputs) -> None:
    """Run a pass that is built on shaders/parallel/range.glsl."""
    ends = {"first_output": first, "last_output": first + count - 1}
    device.run(program, -(-count // 4), {**inputs, **ends})


def exact_total(pyramid: Pyramid) -> int:
    total = pyramid.total()
    if total == SATURATED:
        raise InputError(f"The total is beyond 32 bits: the limit is {SATURATED - 1:,} outputs.")
    return total


def read_rows(
    device: Device, pyramid: Pyramid, program: Program, inputs: Inputs, columns: int
) -> NDArray[np.intp]:
    """The row of uints that `program` writes into its buffer Rows for each output."""
    total = exact_total(pyramid)
    check_memory(8 * total * columns, f"A result of {total:,} rows")
    rows = np.empty((total, columns), np.intp)
    staging = np.empty((min(total, RANGE), columns), np.uint32)
    with device.arena() as arena:
        buffer = arena.buffer(4 * columns * RANGE)
        inputs = {**inputs, **EntryPoints(device, arena, pyramid, total).build(), "Rows": buffer}
        for first, count in ranges(total):
            run_range(device, program, first, count, inputs)
            buffer.read_into(staging, 4 * columns * count)
            rows[first : first + count] = staging[:count]
    return rows
