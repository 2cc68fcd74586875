"""The options of a picture or a movie that is drawn with no window."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu.core import (
    InputError,
    finite,
    one_of,
    whole,
)
from mcubes_gpu.formats.file_names import fields_of
from mcubes_gpu.formats.pictures import check_picture_path
from mcubes_gpu.geometry.upright import UPS
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import ANIMATIONS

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
    timepoint: int | None = None  # the only one that {timepoint} stands for, if the user chose one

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
        if self.is_movie and self.animate != "turntable" and "timepoint" in fields_of(self.output):
            raise InputError("A movie that runs through time is one file: leave out {timepoint}.")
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
