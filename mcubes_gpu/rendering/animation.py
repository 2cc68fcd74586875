"""Pictures and movies with no window."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from mcubes_gpu.core.errors import InputError, byte_size, dimensions
from mcubes_gpu.core.progress import track
from mcubes_gpu.formats.pictures import write_frames
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.renderer import check_look, paint
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.rendering.target import Target
from mcubes_gpu.sources.subsampling import Subsampled

_MOVIE_FRAMES = 100
_MAX_GIF_PIXELS = 2e9  # a GIF is put together in memory


@dataclass(frozen=True)
class RenderOptions:
    mode: str
    camera: Camera
    look: Style
    size: tuple[int, int]
    transparent: bool = False
    frames: int | None = None
    rate: int = 25
    animate: str = "turntable"  # or "time", or "both"
    duration: float = math.tau


def render(surface: Surface, shot: RenderOptions, path: Path) -> str:
    """Write a .png, .gif or .mp4, and say what was written."""
    check_look(shot.look, surface.source)
    suffix = path.suffix.lower()
    count = shot.frames or (1 if suffix == ".png" else _MOVIE_FRAMES)
    if suffix == ".png" and count > 1:
        raise InputError("A PNG holds one frame. For a movie, write a .gif or an .mp4.")
    if suffix != ".png" and shot.transparent:
        raise InputError("Only a PNG can be transparent.")
    if suffix == ".gif" and (count * math.prod(shot.size) > _MAX_GIF_PIXELS or shot.rate > 50):
        raise InputError("A GIF may have 2 billion pixels in all, at 50 frames a second. Use .mp4.")
    if shot.animate != "turntable" and not surface.source.animated:
        raise InputError(f"{surface.source.name} does not change with time. Use a turntable.")
    width, height = (side + side % 2 * (suffix == ".mp4") for side in shot.size)  # H.264 needs even

    with Target(surface.device, (width, height), True, shot.transparent) as target:
        write_frames(path, _frames(target, surface, shot, count), shot.rate)
    facts = [dimensions((width, height)), *[f"{count} frames"] * (count > 1)]
    facts += [byte_size(path.stat().st_size)]
    facts += [surface.source.notice] if isinstance(surface.source, Subsampled) else []
    return f"{path}: {', '.join(facts)}"


def _frames(
    target: Target, surface: Surface, shot: RenderOptions, count: int
) -> Iterator[Image.Image]:
    start, camera = surface.settings, shot.camera
    for number in track(range(count), "Rendering"):
        share = number / count  # never 1, so that a loop does not repeat a frame
        if shot.animate != "time":
            camera = dataclasses.replace(camera, azimuth=shot.camera.azimuth + 360 * share)
        if shot.animate != "turntable":
            surface.settings = dataclasses.replace(start, time=start.time + shot.duration * share)
        paint(target, surface, shot.mode, camera, shot.look)
        yield target.picture()
