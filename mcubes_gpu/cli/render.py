"""Draw a picture or a movie, with no display."""

from mcubes_gpu.flags import surface_options, surface_style
from mcubes_gpu.meshing.options import Arguments, pick
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import Overlays


def run(flags: Arguments) -> None:
    from mcubes_gpu.gl.device import headless
    from mcubes_gpu.meshing.extraction import open_source
    from mcubes_gpu.meshing.surface import Surface
    from mcubes_gpu.rendering.animation import RenderOptions, render
    from mcubes_gpu.rendering.renderer import Picture, check_style
    from mcubes_gpu.sources.subsampling import drawable

    file, options = pick(RenderOptions, flags), surface_options(flags)
    source, style = open_source(flags["source"], options), surface_style(flags, options)
    check_style(style, source)
    camera = flags["camera"] or Camera.facing(source.space)
    with headless(flags["gpu"]) as device:
        source = drawable(source, device.capabilities)
        with Surface.open(device, source, options, evaluate=False) as surface:
            print(render(Picture([(surface, style)], camera, pick(Overlays, flags)), file))
