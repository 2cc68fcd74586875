"""What the viewer is showing, and the ways of changing it."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mcubes_gpu.core import Error, built_in_scenes
from mcubes_gpu.flags.table import FILTERS
from mcubes_gpu.gl import Device
from mcubes_gpu.live.level_surfaces import LevelSurfaces
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.meshing.advice import warn_of_box
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import Options, pick_filters
from mcubes_gpu.rendering.advice import check_style
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.renderer import Picture
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY, Settings
from mcubes_gpu.sources.resolve import SourceLike
from mcubes_gpu.sources.subsampling import notice
from mcubes_gpu.viewer.finishing import Finisher
from mcubes_gpu.viewer.loading import Loaded, Task
from mcubes_gpu.viewer.playback import Playback
from mcubes_gpu.viewer.watcher import Watcher


@dataclass(frozen=True)
class ViewerOptions:
    style: Style = field(default_factory=Style)
    overlays: Overlays = field(default_factory=lambda: Overlays(box=True))
    camera: Camera | None = None
    size: tuple[int, int] = (1280, 720)
    paused: bool = False
    up: str | None = None
    orthographic: bool = False


class Message(NamedTuple):
    text: str
    is_error: bool = False


class ViewerState:
    def __init__(self, device: Device, loaded: Loaded, start: ViewerOptions) -> None:
        check_style(start.style, loaded.source, loaded.options)
        warn_of_box(loaded.source, loaded.options)
        loaded = loaded.prepared(device.capabilities)
        self.device, self.loaded = device, loaded
        self.style, self.overlays, self.playing = start.style, start.overlays, not start.paused
        self.surfaces, self.selected = self._open_surfaces(loaded.source, loaded.options), 0
        self.finisher, self.playback = Finisher(), Playback(loaded, device.capabilities)
        self._choose_mode()
        up = start.up or self.source.up
        self.camera = Camera.first(start.camera, up, start.orthographic, self.source.space)
        if self.source.meshes:
            self.fit_camera()
        self.message = self._advice()
        self.loading: Task | None = None
        self.saving: list[Task] = []
        self._watcher = Watcher(loaded.source.files)
        self.set_aside: tuple[Loaded, Options, Camera] | None = None  # for a built-in scene

    @property
    def surface(self) -> Surface:
        """That of the level which the keys and the panel act on."""
        return self.surfaces.members[self.selected]

    @property
    def source(self) -> Source:
        return self.surfaces.source

    @property
    def settings(self) -> Settings:
        return self.surface.settings

    @property
    def options(self) -> Options:
        """As they are now."""
        levels = self.surfaces.level_options
        is_plain = not (levels.surfaces[1:] or levels.surfaces[0].is_painted)
        levels, filters = LevelOptions() if is_plain else levels, self.surface.filters
        return replace(self.loaded.options, live=self.settings, filters=filters, levels=levels)

    @property
    def picture(self) -> Picture:
        return Picture.of(self.surfaces, self.style, self.camera, self.overlays)

    @property
    def shows_spheres(self) -> bool:
        return self.style.spheres and self.source.particles is not None

    @property
    def caveat(self) -> str | None:
        """How the picture differs from what would be exported."""
        if self.options.whole_mesh_step and not (self.finisher.result or self.shows_spheres):
            return "Preview: the mesh is not finished." if not self._moving else None
        if not self.options.labels.all_labels and (subsampled := notice(self.source)):
            return f"Preview: {subsampled}."
        return "Spheres: exports are of their surface." if self.shows_spheres else None

    @property
    def tasks(self) -> list[Task]:
        """Those that the user is shown, which the reading of a timepoint is not."""
        return [*filter(None, [self.loading, self.finisher.task]), *self.saving]

    @property
    def has_time(self) -> bool:
        return self.source.animated or self.playback.count > 1

    @property
    def _moving(self) -> bool:
        return self.playing and self.has_time

    @property
    def _has_levels(self) -> bool:
        options = self.loaded.options
        has_labels = options.source.label is not None or options.labels.all_labels
        return not has_labels and self.source.meshes is None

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
                if task is self.finisher.task:  # its warnings come again with every result
                    self.finisher.task = None
                    self.message = None if task.warnings else self.message
                with self.reporting():
                    if not task.is_abandoned:
                        task.then(task.outcome.result())
                        self._announce(task.warnings)
        with self.reporting():
            if self.loading is None:
                self._play(seconds)
            if not self.shows_spheres and self.source.meshes is None:
                self.finisher.advance(self.surfaces, self.loaded.found, self.options, self._moving)

    def adjust(self, **changes: Any) -> None:
        """Change live options: the chosen level, or others for all the levels."""
        with self.reporting():
            if "level" not in changes or self._has_levels:
                live = replace(self.settings, **changes)
                moved = self.surfaces.level_options.moved(self.selected, live.level)
                self.arrange(live=live, levels=moved)
        self._choose_mode()

    def arrange(self, **changes: Any) -> None:
        """Replace the groups of options that take no new source: live, levels and filters."""
        self.surfaces.arrange(replace(self.options, **changes))
        self.selected = min(self.selected, len(self.surfaces.members) - 1)

    def open(self, given: SourceLike, keep_camera: bool = False) -> None:
        """Load another source. What is on screen stays until that has worked."""

        def show(loaded: Loaded) -> None:
            before = (self.loaded, self.options, self.camera)
            self._install(loaded, loaded.options)
            if loaded.typed not in built_in_scenes():
                self.set_aside = None
            elif before[0].typed not in built_in_scenes():
                self.set_aside = before
            if not keep_camera:
                self.reset_camera()

        name = os.path.basename(str(given).rstrip("/")) if os.path.exists(str(given)) else given
        self._load(f"Opening {name}", lambda: Loaded.of(given, Options()), show)

    def rebuild(self, **changes: Any) -> None:
        """Change source options, such as resolution and closed."""
        before = self.loaded

        def show(loaded: Loaded) -> None:
            self._install(loaded, self.options)

        self._load("Rebuilding", lambda: before.changed(**changes), show, before.source.calls_back)

    def toggle_playing(self) -> None:
        self.playing = not self.playing

    def restyle(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)

    def overlay(self, **changes: Any) -> None:
        self.overlays = replace(self.overlays, **changes)

    def reset_camera(self) -> None:
        self.camera = replace(
            self.camera.at_start(self.source.space), fits=bool(self.source.meshes)
        )

    def fit_camera(self) -> None:
        """The display does it, which knows the picture's shape."""
        self.camera = replace(self.camera, fits=True)

    def set_mode(self, mode: str) -> None:
        if mode != INDEXED_MODE and (self.options.labels.all_labels or self.source.meshes):
            parts = "Meshes" if self.source.meshes else "Labels"
            self.message = self.message or Message(f"{parts} need the {INDEXED_MODE} mode.")
            return
        self.restyle(mode=mode)
        if (what := self.options.indexed_only) and mode != INDEXED_MODE:
            self.arrange(filters=())
            self.adjust(topology=DEFAULT_TOPOLOGY, sharp=False)
            off = f"{what} is off: it needs the {INDEXED_MODE} mode."
            self.message = self.message or Message(off)

    def refilter(self, **changes: Any) -> None:
        """Change the filters, by the names of their flags."""
        with self.reporting():
            if "shared_walls" in changes:  # which is remembered while nothing is smoothed
                opened = self.loaded.options
                labels = replace(opened.labels, shared_walls=changes["shared_walls"])
                self.loaded = replace(self.loaded, options=replace(opened, labels=labels))
            self.arrange(filters=pick_filters(FILTERS, {**self.options.arguments(), **changes}))
            self.message = None
        self._choose_mode()

    def bring_back(self) -> None:
        """Show the source that was set aside, as it was."""
        assert self.set_aside is not None
        loaded, options, camera = self.set_aside

        def show(again: Loaded) -> None:
            self._install(again, options)
            self.camera, self.set_aside = camera, None
            if again.source.files:  # which may have been saved meanwhile
                self._reload()

        self._load(f"Opening {loaded.source.name}", lambda: loaded, show)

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
        for task in filter(None, [self.loading, self.finisher.task]):
            task.abandon()
        for task in self.saving:
            task.outcome.exception()  # waits
        self.playback.close()
        self.surfaces.release()

    def _play(self, seconds: float) -> None:
        is_due = self.playing and self.finisher.task is None
        try:
            if loaded := self.playback.advance(self.loaded, seconds, is_due):
                message, finished = self.message, self.surfaces.finished
                self._install(loaded, self.options)
                self.surfaces.show(finished)  # until the finisher has this timepoint's
                self.message = message
        except Exception:  # or it would be tried again and again
            self.playing, self.playback.wanted = False, self.loaded.timepoint
            raise

    def _choose_mode(self) -> None:
        if self.style.mode != INDEXED_MODE and (self.source.meshes or self.options.indexed_only):
            self.restyle(mode=INDEXED_MODE)

    def _load(
        self,
        title: str,
        find: Callable[[], Loaded],
        then: Callable[[Loaded], None],
        here: bool = False,
    ) -> None:
        if self.loading is not None:
            self.loading.abandon()
        self.loading = Task(title, lambda: find().prepared(self.device.capabilities), then, here)

    def _announce(self, warnings: list[str]) -> None:
        """They stay until they are clicked, as an error does."""
        if warnings:
            earlier = [self.message.text] if self.message else []
            self.message = Message("\n".join([*earlier, *dict.fromkeys(warnings)]), is_error=True)

    def _reload(self) -> None:
        typed, options = str(self.loaded.typed), self.loaded.options

        def show(loaded: Loaded) -> None:
            # A slider that was moved stays where it is. One that was not follows the file.
            moved = {
                name: value
                for name, value in self.settings.params.items()
                if (now := loaded.source.parameters.get(name))
                and now.kind == self.source.parameters[name].kind
                and value != self.source.parameters[name].default
            }
            self._install(loaded, replace(self.options, live=replace(self.settings, params=moved)))

        self._load("Reloading", lambda: Loaded.of(typed, options), show)

    def _install(self, loaded: Loaded, options: Options) -> None:
        surfaces = self._open_surfaces(loaded.source, options)
        self.surfaces.release()
        if loaded.source.files != self.source.files:
            self._watcher.close()
            self._watcher = Watcher(loaded.source.files)
        if (loaded.typed, loaded.found.timepoints) != (self.loaded.typed, self.playback.count):
            self.playback.close()
            self.playback = Playback(loaded, self.device.capabilities)
        if self.camera.up == self.source.up:  # else the user has chosen it
            self.camera = replace(self.camera, up=loaded.source.up)
        self.loaded, self.surfaces = loaded, surfaces
        self.selected = min(self.selected, len(surfaces.members) - 1)
        self.message = self._advice()
        self._choose_mode()

    def _advice(self) -> Message | None:
        """For a source that has just been opened, and whose bounds or level have missed it."""
        if not self.source.is_unframed or self.device.call(self.surface.triangle_count):
            return None
        return Message(self.surface.why_empty(self.options), is_error=True)

    def _open_surfaces(self, source: Source, options: Options) -> LevelSurfaces:
        unset = (name for name, known in source.parameters.items() if known.default is None)
        live = replace(options.live, params={**dict.fromkeys(unset, 1.0), **options.live.params})
        evaluate = source.particles is None or not self.style.spheres
        surfaces = LevelSurfaces(self.device, source, replace(options, live=live), evaluate)
        surfaces.show(source.meshes or [])  # else the finisher's are to come
        return surfaces
