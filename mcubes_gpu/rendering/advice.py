"""What to say when a picture cannot show what was asked for."""

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.geometry import scale_of
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.rendering.legends import MAX_COLOR_BARS
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY


def check_style(style: Style, source: Source, options: Options) -> None:
    if style.spheres and source.particles is None:
        raise InputError(f"Only particles can be drawn as spheres, and {source.name} is not.")
    if style.spheres and (ignored := _of_a_surface(style, options)):
        warn(
            f"--spheres ignores {', '.join(ignored)}. Leave it out to draw the particles' surface."
        )
    if len(scales := set(map(scale_of, source.meshes or ())) - {None}) > MAX_COLOR_BARS:
        warn(
            f"The meshes have {len(scales)} colour scales, so there is no colour bar. "
            f"Give colored_by the same limits for each."
        )


def _of_a_surface(style: Style, options: Options) -> list[str]:
    """The flags that were given, and that spheres cannot obey."""
    given, surfaces = options.arguments(), options.levels.surfaces
    names = ["blur", "inside", "closed", "lobes"]
    names += [name for one in options.filters for name in vars(one) if name != "colormap"]
    flags = {
        **{f"--{name.replace('_', '-')}": given[name] for name in names},
        "--topology": options.live.topology != DEFAULT_TOPOLOGY,
        "--shading": style.shading != "smooth",
        "every --surface but the first": surfaces[1:],
        "opacity": any(level.opacity < 1 for level in surfaces),
    }
    return [flag for flag, value in flags.items() if value]
