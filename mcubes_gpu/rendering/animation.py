"""Pictures and movies with no window."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from mcubes_gpu.core import InputError, byte_size, dimensions, finite, track, warn
from mcubes_gpu.formats.pictures import check_picture_path, write_frames
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.rendering.renderer import Picture
from mcubes_gpu.rendering.target import Target
from mcubes_gpu.sources.subsampling import notice

_MOVIE_FRAMES = 100
_MAX_GIF_PIXELS = 2e9  # a GIF is put together in memory


@dataclass(frozen=True)
class RenderOptions:
    output: Path
    size: tuple[int, int]
    transparent: bool = False
    frames: int | None = None
    fps: int = 25
    animate: str = "turntable"  # or "time", or "both"
    duration: float = math.tau

    def __post_init__(self) -> None:
        check_picture_path(self.output)
        finite("duration", self.duration)
        if self.suffix == ".png" and self.count > 1:
            raise InputError("A PNG holds one frame. For a movie, write a .gif or an .mp4.")
        if self.suffix != ".png" and self.transparent:
            raise InputError("Only a PNG can be transparent.")
        too_much = self.count * math.prod(self.size) > _MAX_GIF_PIXELS or self.fps > 50
        if self.suffix == ".gif" and too_much:
            raise InputError(
                "A GIF may have 2 billion pixels in all, at 50 frames a second. Use .mp4."
            )

    @property
    def suffix(self) -> str:
        return self.output.suffix.lower()

    @property
    def count(self) -> int:
        return self.frames or (1 if self.suffix == ".png" else _MOVIE_FRAMES)


def write_picture(picture: Picture, options: RenderOptions, made_with: Options) -> str:
    """Write a .png, .gif or .mp4, and say what was written."""
    sources = list(dict.fromkeys(surface.source for surface, _ in picture.surfaces))
    if options.animate != "turntable" and not any(source.animated for source in sources):
        raise InputError(f"{sources[0].name} does not change with time. Use a turntable.")
    width, height = options.size
    if options.suffix == ".mp4":  # H.264 needs even sides
        width, height = width + width % 2, height + height % 2

    device = picture.surfaces[0][0].device
    blank = [
        surface
        for surface, style in picture.surfaces
        if not (style.spheres and surface.source.particles)
    ]
    with Target(device, (width, height), True, options.transparent) as target:
        write_frames(options.output, _frames(target, picture, options, blank), options.fps)
    for surface in blank:
        warn(f"{surface.why_empty(made_with)} The picture is blank.")
    facts = [dimensions((width, height))]
    if options.count > 1:
        facts.append(f"{options.count} frames")
    facts += [byte_size(options.output.stat().st_size), *filter(None, map(notice, sources))]
    return f"{options.output}: {', '.join(facts)}"


def _frames(
    target: Target, picture: Picture, options: RenderOptions, blank: list[Surface]
) -> Iterator[Image.Image]:
    """A surface leaves `blank` once a frame has shown any of it."""
    starts, camera = {surface: surface.settings for surface, _ in picture.surfaces}, picture.camera
    for number in track(range(options.count), "Rendering"):
        share = number / options.count  # never 1, so that a loop does not repeat a frame
        if options.animate != "time":
            picture = replace(picture, camera=replace(camera, azimuth=camera.azimuth + 360 * share))
        if options.animate != "turntable":
            for surface, start in starts.items():
                surface.settings = replace(start, time=start.time + options.duration * share)
        picture.surfaces[0][0].device.call(functools.partial(picture.draw, target))
        blank[:] = [surface for surface in blank if surface.device.call(surface.is_empty)]
        yield target.image()
