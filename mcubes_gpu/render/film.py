"""Pictures and movies with no window."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from mcubes_gpu.errors import InputError, byte_size, dimensions
from mcubes_gpu.formats.pictures import write_frames
from mcubes_gpu.progress import track
from mcubes_gpu.render.camera import Camera
from mcubes_gpu.render.look import Look
from mcubes_gpu.render.painter import check_look, paint
from mcubes_gpu.render.target import Target
from mcubes_gpu.sources.preview import Preview
from mcubes_gpu.surface.pipeline import Pipeline

_MOVIE_FRAMES = 100
_MOST_GIF_PIXELS = 2e9  # a GIF is put together in memory


@dataclass(frozen=True)
class Shot:
    mode: str
    camera: Camera
    look: Look
    size: tuple[int, int]
    transparent: bool = False
    frames: int | None = None
    rate: int = 25
    animate: str = "turntable"  # or "time", or "both"
    duration: float = math.tau


def render(pipeline: Pipeline, shot: Shot, path: Path) -> str:
    """Write a .png, .gif or .mp4, and say what was written."""
    check_look(shot.look, pipeline.source)
    suffix = path.suffix.lower()
    count = shot.frames or (1 if suffix == ".png" else _MOVIE_FRAMES)
    if suffix == ".png" and count > 1:
        raise InputError("A PNG holds one frame. For a movie, write a .gif or an .mp4.")
    if suffix != ".png" and shot.transparent:
        raise InputError("Only a PNG can be transparent.")
    if suffix == ".gif" and (count * math.prod(shot.size) > _MOST_GIF_PIXELS or shot.rate > 50):
        raise InputError("A GIF may have 2 billion pixels in all, at 50 frames a second. Use .mp4.")
    if shot.animate != "turntable" and not pipeline.source.animated:
        raise InputError(f"{pipeline.source.name} does not change with time. Use a turntable.")
    width, height = (side + side % 2 * (suffix == ".mp4") for side in shot.size)  # H.264 needs even

    with Target(pipeline.device, (width, height), True, shot.transparent) as target:
        write_frames(path, _frames(target, pipeline, shot, count), shot.rate)
    facts = [dimensions((width, height)), *[f"{count} frames"] * (count > 1)]
    facts += [byte_size(path.stat().st_size)]
    facts += [pipeline.source.notice] if isinstance(pipeline.source, Preview) else []
    return f"{path}: {', '.join(facts)}"


def _frames(target: Target, pipeline: Pipeline, shot: Shot, count: int) -> Iterator[Image.Image]:
    start, camera = pipeline.settings, shot.camera
    for number in track(range(count), "Rendering"):
        share = number / count  # never 1, so that a loop does not repeat a frame
        if shot.animate != "time":
            camera = dataclasses.replace(camera, azimuth=shot.camera.azimuth + 360 * share)
        if shot.animate != "turntable":
            pipeline.settings = dataclasses.replace(start, time=start.time + shot.duration * share)
        paint(target, pipeline, shot.mode, camera, shot.look)
        yield target.picture()
