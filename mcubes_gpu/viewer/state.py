"""What the viewer is showing, and the ways of changing it."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mcubes_gpu.core.errors import Error, finite, whole
from mcubes_gpu.core.resources import built_in_scenes
from mcubes_gpu.gl.device import Device
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE, MODE_NAMES
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.renderer import check_look
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import MAX_ITERATIONS, Options, Settings
from mcubes_gpu.sources.resolve import SourceLike
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.subsampling import Subsampled
from mcubes_gpu.viewer.loading import Loaded, Task
from mcubes_gpu.viewer.watcher import Watcher

_RESOLUTIONS = (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)


@dataclass(frozen=True)
class ViewerOptions:
    mode: str = DEFAULT_MODE
    camera: Camera | None = None
    look: Style = field(default_factory=lambda: Style(box=True))
    size: tuple[int, int] = (1280, 720)
    paused: bool = False


class Message(NamedTuple):
    text: str
    is_error: bool = False


class State:
    def __init__(self, device: Device, loaded: Loaded, start: ViewerOptions) -> None:
        check_look(start.look, loaded.source)
        loaded = loaded.prepared(device.capabilities)
        self.device, self.loaded = device, loaded
        self.surface = self._surface(loaded, loaded.options)
        self.mode, self.look, self.playing = start.mode, start.look, not start.paused
        self.mode = INDEXED_MODE if self.settings.smooth else self.mode
        self.camera = start.camera or Camera.facing(self.source.space)
        self.message: Message | None = None
        self.loading: Task | None = None
        self.saving: list[Task] = []
        self._watcher = Watcher(loaded.files)

    @property
    def source(self) -> Source:
        return self.surface.source

    @property
    def settings(self) -> Settings:
        return self.surface.settings

    @property
    def has_resolution(self) -> bool:
        return self.source.has_resolution

    @property
    def shows_spheres(self) -> bool:
        return self.look.spheres and isinstance(self.source, ParticleSource)

    @property
    def caveat(self) -> str | None:
        """How the picture differs from what would be exported."""
        if isinstance(self.source, Subsampled):
            return f"Preview: {self.source.notice}."
        return "Spheres: exports are of their surface." if self.shows_spheres else None

    @property
    def tasks(self) -> list[Task]:
        return [*filter(None, [self.loading]), *self.saving]

    def advance(self, seconds: float) -> None:
        """Let time pass, and take in whatever has finished or been saved."""
        if self.playing and self.source.animated:
            self.adjust(time=round(self.settings.time + seconds, 4))
        if self._watcher.saved() and self.loading is None:
            self._reload()
        for task in self.tasks:
            if task.outcome.done():
                self.loading = None if task is self.loading else self.loading
                self.saving = [other for other in self.saving if other is not task]
                with self.reporting():
                    task.then(task.outcome.result())

    def adjust(self, **changes: Any) -> None:
        """Change what needs no new surface: level, inside, time, params or smooth."""
        with self.reporting():
            numbers = {name: changes[name] for name in ("level", "time") if name in changes}
            for name, value in {**numbers, **changes.get("params", {})}.items():
                finite(name, value)
            if "level" not in changes or self.loaded.options.label is None:
                self.surface.settings = dataclasses.replace(self.settings, **changes)

    def open(self, given: SourceLike, keep_camera: bool = False) -> None:
        """Load another source. What is on screen stays until that has worked."""

        def show(loaded: Loaded) -> None:
            self._install(loaded, loaded.options)
            self.camera = self.camera if keep_camera else Camera.facing(self.source.space)

        name = os.path.basename(str(given).rstrip("/")) if os.path.exists(str(given)) else given
        self._load(f"Opening {name}", lambda: Loaded.of(given, Options()), show)

    def rebuild(self, **changes: Any) -> None:
        """Change the options that take a new surface, such as resolution and closed."""
        before = self.loaded

        def show(loaded: Loaded) -> None:
            kept = dataclasses.asdict(self.settings)
            if before.options.label is not None or loaded.options.label is not None:
                del kept["level"]
            self._install(loaded, dataclasses.replace(loaded.options, **kept))

        self._load("Rebuilding", lambda: before.changed(**changes), show)

    def toggle_playing(self) -> None:
        self.playing = not self.playing

    def restyle(self, **changes: Any) -> None:
        self.look = dataclasses.replace(self.look, **changes)

    def reset_camera(self) -> None:
        self.camera = Camera.facing(self.source.space)

    def next_mode(self) -> None:
        self.set_mode(after(self.mode, MODE_NAMES))

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        if self.settings.smooth and mode != INDEXED_MODE:
            self.adjust(smooth=0)
            self.message = self.message or Message(
                f"Smoothing is off: it needs the {INDEXED_MODE} mode."
            )

    def set_smoothing(self, iterations: int) -> None:
        with self.reporting():
            self.adjust(smooth=whole("smooth", iterations, MAX_ITERATIONS))
            self.mode = INDEXED_MODE if iterations else self.mode

    def step_scene(self, step: int) -> None:
        self.open(after(self.source.name, list(built_in_scenes()), step))

    def step_resolution(self, step: int) -> None:
        now = max(self.source.grid.shape)
        beyond = [count for count in _RESOLUTIONS[::step] if (count - now) * step > 0]
        if beyond and self.has_resolution:
            self.rebuild(resolution=beyond[0])

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn a failure into a message, and keep what was there."""
        try:
            yield
        except Error as error:
            self.message = Message(str(error), is_error=True)
        except Exception as error:  # running out of memory, say: no reason to lose the window
            self.message = Message(f"{type(error).__name__}: {error}", is_error=True)

    def close(self) -> None:
        self._watcher.close()
        if self.loading is not None:
            self.loading.abandon()
        for task in self.saving:
            task.outcome.exception()  # waits
        self.surface.release()

    def _load(self, title: str, find: Callable[[], Loaded], then: Callable[[Loaded], None]) -> None:
        if self.loading is not None:
            self.loading.abandon()
        self.loading = Task(title, lambda: find().prepared(self.device.capabilities), then)

    def _reload(self) -> None:
        typed, options = str(self.loaded.typed), self.loaded.options

        def show(loaded: Loaded) -> None:
            # A slider that was moved stays where it is. One that was not follows the file.
            moved = {
                name: value
                for name, value in self.settings.params.items()
                if name in loaded.source.parameters
                and value != self.source.parameters[name].default
            }
            kept = dataclasses.asdict(dataclasses.replace(self.settings, params=moved))
            self._install(loaded, dataclasses.replace(options, **kept))

        self._load("Reloading", lambda: Loaded.of(typed, options), show)

    def _install(self, loaded: Loaded, options: Options) -> None:
        surface = self._surface(loaded, options)
        self.surface.release()
        if loaded.files != self.loaded.files:
            self._watcher.close()
            self._watcher = Watcher(loaded.files)
        self.loaded, self.surface, self.message = loaded, surface, None

    def _surface(self, loaded: Loaded, options: Options) -> Surface:
        unset = (name for name, known in loaded.source.parameters.items() if known.default is None)
        params = {**dict.fromkeys(unset, 1.0), **options.params}
        return Surface(self.device, loaded.source, dataclasses.replace(options, params=params))


def after(name: str, names: Sequence[str], step: int = 1) -> str:
    return names[(names.index(name) + step) % len(names)] if name in names else names[0]
