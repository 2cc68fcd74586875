"""Write a source's surface as a mesh file."""

import logging

from mcubes_gpu.flags import surface_options
from mcubes_gpu.meshing.options import Arguments, pick


def run(flags: Arguments) -> None:
    from mcubes_gpu.gl.shared import shared_device
    from mcubes_gpu.meshing.export import ExportOptions, export, export_labels
    from mcubes_gpu.sources.resolve import find_source, source_from

    file, options = pick(ExportOptions, flags), surface_options(flags)
    found = find_source(flags["source"], options.source)
    if options.execution.scheduler is not None:  # Dask logs pages about what we report in a line
        logging.disable()
    if flags["gpu"] is not None:
        shared_device(flags["gpu"])
    if flags["all_labels"]:
        print(export_labels(found, options, file))
    else:
        print(export(source_from(found, options.source, options.live.level), options, file))
