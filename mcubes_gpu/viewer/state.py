"""What the viewer is showing, and the ways of changing it."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from mcubes_gpu.advice import warn_of_request
from mcubes_gpu.core import Error, built_in_scenes
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.gl import Device
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.meshing.emptiness import why_empty
from mcubes_gpu.meshing.options import LiveOptions, Options
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.mesh_set import MeshSet
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.scene import LiveScene, Scene
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.subject import Subject, prepared
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.parsing import SourceLike
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.subsampling import subsampling_notice
from mcubes_gpu.viewer.finishing import Finisher
from mcubes_gpu.viewer.playback import Playback
from mcubes_gpu.viewer.tasks import Task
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
    """A scene, and how it is seen. `live` and all that comes from it need `has_source`."""

    def __init__(self, device: Device, subject: Subject, start: ViewerOptions) -> None:
        self.device, self.selected = device, 0  # the level that the keys and the panel act on
        self.style, self.overlays, self.playing = start.style, start.overlays, not start.paused
        self.message: Message | None = None
        self.loading: Task | None = None
        self.saving: list[Task] = []
        self.set_aside: tuple[Subject, Camera] | None = None  # while a built-in scene is shown
        self.finisher, self.playback, self._watcher = Finisher(), Playback(), Watcher(())
        self.camera = Camera()
        self.scene = Scene(device, subject.source if isinstance(subject, Request) else subject)
        if isinstance(subject, Request):
            self._install(self._ready(subject))
        self._follow_scene()
        world = self.scene.world
        self.camera = Camera.first(
            start.camera, start.up or world.up, start.orthographic, world.space
        )
        if not self.has_source:
            self.fit_camera()

    @property
    def has_source(self) -> bool:
        return isinstance(self.scene, LiveScene)

    @property
    def live(self) -> LiveScene:
        assert isinstance(self.scene, LiveScene)
        return self.scene

    @property
    def subject(self) -> Subject:
        return self.live.request if self.has_source else cast(MeshSet, self.scene.world)

    @property
    def argument(self) -> str | None:
        """The word that opens the source from a command line, if any does."""
        return self.live.request.parsed.argument if self.has_source else None

    @property
    def options(self) -> Options:
        return self.live.request.options if self.has_source else Options()

    @property
    def source(self) -> Source:
        return self.live.request.source

    @property
    def surface(self) -> Surface:
        return self.live.surfaces[self.selected]

    @property
    def settings(self) -> Settings:
        return self.surface.settings

    @property
    def picture(self) -> Picture:
        return self.scene.picture(self.style, self.camera, self.overlays)

    @property
    def has_surfaces(self) -> bool:
        """Whether there are live surfaces to classify and measure: not for meshes or spheres."""
        return self.has_source and not self.shows_spheres

    @property
    def shows_spheres(self) -> bool:
        return self.style.spheres and isinstance(self.scene.world, ParticleSource)

    @property
    def caveat(self) -> str | None:
        """How the picture differs from what would be exported."""
        if not self.has_surfaces:
            return "Spheres: exports are of their surface." if self.shows_spheres else None
        if self.options.needs_whole_mesh and not self.finisher.result:
            return None if self.is_moving else "Preview: the mesh is not finished."
        subsampled = not self.options.labels and subsampling_notice(self.source)
        return f"Preview: {subsampled}." if subsampled else None

    @property
    def tasks(self) -> list[Task]:
        """The tasks that the user is shown, which leave out the reading of a timepoint."""
        return [*filter(None, [self.loading, self.finisher.task]), *self.saving]

    @property
    def has_time(self) -> bool:
        return self.has_source and (self.source.animated or self.playback.count > 1)

    @property
    def is_moving(self) -> bool:
        return self.playing and self.has_time

    def advance(self, seconds: float) -> None:
        """Let time pass, and take in whatever has finished or been saved."""
        if self.is_moving and self.source.animated:
            self.adjust(time=round(self.settings.time + seconds, 4))
        if self._watcher.saved() and self.loading is None:
            self._reload()
        for task in self.tasks:
            if task.outcome.done():
                self._take_in(task)
        with self.reporting():
            if self.loading is None and self.playback.count > 1:
                self._play(seconds)
            if self.has_surfaces:
                self.finisher.advance(self.live, self.is_moving)

    def adjust(self, **changes: Any) -> None:
        """Change fields of `LiveOptions`."""
        with self.reporting():
            self.arrange(live=replace(self.options.live, **changes))

    def refilter(self, **changes: Any) -> None:
        """Change fields of `FilterOptions`."""
        with self.reporting():
            self.arrange(filters=replace(self.options.filters, **changes))
            self.message = None

    def arrange(self, **groups: Any) -> None:
        """Replace the groups of options that need no new source: live, levels and filters."""
        self.live.arrange(self.live.request.changed(**groups))
        self._follow_scene()

    def rebuild(self, **changes: Any) -> None:
        """Change fields of `SourceOptions`, which takes a new source."""
        parsed, options = self.live.request.parsed, self.options

        def make() -> Request:
            return Request.of(parsed, replace(options, source=replace(options.source, **changes)))

        self._load("Rebuilding", make, self._swap_source, self.source.calls_back)

    def open(self, given: SourceLike, keep_camera: bool = False) -> None:
        """Load another source. What is on screen stays until that has worked."""

        def read() -> Request:
            warn_of_request(request := Request.read(given, Options()))
            return request

        def show(request: Request) -> None:
            before, was_own = (self.subject, self.camera), self.argument not in built_in_scenes()
            self._install(request)
            if self.argument not in built_in_scenes():
                self.set_aside = None
            elif was_own:
                self.set_aside = before
            if not keep_camera:
                self.reset_camera()

        name = os.path.basename(str(given).rstrip("/")) if os.path.exists(str(given)) else given
        self._load(f"Opening {name}", read, show)

    def bring_back(self) -> None:
        """Show the source that was set aside, as it was."""
        assert self.set_aside is not None
        subject, camera = self.set_aside
        if self.loading is not None:
            self.loading.abandon()
        with self.reporting():
            self._install(subject)
            self.camera, self.set_aside = camera, None
            if self._watcher.files:  # they may have been saved meanwhile
                self._reload()

    def toggle_playing(self) -> None:
        self.playing = not self.playing

    def restyle(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)

    def overlay(self, **changes: Any) -> None:
        self.overlays = replace(self.overlays, **changes)

    def reset_camera(self) -> None:
        self.camera = replace(
            self.camera.at_start(self.scene.world.space), fits=not self.has_source
        )

    def fit_camera(self) -> None:
        """Ask the display to fit the camera, since only that knows the picture's shape."""
        self.camera = replace(self.camera, fits=True)

    def set_mode(self, mode: str) -> None:
        """Switch to a mode, and turn off the options that it cannot draw."""
        options = self.options
        if mode != INDEXED_MODE and (options.labels or not self.has_source):
            parts = "Labels" if self.has_source else "Meshes"
            self.message = self.message or Message(f"{parts} need the {INDEXED_MODE} mode.")
            return
        if mode != INDEXED_MODE and (what := options.needs_indexed_mode):
            plain = LiveOptions(options.live.time, options.live.params)
            self.arrange(live=plain, filters=FilterOptions())
            self.live.show(None)
            self.message = self.message or Message(
                f"{what} is off: it needs the {INDEXED_MODE} mode."
            )
        self.restyle(mode=mode)

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn a failure into a message, and keep what was there."""
        try:
            yield
        except Error as error:
            self.message = Message(str(error), is_error=True)
        except Exception as error:  # running out of memory, say, is no reason to lose the window
            self.message = Message(f"{type(error).__name__}: {error}", is_error=True)

    def close(self) -> None:
        self._watcher.close()
        for task in filter(None, [self.loading, self.finisher.task]):
            task.abandon()
        for task in self.saving:
            task.outcome.exception()  # waits
        self.playback.close()
        self.scene.release()

    def _take_in(self, task: Task) -> None:
        self.loading = None if task is self.loading else self.loading
        self.saving = [other for other in self.saving if other is not task]
        if task is self.finisher.task:  # its warnings come again with every result
            self.finisher.task = None
            self.message = None if task.warnings else self.message
        if task.is_abandoned:
            return
        with self.reporting():
            task.then(task.outcome.result())
            if task.warnings:  # they stay until they are clicked, as an error does
                earlier = [self.message.text] if self.message else []
                self.message = Message("\n".join([*earlier, *dict.fromkeys(task.warnings)]), True)

    def _play(self, seconds: float) -> None:
        is_due = self.playing and self.finisher.task is None
        try:
            if request := self.playback.advance(self.live, seconds, is_due):
                message, results = self.message, self.scene.results
                self._swap_source(request)
                self.scene.show(results)  # until the finisher has this timepoint's
                self.message = message
        except Exception:  # pause, or it would be tried again and again
            self.playing, self.playback.wanted = False, self.live.request.timepoint
            raise

    def _load(
        self,
        title: str,
        read: Callable[[], Request],
        then: Callable[[Request], None],
        here: bool = False,
    ) -> None:
        if self.loading is not None:
            self.loading.abandon()
        self.loading = Task(title, lambda: self._ready(read()), then, here)

    def _ready(self, request: Request) -> Request:
        """Do the slow work. A formula's parameters have no defaults, so here they start at 1."""
        live, parameters = request.options.live, request.source.parameters
        unset = {name: 1.0 for name, known in parameters.items() if known.default is None}
        request = request.changed(live=replace(live, params={**unset, **live.params}))
        return prepared(request, self.device.capabilities)

    def _reload(self) -> None:
        argument = str(self.argument)
        options = replace(self.options, live=replace(self.options.live, params={}))

        def show(request: Request) -> None:
            # A slider that was moved stays where it is. One that was not follows the file.
            old, new = self.source.parameters, request.source.parameters
            moved = {
                name: value
                for name, value in self.settings.params.items()
                if name in new and new[name].kind == old[name].kind and value != old[name].default
            }
            self._swap_source(request, new.completed(moved))

        self._load("Reloading", lambda: Request.read(argument, options), show)

    def _swap_source(self, request: Request, params: Mapping[str, Any] | None = None) -> None:
        """Show a request's source under the present options, which may be newer than its own."""
        now = self.options
        live = now.live if params is None else replace(now.live, params=params)
        self._install(request.changed(levels=now.levels, live=live, filters=now.filters))

    def _install(self, subject: Subject) -> None:
        parsed = subject.parsed if isinstance(subject, Request) else None
        scene = (
            Scene(self.device, subject)
            if isinstance(subject, MeshSet)
            else self._live_scene(subject)
        )
        files = parsed.content.files if parsed and isinstance(parsed.content, GlslField) else ()
        if {file.resolve() for file in files} != self._watcher.files:
            self._watcher.close()
            self._watcher = Watcher(files)
        file = (parsed.argument, parsed.timepoints) if parsed else (None, 1)
        if file != (self.argument, self.playback.count):
            self.playback.close()
            self.playback = Playback(
                file[1], subject.timepoint if isinstance(subject, Request) else 0
            )
        if self.camera.up == self.scene.world.up:  # else the user has chosen it
            self.camera = replace(self.camera, up=scene.world.up)
        self.finisher.abandon()
        self.scene.release()
        self.scene, self.message = scene, None
        self._follow_scene()
        if parsed and parsed.is_shadertoy and not self.device.call(self.surface.triangle_count):
            reason = why_empty(self.live.request, self.settings, lambda: self.device)
            self.message = Message(reason, is_error=True)

    def _live_scene(self, request: Request) -> LiveScene:
        """Make and evaluate a scene, so that a source that fails never replaces the last."""
        with contextlib.ExitStack() as stack:
            scene = stack.enter_context(LiveScene(self.device, request))
            if not (self.style.spheres and isinstance(request.source, ParticleSource)):
                scene.evaluate()
            stack.pop_all()
        return scene

    def _follow_scene(self) -> None:
        if self.has_source:
            self.selected = min(self.selected, len(self.live.parts) - 1)
        if self.options.needs_indexed_mode or not self.has_source:
            self.restyle(mode=INDEXED_MODE)
