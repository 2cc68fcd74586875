"""Pictures and movies with no window."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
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
    reported_to,
    track,
    warn,
    whole,
)
from mcubes_gpu.filters.coloring import limits_of
from mcubes_gpu.formats.pictures import check_picture_path, write_frames
from mcubes_gpu.gl import Device
from mcubes_gpu.meshing.advice import level_facts
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.rendering.camera import UPS, Camera
from mcubes_gpu.rendering.framing import Extent
from mcubes_gpu.rendering.renderer import Picture
from mcubes_gpu.rendering.style import ANIMATIONS, Overlays, Style
from mcubes_gpu.rendering.subject import Moment, Subject
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.resolve import ParsedInput
from mcubes_gpu.sources.subsampling import notice

_MOVIE_FRAMES = 100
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
        whole("frames", 1 if self.frames is None else self.frames, 2**31, 1)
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
        """H.264 needs even sides."""
        width, height = (side + side % 2 * (self.suffix == ".mp4") for side in self.size)
        return width, height

    def camera_for(self, source: Source) -> Camera:
        camera = Camera.first(self.camera, self.up or source.up, self.orthographic, source.space)
        return camera if self.camera else replace(camera, fits=True)


class Rendered(NamedTuple):
    image: Image.Image  # a movie's first
    line: str  # that says what was written
    caveat: str | None  # which is part of that


def render(
    device: Device,
    found: ParsedInput,
    options: Options,
    style: Style,
    overlays: Overlays,
    file: RenderOptions,
) -> Rendered:
    """Draw a picture or a movie, and write it if there is an output. From any thread."""
    if file.output is not None:
        protect(found.inputs, file.output)
    target = device.call(lambda: RenderTarget(device, file.frame_size, True, file.transparent))
    try:
        with Subject(device, found, options, style) as subject:
            source, moments = subject.surfaces.source, _moments(subject, file)
            is_held = moments[0].timepoint != moments[-1].timepoint  # a first timepoint's level
            has_level = options.source.label is None and not options.labels.all_labels
            facts = level_facts(options, subject.surfaces.levels, is_held and has_level)
            camera = _surveyed(subject, moments, overlays, file)
            frames = _frames(target, subject, moments, camera, overlays, file)
            first = next(frames)
            if file.output is not None:
                write_frames(file.output, itertools.chain([first], frames), file.fps)
            next(frames, None)  # which says if it was blank
    finally:
        device.on_thread(target.release)
    facts = [dimensions(file.frame_size), *[f"{len(moments)} frames"] * (len(moments) > 1), *facts]
    facts += [byte_size(file.output.stat().st_size)] if file.output else []
    caveat = notice(source)
    return Rendered(first, f"{file.output}: {', '.join(filter(None, [*facts, caveat]))}", caveat)


def _moments(subject: Subject, file: RenderOptions) -> list[Moment]:
    """One for each frame. The last is short of the first again, so that a loop repeats none."""
    (time, first), timepoints = subject.start, subject.timepoints.count
    source, runs = subject.surfaces.source, file.animate != "turntable"
    if runs and not (source.animated or timepoints > 1):
        if source.meshes:
            raise InputError("Meshes do not change with time. Use a turntable.")
        advice = "" if source.has_resolution else ", or give the path of a 4D file"
        raise InputError(f"{source.name} does not change with time. Use a turntable{advice}.")
    if not file.is_movie:
        return [subject.start]
    plays = runs and timepoints > 1
    held = 1 if file.animate == "time" else -(-_MOVIE_FRAMES // timepoints)  # for a smooth turn
    file.check_length(count := file.frames or (held * timepoints if plays else _MOVIE_FRAMES))
    if not plays:
        return [Moment(time + runs * file.duration * (n / count), first) for n in range(count)]
    if file.duration != RenderOptions.duration:
        warn(f"--duration is ignored: {source.name} has timepoints. Use --fps or --frames.")
    return [Moment(time, (first + n * timepoints // count) % timepoints) for n in range(count)]


def _surveyed(
    subject: Subject, moments: Sequence[Moment], overlays: Overlays, file: RenderOptions
) -> Camera:
    """Go through the moments once, if all are to fit one camera or one colour scale."""
    camera, extent = file.camera_for(subject.surfaces.source), Extent()
    distinct, values = list(dict.fromkeys(moments)), np.empty(0)
    needs_limits = subject.chooses_limits and len(distinct) > 1
    for moment in track(distinct if camera.fits or needs_limits else [], "Framing"):
        picture = _picture(subject, moment, camera, overlays, quietly=len(distinct) > 1)
        if camera.fits:
            extent.add(picture)
        if needs_limits:
            values = np.concatenate(
                [values, *(np.asarray(m.values) for m in subject.surfaces.finished)]
            )
            values = values[np.isfinite(values)]
            values = values[[values.argmin(), values.argmax()]] if len(values) else values
    if needs_limits:
        subject.fix_limits(limits_of(values))
    if not camera.fits:
        return camera
    picture = _picture(subject, moments[0], camera, overlays, quietly=True)
    return extent.camera(picture, file.frame_size, len(moments) > 1 and file.animate != "time")


def _frames(
    target: RenderTarget,
    subject: Subject,
    moments: Sequence[Moment],
    camera: Camera,
    overlays: Overlays,
    file: RenderOptions,
) -> Iterator[Image.Image]:
    device, turn = target.device, 0 if file.animate == "time" else 360
    blank = [] if subject.style.spheres else list(range(len(subject.surfaces.members)))
    for number in track(range(len(moments)), "Rendering"):
        turned = replace(camera, azimuth=camera.azimuth + turn * (number / len(moments)))
        picture = _picture(subject, moments[number], turned, overlays, quietly=number > 0)
        device.call(functools.partial(picture.draw, target))
        blank = [n for n in blank if device.call(subject.surfaces.members[n].is_empty)]
        yield device.call(target.image)
    is_blank = len(blank) == len(subject.surfaces.members)
    for number in blank:
        warn(subject.why_empty(number) + " The picture is blank." * is_blank)


def _picture(
    subject: Subject, moment: Moment, camera: Camera, overlays: Overlays, quietly: bool
) -> Picture:
    """`quietly` is for one of many, whose bars would hide the one for them all."""
    with reported_to(None) if quietly else contextlib.nullcontext():
        subject.show(moment)
    return Picture.of(subject.surfaces, subject.style, camera, overlays)
