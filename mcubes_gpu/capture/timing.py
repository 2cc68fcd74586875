"""Timing whole frames.

Each stage ends with `finish()` and is timed by the wall clock. Timer queries would disturb a GPU
less, but software renderers answer them falsely.
"""

import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PIL import Image

from mcubes_gpu.core import Error, dimensions, track
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.target import Target

STAGES = ("evaluate", "build", "draw")
TIME_STEP = 1 / 60
WARM_UP = 2  # frames a mode; the first compiles the shaders


class Frame(NamedTuple):
    time: float
    triangles: int
    stage_ms: tuple[float, ...]

    @property
    def total_ms(self) -> float:
        return sum(self.stage_ms)


@dataclass
class Run:
    """The frames of one mode on one grid."""

    source: str
    mode: str
    shape: tuple[int, int, int]
    frames: list[Frame] = field(default_factory=list)
    image: Image.Image | None = None  # of the first frame


def time_modes(surface: Surface, target: Target, modes: Sequence[str], frames: int) -> list[Run]:
    """Time each mode at the same moments, taking turns, so that drift falls on all alike."""
    runs = [Run(surface.source.name, mode, surface.source.grid.shape) for mode in modes]
    start = surface.settings
    for number in track(range(-WARM_UP, frames), f"Capturing {surface.source.grid}"):
        moment = start.time + max(number, 0) * TIME_STEP
        surface.settings = dataclasses.replace(start, time=moment)
        for run in reversed(runs) if number % 2 else runs:
            frame = time_frame(surface, target, run.mode)
            if number >= 0:
                run.frames.append(frame)
            if number == 0:
                run.image = target.image()
    surface.settings = start
    return runs


def time_frame(surface: Surface, target: Target, mode: str) -> Frame:
    """Evaluate, build and draw from nothing. The count is of the triangles that were drawn."""
    view, projection = Camera().matrices(surface.source.grid.corners(), target.aspect)
    device = surface.device

    def draw() -> None:
        target.begin()
        with device.primitives:
            surface.draw(view, projection, mode)

    def timed(stage: Callable[[], object]) -> float:
        begun = time.perf_counter()
        stage()
        device.ctx.finish()
        return 1000 * (time.perf_counter() - begun)

    surface.samples.invalidate()
    device.ctx.finish()
    stage_ms = tuple(map(timed, (surface.evaluate, lambda: surface.build(mode), draw)))
    return Frame(surface.settings.time, device.primitives_drawn(), stage_ms)


def check_agreement(runs: Sequence[Run]) -> None:
    """Fail if, on any frame, the modes drew different numbers of triangles."""
    first_on_grid: dict[tuple[int, int, int], Run] = {}
    for run in runs:
        first = first_on_grid.setdefault(run.shape, run)
        for number, (ours, theirs) in enumerate(zip(run.frames, first.frames, strict=True)):
            if ours.triangles != theirs.triangles:
                raise Error(
                    f"The modes disagree on frame {number} at {dimensions(run.shape)}: "
                    f"{first.mode} drew {theirs.triangles:,} triangles, "
                    f"and {run.mode} drew {ours.triangles:,}."
                )
