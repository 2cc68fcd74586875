"""Time the modes side by side, with no display."""

from mcubes_gpu.flags import surface_options
from mcubes_gpu.flags.table import COMPARED_MODES
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.meshing.options import Arguments, pick


def run(flags: Arguments) -> None:
    from mcubes_gpu.capture.folder import CaptureOptions, capture
    from mcubes_gpu.capture.summary import read_summary, table
    from mcubes_gpu.capture.timing import check_agreement
    from mcubes_gpu.gl.device import headless

    baseline = read_summary(flags["baseline"]) if flags["baseline"] else None
    grids = [surface_options({**flags, "resolution": n}) for n in flags["resolution"] or [None]]
    modes = flags["mode"] or ([INDEXED_MODE] if grids[0].filters else COMPARED_MODES)
    options = pick(CaptureOptions, flags, modes=list(dict.fromkeys(modes)))
    with headless(flags["gpu"]) as device:
        summary, runs = capture(device, flags["source"], grids, options)
    print(table(summary, baseline))
    print(f"The summary, every frame's times, a chart and pictures are in {options.output}")
    check_agreement(runs)
