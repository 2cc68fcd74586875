"""What to say when options do nothing, or lead to a surface that was surely not meant."""

from collections.abc import Sequence

from mcubes_gpu.core import Box, warn
from mcubes_gpu.filters import OpenDevice
from mcubes_gpu.geometry import Volume
from mcubes_gpu.meshing.levels import Level
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings, Sigmas
from mcubes_gpu.sources.resolve import ParsedInput


def warn_of_time(source: Source, options: Options) -> None:
    if options.live.time and not source.animated:
        advice = (
            "" if source.has_resolution else " To choose a volume of a 4D file, use --timepoint."
        )
        warn(f"--time is ignored: {source.name} does not change with time.{advice}")


def warn_of_segments(found: ParsedInput, options: Options) -> None:
    count = len(found.content._segments) if isinstance(found.content, Volume) else 0
    is_at_a_level = options.source.label is None and not options.labels.all_labels
    if count > 1 and is_at_a_level and options.live.level is None and not options.levels.flag:
        warn(
            f"{found.name} has {count} segments, which merge and swell a little at one level. "
            f"For each as it is, use --label or --all-labels."
        )


def warn_of_colors(options: Options) -> None:
    if options.arguments().get("color_by") and any(one.color for one in options.levels.surfaces):
        warn("The colour of a --surface is ignored: --color-by gives them. Write LEVEL::OPACITY.")


def warn_of_box(source: Source, options: Options) -> None:
    """Caps on a volume whose background is inside hide the surface in a box."""
    wanted = options.source.closed and options.live.inside is None and options.source.label is None
    if not wanted or options.labels.all_labels or options.levels.lobes:
        return
    levels = options.levels.of_source(source, None) if options.levels.surfaces else []
    if source.is_hollow(min((one.number for one in levels), default=options.live.level)):
        advice = "For the solid that lies below the level, use --inside below."
        if levels and min(one.number for one in levels) < 0 < max(one.number for one in levels):
            advice = "To put each surface around its own side, add --lobes."
        warn(
            f"The volume's corners are all above the level, and so inside: --closed makes a box. "
            f"{advice}"
        )


def level_facts(options: Options, levels: Sequence[Level], always: bool = False) -> list[str]:
    """For a command's last line: the levels, unless they are what was typed or the usual."""
    if not (
        always or levels[1:] or any(isinstance(value, Sigmas) for value in options.given_levels)
    ):
        return []
    return [f"level{'s' * (len(levels) > 1)} {' '.join(f'{one.number:.6g}' for one in levels)}"]


def filtered_away(options: Options) -> str:
    """Why there is no surface, where there was one."""
    given = options.arguments()
    flags = ["--fill"] * bool(given.get("fill")) + ["--min-volume"] * bool(given.get("min_volume"))
    cavity = " One that faces inward is a cavity: --closed makes a solid around it."
    advice = cavity if given.get("fill") and not options.source.closed else ""
    return f"No piece of the surface is left after {' and '.join(flags)}.{advice}"


def no_surface(
    source: Source, settings: Settings, options: Options, device: OpenDevice, boxes: Sequence[Box]
) -> str:
    """Why there is none. `boxes` cover the grid."""
    label, blur = options.source.label, options.source.blur
    where = f"at level {settings.level:.9g}" if label is None else f"around label {label:g}"
    where += " within the crop" if options.source.crop else ""
    reason = source.why_empty(
        f"{where} with blur {blur:g}" if blur else where,
        lambda: source.value_range(device, boxes, settings),
    )
    advice = source.what_to_try(device, settings)
    return f"{reason} Try {advice}." if advice else reason
