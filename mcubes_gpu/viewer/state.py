"""What the viewer is showing, and the ways of changing it."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from mcubes_gpu.errors import Error
from mcubes_gpu.gl.device import Device
from mcubes_gpu.render.camera import Camera
from mcubes_gpu.sources.options import Options
from mcubes_gpu.sources.resolve import SourceLike, open_source
from mcubes_gpu.sources.scene import built_in_scenes
from mcubes_gpu.surface.modes import MODES
from mcubes_gpu.surface.pipeline import Pipeline

_RESOLUTIONS = (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)


class State:
    def __init__(self, device: Device, given: SourceLike, options: Options, mode: str) -> None:
        self.device, self.given, self.options, self.mode = device, given, options, mode
        self.pipeline = Pipeline(device, open_source(given, options), options)
        self.camera = Camera()
        self.playing = True
        self.message = ""

    def title(self, frame_ms: float) -> str:
        source, level = self.pipeline.source, self.pipeline.settings.level
        parts = [
            source.name,
            self.mode,
            f"{frame_ms:.1f} ms",
            str(source.grid),
            f"level {level:.4g}",
        ]
        parts += ["paused"] * (not self.playing) + self.message.splitlines()[:1]
        return f"{' | '.join(parts)} - mcubes-gpu"

    def draw(self, aspect: float) -> None:
        self.pipeline.draw(*self.camera.matrices(self.pipeline.source.grid, aspect), self.mode)

    def advance(self, seconds: float) -> None:
        if self.playing:
            self.adjust(time=self.pipeline.settings.time + seconds)

    def adjust(self, **changes: Any) -> None:
        self.pipeline.settings = dataclasses.replace(self.pipeline.settings, **changes)

    def toggle_playing(self) -> None:
        self.playing = not self.playing

    def reset_camera(self) -> None:
        self.camera = Camera()

    def next_mode(self) -> None:
        self.mode = _after(self.mode, list(MODES), 1)

    def step_scene(self, step: int) -> None:
        self._open(_after(self.pipeline.source.name, list(built_in_scenes()), step), Options())

    def step_level(self, step: int) -> None:
        self.adjust(level=round(self.pipeline.settings.level + 0.02 * step, 9))

    def step_resolution(self, step: int) -> None:
        now = max(self.pipeline.source.grid.shape)
        beyond = [count for count in _RESOLUTIONS[::step] if (count - now) * step > 0]
        if beyond:
            settings = vars(self.pipeline.settings)
            self._open(
                self.given, dataclasses.replace(self.options, resolution=beyond[0], **settings)
            )

    def _open(self, given: SourceLike, options: Options) -> None:
        with self._reporting():
            pipeline = Pipeline(self.device, open_source(given, options), options)
            self.pipeline.release()
            self.given, self.options, self.pipeline, self.message = given, options, pipeline, ""

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        """Turn a failure into a message, and keep what was there."""
        try:
            yield
        except Error as error:
            self.message = str(error)


def _after(name: str, names: list[str], step: int) -> str:
    return names[(names.index(name) + step) % len(names)] if name in names else names[0]
