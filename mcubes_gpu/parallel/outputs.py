"""Running a pass over a pyramid's outputs, and reading them back.

Neighbouring outputs share most of their traversal. So they are cut into equal intervals, and an
interval's entry point is the lowest node that holds all of it. The GPU picks the intervals' length
from the total, so that any total fits.
"""

import moderngl
import numpy as np

from mcubes_gpu.core import Indices, InputError, check_memory
from mcubes_gpu.gl import Arena, Device, Inputs, Outputs, Pass
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid

_MIN_BUFFER_ROWS = 1 << 19
_MIN_INTERVAL = 96
_FEW_OUTPUTS = 1 << 14  # fewer outputs are quicker to traverse from the root


def ranges(total: int, limit: int) -> list[tuple[int, int]]:
    return [(first, min(limit, total - first)) for first in range(0, total, limit)]


def range_buffer(device: Device, arena: Arena, total: int, row_bytes: int) -> moderngl.Buffer:
    """Allocate a buffer for any one range of `total` outputs, in a size that the pool can reuse."""
    rows = max(1 << total.bit_length(), _MIN_BUFFER_ROWS)
    return arena.buffer(row_bytes * min(rows, device.sizes.range))


def run_range(
    device: Device, code: Pass, first: int, count: int, inputs: Inputs, outputs: Outputs
) -> None:
    """Run a pass that is built on shaders/parallel/range.glsl."""
    ends = {"first_output": first, "last_output": first + count - 1}
    device.run(code, -(-count // 4), {**inputs, **ends}, outputs)


def exact(total: int) -> int:
    """Return a pyramid's total, or raise if it has saturated."""
    if total == SATURATED:
        raise InputError(f"The total is beyond 32 bits: the limit is {SATURATED - 1:,} outputs.")
    return total


def read_rows(
    device: Device, pyramid: Pyramid, code: Pass, inputs: Inputs, columns: int
) -> Indices:
    """Run `code` for each of the pyramid's outputs, and read back its uint output `rows`."""
    total, at_once = exact(pyramid.total()), device.sizes.range
    check_memory(8 * total * columns, f"A result of {total:,} rows")
    rows = np.empty((total, columns), np.intp)
    staging = np.empty((min(total, at_once), columns), np.uint32)
    with device.arena() as arena:
        buffer = range_buffer(device, arena, total, 4 * columns)
        inputs = {**inputs, **EntryPoints(device, arena, pyramid, total).build()}
        for first, count in ranges(total, at_once):
            run_range(device, code, first, count, inputs, {"rows": buffer})
            device.read(buffer, staging[:count])
            rows[first : first + count] = staging[:count]
    return rows


class EntryPoints:
    """A pyramid's entry points: up to about one for each lowest node, fewer for a small `total`."""

    def __init__(
        self, device: Device, arena: Arena, pyramid: Pyramid, total: int = SATURATED
    ) -> None:
        self._device = device
        bits = max(1, min(pyramid.tier_sizes[-2], total // _MIN_INTERVAL).bit_length())
        self._count = 0 if total < _FEW_OUTPUTS else 1 << bits
        self._inputs: Inputs = {
            **pyramid.inputs,
            "entry_points": arena.array(self._count, components=4),
            "entry_point_bits": bits if self._count else 0,
        }

    def build(self) -> Inputs:
        """Update after the pyramid is built. Return the inputs of parallel/traverse.glsl."""
        code, array = Pass("parallel/entry_points.pass.glsl"), self._inputs["entry_points"]
        self._device.run(code, self._count, self._inputs, {"entry_point": array})
        return self._inputs
