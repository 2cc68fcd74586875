"""The package's own surfaces, for tests and benchmarks that look inside them."""

from mcubes_gpu.live.surface import Surface
from mcubes_gpu.meshing.extraction import open_source
from mcubes_gpu.meshing.options import Options


def open_surface(device, source, **arguments):
    """The arguments are `extract`'s."""
    options = Options.of(arguments)
    return Surface.open(device, open_source(source, options), options)
