"""Timing whole frames.

On a GPU, timer queries measure the stages, and nothing waits between them. A software renderer
answers those queries falsely, so there each stage ends with `finish()` and is timed by the clock.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from PIL import Image

from mcubes_gpu.core import Error, Floats, dimensions, track
from mcubes_gpu.gl import Capabilities, Device
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.samples.settings import Settings

STAGES = ("evaluate", "build", "draw")
DRAW_PARTS = ("make_triangles", "rasterise")
TIME_STEP = 1 / 60
WARM_UP = 2  # frames for each mode; the first compiles the shaders
_FAR_ASIDE = 1000  # in half-widths of the picture


class Frame(NamedTuple):
    time: float
    triangles: int
    stage_ms: tuple[float, ...]
    host_ms: float  # the time that the calls took to return
    unseen_ms: float = 0.0  # the time of a second draw, with every triangle out of sight

    @property
    def draw_ms(self) -> tuple[float, float]:
        """The draw stage's time, split into `DRAW_PARTS`."""
        making = min(self.unseen_ms, self.stage_ms[-1])
        return making, self.stage_ms[-1] - making

    @property
    def total_ms(self) -> float:
        """The time of the host or of the GPU, whichever is slower, as they work side by side."""
        return max(sum(self.stage_ms), self.host_ms)


@dataclass
class Run:
    source: str
    mode: str
    shape: tuple[int, int, int]
    settings: Settings  # of the first frame
    frames: list[Frame] = field(default_factory=list)
    image: Image.Image | None = None  # of the first frame
    surface_cell_share: float = 0.0  # in the first frame


def timer_of(device: Capabilities) -> str:
    return "clock" if device.software else "queries"


def time_modes(
    surface: Surface, target: RenderTarget, modes: Sequence[str], frames: int
) -> list[Run]:
    """Time each mode at the same moments, taking turns, so that drift falls on all alike."""
    source, start = surface.source, surface.settings
    runs = [Run(source.name, mode, source.grid.shape, start) for mode in modes]
    for number in track(range(-WARM_UP, frames), f"Capturing {source.grid}"):
        moment = start.time + max(number, 0) * TIME_STEP
        surface.settings = replace(start, time=moment)
        for run in reversed(runs) if number % 2 else runs:
            frame = time_frame(surface, target, run.mode)
            if number == 0:
                run.image = target.image()
                run.surface_cell_share = surface.classifier.surface_cell_share()
            unseen_ms = _time_unseen(surface, target, run.mode)
            if number >= 0:
                run.frames.append(frame._replace(unseen_ms=unseen_ms))
    surface.settings = start
    return runs


def time_frame(surface: Surface, target: RenderTarget, mode: str) -> Frame:
    """Time a frame that reuses nothing, and count the triangles that it draws."""
    device, matrices = surface.device, _matrices(surface, target)

    def draw() -> None:
        target.begin()
        with device.primitives:
            surface.draw(*matrices, mode)

    surface.samples.invalidate()
    stage_ms, host_ms = _timed(device, [surface.evaluate, lambda: surface.build(mode), draw])
    return Frame(surface.settings.time, device.primitives_drawn(), stage_ms, host_ms)


def _time_unseen(surface: Surface, target: RenderTarget, mode: str) -> float:
    """Draw the surface far to one side, so that every triangle is made and then clipped away.

    Turning the rasteriser off would let a driver skip the shaders too.
    """
    view, projection = _matrices(surface, target)
    projection[:, 0] += _FAR_ASIDE * projection[:, 3]
    (draw_ms,), _ = _timed(surface.device, [lambda: surface.draw(view, projection, mode)])
    return draw_ms


def _matrices(surface: Surface, target: RenderTarget) -> tuple[Floats, Floats]:
    return Camera(up=surface.source.up).matrices(surface.source.grid.corners(), target.aspect)


def _timed(
    device: Device, stages: Sequence[Callable[[], object]]
) -> tuple[tuple[float, ...], float]:
    """Return the device's milliseconds for each stage, and the host's for issuing them all."""
    if timer_of(device.capabilities) == "queries":
        begun = time.perf_counter()
        readers = [device.timers.time(stage) for stage in stages]
        host_ms = _since(begun)
        return tuple(read() for read in readers), host_ms
    stage_ms, host_ms = [], 0.0
    device.ctx.finish()
    for stage in stages:
        begun = time.perf_counter()
        stage()
        host_ms += _since(begun)
        device.ctx.finish()
        stage_ms.append(_since(begun))
    return tuple(stage_ms), host_ms


def _since(begun: float) -> float:
    return 1000 * (time.perf_counter() - begun)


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
