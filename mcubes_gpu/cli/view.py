"""Open a source in a window."""

from mcubes_gpu.flags import surface_options, surface_style
from mcubes_gpu.meshing.options import Arguments, pick
from mcubes_gpu.rendering.style import Overlays


def run(flags: Arguments) -> None:
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import ViewerOptions

    options = surface_options(flags)
    style, overlays = surface_style(flags, options), pick(Overlays, flags)
    show(flags["source"], options, pick(ViewerOptions, flags, style=style, overlays=overlays))
