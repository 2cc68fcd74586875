"""The two rivals of compaction by pyramid. Each goes from a square mask to `argwhere`'s result."""

from pathlib import Path

import moderngl
import numpy as np

from mcubes_gpu.gl import Pass, shared_device

HERE = Path(__file__).parent


def _on_device(work):
    def compact(mask):
        device = shared_device()

        def within_arena():
            with device.arena() as arena:
                rows = arena.buffer(8 * mask.size)
                count = work(device, arena, mask, rows)
                found = np.empty((count, 2), np.uint32)
                rows.read_into(found, found.nbytes)
                return found.astype(np.intp)

        return device.call(within_arena)

    return compact


@_on_device
def prefix_sum(device, arena, mask, rows):
    def run(stage, count, **inputs):
        defines = {"STAGE": stage, "BUCKETS": 1}
        code = Pass(str(HERE / "prefix_scatter.pass.glsl"), defines)
        device.run(code, count, {**shared, **inputs}, {})

    def scan(sums, count):
        """In place. Gives the buffer that holds the total."""
        runs = -(-count // 16)
        totals = arena.buffer(4 * runs)
        run(1, runs, Sums=sums, Totals=totals, sum_count=count)
        if runs == 1:
            return totals
        total = scan(totals, runs)
        run(2, count, Sums=sums, Totals=totals)
        return total

    words = mask.size // 32
    shared = {"digits": arena.array_of_bytes(mask, 2 * words, 4), "first_digit": 1}
    sums = arena.buffer(4 * words)
    run(0, words, Sums=sums)
    total = scan(sums, words)
    run(3, words, Sums=sums, Rows=rows, width=mask.shape[1])
    return int(np.frombuffer(total.read(4), np.uint32)[0])


@_on_device
def points(device, arena, mask, rows):
    files = (str(HERE / f"points.{stage}.glsl") for stage in ("vert", "geom"))
    program = device.program(*files, varyings=("row",))
    program.bind({"bytes": arena.array_of_bytes(mask, mask.size // 4), "width": mask.shape[1]})
    with device.canvas.without_rasterising(), device.primitives as query:
        program.no_attributes.transform(rows, moderngl.POINTS, mask.size)
    return query.primitives
