"""Giving the viewer a new source: opening, rebuilding, reloading, and playing timepoints."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mcubes_gpu.advice import warn_of_request
from mcubes_gpu.core import built_in_scenes
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LabelOptions, Options
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.rendering.subject import Subject, prepared
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import SourceLike
from mcubes_gpu.viewer.playback import Playback
from mcubes_gpu.viewer.tasks import Task
from mcubes_gpu.viewer.watcher import Watcher

if TYPE_CHECKING:
    from mcubes_gpu.viewer.state import ViewerState


class Opener:
    """Loads in the background. What is on screen stays until the new source has worked."""

    def __init__(self, state: "ViewerState") -> None:
        self._state, self.playback, self._watcher = state, Playback(), Watcher(set())
        self.task: Task | None = None
        self._labels = LabelOptions()  # their names and table are kept while they are switched off
        self._outgrown: Options | None = None  # the last that needed a larger grid, tried only once
        self.set_aside: tuple[Subject, Camera, Style] | None = None  # for a built-in scene

    def open(self, given: SourceLike, keep_camera: bool = False) -> None:
        state = self._state

        def read() -> Request:
            warn_of_request(request := Request.read(given, Options().for_showing(given)))
            return request

        def show(request: Request) -> None:
            before = (state.subject, state.camera, state.style)
            was_own = state.argument not in built_in_scenes()
            self.install(request)
            state.forget_last_source()
            self._labels = LabelOptions()
            if state.argument not in built_in_scenes():
                self.set_aside = None
            elif was_own:
                self.set_aside = before
            if not keep_camera:
                state.reset_camera()

        name = os.path.basename(str(given).rstrip("/")) if os.path.exists(str(given)) else given
        self._load(f"Opening {name}", read, show)

    def rebuild(self, **changes: Any) -> None:
        """Change fields of `SourceOptions`."""
        now = self._state.live.request

        def make() -> Request:
            source = replace(now.options.source, **changes)
            return Request.of(now.parsed, replace(now.options, source=source))

        self._load("Rebuilding", make, self._swap, now.source.calls_back)

    def set_labels(self, is_on: bool) -> None:
        """Mesh each label of a label map, or else one surface around them all."""
        now = self._state.live.request
        kept = self._labels = now.options.labels or self._labels

        def make() -> Request:
            source = replace(now.options.source, label=None, closed=True)
            labels = kept if is_on else None
            options = replace(now.options, source=source, levels=LevelOptions(), labels=labels)
            return Request.of(now.parsed, options)

        self._state.restyle(hidden=frozenset())
        self._load("Rebuilding", make, self.install)

    def set_remeshing(self, is_on: bool) -> None:
        """Show a level of a mesh's distances, or else the mesh as it is."""
        now = self._state.live.request
        source = SourceOptions(unit=now.options.source.unit)
        options = Options(source, filters=now.options.filters, keeps_mesh=not is_on)
        self._load("Rebuilding", lambda: Request.of(now.parsed, options), self.install)

    def bring_back(self) -> None:
        assert self.set_aside is not None
        self._abandon()
        subject, camera, style = self.set_aside
        self.install(subject)
        self._state.camera, self.set_aside = camera, None
        self._state.restyle(slicing=style.slicing, atoms=style.atoms, hidden=style.hidden)
        if self._watcher.files:  # they may have been saved meanwhile
            self._reload()

    def advance(self, seconds: float) -> None:
        """Reload a scene that was saved, give a level more room, or go to another timepoint."""
        state = self._state
        if self._watcher.saved() and self.task is None:
            self._reload()
        may_grow = state.has_source and self.task is None and state.options is not self._outgrown
        if may_grow and max(state.options.levels.numbers) > state.source.highest_level:
            self._outgrown = state.options
            self.rebuild()
        if self.task is not None or self.playback.count == 1:
            return
        try:
            is_due = state.playing and state.finisher.task is None
            if request := self.playback.advance(state.live, seconds, is_due):
                message, results = state.message, state.scene.results
                self._swap(request)
                state.scene.show(results)  # until the finisher has this timepoint's
                state.message = message
        except Exception:  # pause, or it would be tried again and again
            state.playing, self.playback.wanted = False, state.live.request.timepoint
            raise

    def ready(self, request: Request) -> Request:
        """Do the slow work. A formula's parameters have no defaults, so here they start at 1."""
        live, parameters = request.options.live, request.source.parameters
        request = request.changed(live=replace(live, params=parameters.with_ones(live.params)))
        return prepared(request, self._state.device.capabilities)

    def install(self, subject: Subject) -> None:
        """Show a subject that is ready, and watch and play its files."""
        before = (self._state.argument, self.playback.count)
        self._state.show(subject)
        files, count, timepoint = set(), 1, 0
        if isinstance(subject, Request):
            count, timepoint = subject.parsed.timepoints, subject.timepoint
            if isinstance(subject.parsed.content, GlslField):
                files = {file.resolve() for file in subject.parsed.content.files}
        if files != self._watcher.files:
            self._watcher.close()
            self._watcher = Watcher(files)
        if (self._state.argument, count) != before:
            self.playback.close()
            self.playback = Playback(count, timepoint)

    def close(self) -> None:
        self._abandon()
        self._watcher.close()
        self.playback.close()

    def _load(
        self,
        title: str,
        read: Callable[[], Request],
        then: Callable[[Request], None],
        here: bool = False,
    ) -> None:
        self._abandon()
        self.task = Task(title, lambda: self.ready(read()), then, here)

    def _abandon(self) -> None:
        if self.task is not None:
            self.task.abandon()

    def _reload(self) -> None:
        state, argument = self._state, str(self._state.argument)
        options = replace(state.options, live=replace(state.options.live, params={}))

        def show(request: Request) -> None:
            # A slider that was moved stays where it is. One that was not follows the file.
            old, new = state.source.parameters, request.source.parameters
            moved = {
                name: value
                for name, value in state.settings.params.items()
                if name in new and new[name].kind == old[name].kind and value != old[name].default
            }
            self._swap(request, new.completed(moved))

        self._load("Reloading", lambda: Request.read(argument, options), show)

    def _swap(self, request: Request, params: Mapping[str, Any] | None = None) -> None:
        """Show a request's source under the present options, which may be newer than its own."""
        now = self._state.options
        live = now.live if params is None else replace(now.live, params=params)
        self.install(request.changed(levels=now.levels, live=live, filters=now.filters))
