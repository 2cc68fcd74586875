"""Pictures and movies with no window."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mcubes_gpu.core import (
    InputError,
    byte_size,
    dimensions,
    finite,
    one_of,
    protect,
    track,
    warn,
    whole,
)
from mcubes_gpu.filters.coloring import limits_of
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.formats.pictures import check_picture_path, write_frames
from mcubes_gpu.geometry.upright import UPS
from mcubes_gpu.gl import Device
from mcubes_gpu.meshing.choices import choices
from mcubes_gpu.meshing.parts import level_parts
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.framing import Extent
from mcubes_gpu.rendering.style import ANIMATIONS, Overlays, Style
from mcubes_gpu.rendering.subject import Subject
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.rendering.timeline import Moment, Timeline
from mcubes_gpu.sources.subsampling import subsampling_notice

_MOVIE_FRAMES = 100
MAX_FRAMES = 1_000_000  # eleven hours of a movie at the usual rate
_MAX_GIF_PIXELS = 2e9  # few programs could open more


@dataclass(frozen=True)
class RenderOptions:
    output: Path | None
    size: tuple[int, int]
    transparent: bool = False
    frames: int | None = None
    fps: int = 25
    animate: str = "turntable"
    duration: float = math.tau
    camera: Camera | None = None
    up: str | None = None
    orthographic: bool = False

    def __post_init__(self) -> None:
        if self.output is not None:
            check_picture_path(self.output)
        if np.shape(self.size) != (2,):
            raise InputError(f"size is (width, height), not {self.size!r}.")
        object.__setattr__(self, "size", tuple(whole("size", n, 2**31, 1) for n in self.size))
        whole("frames", 1 if self.frames is None else self.frames, MAX_FRAMES, 1)
        whole("fps", self.fps, 2**31, 1)
        finite("duration", self.duration)
        one_of("animate", self.animate, ANIMATIONS)
        if self.up is not None:
            one_of("up", self.up, UPS)
        if not self.is_movie and (self.frames or 1) > 1:
            raise InputError("A PNG holds one frame. For a movie, write a .gif or an .mp4.")
        if self.is_movie and self.transparent:
            raise InputError("Only a PNG can be transparent.")
        if self.suffix == ".gif" and self.fps > 50:
            raise InputError("A GIF plays at up to 50 frames a second. Use .mp4.")
        self.check_length(self.frames or 1)

    def check_length(self, frames: int) -> None:
        if self.suffix == ".gif" and frames * math.prod(self.size) > _MAX_GIF_PIXELS:
            raise InputError("A GIF may have 2 billion pixels in all. Use .mp4.")

    @property
    def suffix(self) -> str:
        return ".png" if self.output is None else self.output.suffix.lower()

    @property
    def is_movie(self) -> bool:
        return self.suffix != ".png"

    @property
    def frame_size(self) -> tuple[int, int]:
        """The size of a frame, whose sides H.264 needs to be even."""
        width, height = (side + side % 2 * (self.suffix == ".mp4") for side in self.size)
        return width, height


class Rendered(NamedTuple):
    image: Image.Image  # the picture, or a movie's first frame
    line: str  # a description of what was written
    caveat: str | None  # how the picture differs from an export; `line` includes it


def render(
    device: Device, subject: Subject, style: Style, overlays: Overlays, file: RenderOptions
) -> Rendered:
    """Draw a picture or a movie, from any thread, and write it if there is an output."""
    if file.output is not None and isinstance(subject, Request):
        protect(subject.parsed.inputs, file.output)
    target = device.call(lambda: RenderTarget(device, file.frame_size, True, file.transparent))
    try:
        with Timeline(device, subject, style, overlays) as timeline:
            moments = _moments(timeline, file)
            camera = _surveyed(timeline, moments, file)
            frames = _frames(target, timeline, moments, camera, file)
            first = next(frames)
            if file.output is not None:
                write_frames(file.output, itertools.chain([first], frames), file.fps)
            next(frames, None)  # lets it warn of empty surfaces
    finally:
        device.on_thread(target.release)
    facts, caveat = [dimensions(file.frame_size)], None
    facts += [f"{len(moments)} frames"] if moments[1:] else []
    if isinstance(subject, Request) and timeline.request and not subject.options.labels:
        surfaces = [part.settings for part in level_parts(timeline.request)]
        facts += choices(subject, surfaces, style.spheres)
        caveat = subsampling_notice(timeline.request.source)
    if (window := timeline.style.slicing.window) != style.slicing.window and window:
        facts.append(f"window {window[0]:.12g} {window[1]:.12g}")
    facts += [byte_size(file.output.stat().st_size)] if file.output else []
    return Rendered(first, f"{file.output}: {', '.join(filter(None, [*facts, caveat]))}", caveat)


def _moments(timeline: Timeline, file: RenderOptions) -> list[Moment]:
    """List each frame's moment. The last stops short of the first, so a loop repeats no frame."""
    request, (time, first), runs = timeline.request, timeline.start, file.animate != "turntable"
    timepoints, name = request.parsed.timepoints if request else 1, timeline.scene.world.name
    if runs and timepoints == 1:
        if request is None:
            raise InputError("Meshes do not change with time. Use a turntable.")
        if not request.source.animated:
            advice = "" if request.source.has_resolution else ", or give the path of a 4D file"
            raise InputError(f"{name} does not change with time. Use a turntable{advice}.")
    if not file.is_movie:
        return [timeline.start]
    plays = runs and timepoints > 1
    held = 1 if file.animate == "time" else -(-_MOVIE_FRAMES // timepoints)  # for a smooth turn
    file.check_length(count := file.frames or (held * timepoints if plays else _MOVIE_FRAMES))
    if not plays:
        duration = file.duration if runs else 0
        return [Moment(time + duration * (n / count), first) for n in range(count)]
    if file.duration != RenderOptions.duration:
        warn(f"--duration is ignored: {name} has timepoints. Use --fps or --frames.")
    return [Moment(time, (first + n * timepoints // count) % timepoints) for n in range(count)]


def _surveyed(timeline: Timeline, moments: list[Moment], file: RenderOptions) -> Camera:
    """Choose the camera. Go through the moments first if they must fit it, or one colour scale."""
    world, distinct = timeline.scene.world, list(dict.fromkeys(moments))
    camera = Camera.first(file.camera, file.up or world.up, file.orthographic, world.space)
    fits, extent, ends = camera.fits or file.camera is None, Extent(), []
    filters = timeline.request.options.filters if timeline.request else FilterOptions()
    needs_limits = filters.color_by and filters.limits is None and len(distinct) > 1
    for moment in track(distinct if fits or needs_limits else [], "Framing"):
        picture = timeline.picture(moment, camera)
        if fits:
            extent.add(picture)
        if needs_limits:
            values = np.hstack([[], *(np.asarray(m.mesh.values) for m in timeline.scene.finished)])
            if len(known := values[np.isfinite(values)]):
                ends += [known.min(), known.max()]
    if needs_limits:
        timeline.fix_limits(limits_of(np.array(ends)))
    if not fits:
        return camera
    turning = len(moments) > 1 and file.animate != "time"
    return extent.camera(timeline.picture(moments[0], camera), file.frame_size, turning)


def _frames(
    target: RenderTarget,
    timeline: Timeline,
    moments: list[Moment],
    camera: Camera,
    file: RenderOptions,
) -> Iterator[Image.Image]:
    """Yield the frames, and then warn of each surface that was empty in all of them."""
    device, turn, empty = target.device, 0 if file.animate == "time" else 360, np.ones(1, bool)
    for number in track(range(len(moments)), "Rendering"):
        turned = replace(camera, azimuth=camera.azimuth + turn * (number / len(moments)))
        device.call(functools.partial(timeline.picture(moments[number], turned).draw, target))
        if empty.any():
            empty = empty & np.array(timeline.emptiness(), bool)
        yield device.call(target.image)
    scene, style = timeline.scene, timeline.style
    is_blank = empty.all() and not (scene.has_slices(style) or scene.atoms(style.atoms))
    for number in np.flatnonzero(empty).tolist():
        warn(timeline.why_empty(number) + (" The picture is blank." if is_blank else ""))
