"""What the viewer is showing, and the ways of changing it."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from mcubes_gpu.advice import check_atoms
from mcubes_gpu.core import Error, warned_to
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.formats.structures import AtomFile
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
from mcubes_gpu.rendering.style import Overlays, Plane, Slicing, Style
from mcubes_gpu.rendering.subject import Subject
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.subsampling import subsampling_notice
from mcubes_gpu.viewer.finishing import Finisher
from mcubes_gpu.viewer.opening import Opener
from mcubes_gpu.viewer.tasks import Task


class ViewerOptions(NamedTuple):
    style: Style = Style()
    overlays: Overlays = Overlays(box=True)
    camera: Camera | None = None
    size: tuple[int, int] = (1280, 720)
    paused: bool = False
    up: str | None = None
    orthographic: bool = False


class Message(NamedTuple):
    text: str
    is_error: bool = False


class ViewerState:
    """A scene and its view. `live`, `source` and `settings` exist only if `has_source`."""

    def __init__(self, device: Device, subject: Subject, start: ViewerOptions) -> None:
        self.device, self.selected = device, 0  # the level that the keys and the panel act on
        self.style, self.overlays, self.playing = start.style, start.overlays, not start.paused
        self.message: Message | None = None
        self.last_planes: dict[int, Plane] = {}  # where each axis's slice was, if it is hidden
        self.saving: list[Task] = []
        self.finisher, self.opener = Finisher(), Opener(self)
        self.scene = Scene(device, subject)
        world = self.scene.world
        self.camera = Camera.first(
            start.camera, start.up or world.up, start.orthographic, world.space
        )
        if isinstance(subject, Request):
            self.opener.install(self.opener.ready(subject))
        if not self.has_level and (start.camera is None or not self.has_source):
            self.fit_camera()
        self._follow_scene()

    @property
    def has_source(self) -> bool:
        return isinstance(self.scene, LiveScene)

    @property
    def live(self) -> LiveScene:
        assert isinstance(self.scene, LiveScene)
        return self.scene

    @property
    def subject(self) -> Subject:
        return self.scene.subject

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
        return self.live.parts[self.selected].settings

    @property
    def picture(self) -> Picture:
        return self.scene.picture(self.style, self.camera, self.overlays)

    @property
    def has_level(self) -> bool:
        """Whether there is a level to move: not for meshes that are shown as they are."""
        return self.has_source and not self.options.keeps_mesh

    @property
    def shows_source(self) -> bool:
        """Whether a source's surfaces or its own mesh are drawn, to be filtered and sliced."""
        return self.has_source and not self.shows_spheres

    @property
    def has_surfaces(self) -> bool:
        """Whether there are live surfaces to classify and measure: not for meshes or spheres."""
        return self.has_level and not self.shows_spheres

    @property
    def shows_spheres(self) -> bool:
        return self.scene.shows_spheres(self.style)

    @property
    def caveat(self) -> str | None:
        """How the picture differs from what would be exported."""
        if not self.shows_source:
            return "Spheres: exports are of their surface." if self.shows_spheres else None
        if self.live.request.needs_whole_mesh and not self.finisher.result:
            return None if self.is_moving else "Preview: the mesh is not finished."
        subsampled = not self.options.labels and subsampling_notice(self.source)
        return f"Preview: {subsampled}." if subsampled else None

    @property
    def tasks(self) -> list[Task]:
        """The tasks that the user is shown, which leave out the reading of a timepoint."""
        return [*filter(None, [self.opener.task, self.finisher.task]), *self.saving]

    @property
    def has_timepoints(self) -> bool:
        return self.opener.playback.count > 1

    @property
    def has_time(self) -> bool:
        return self.has_source and (self.source.animated or self.has_timepoints)

    @property
    def is_moving(self) -> bool:
        return self.playing and self.has_time

    def advance(self, seconds: float) -> None:
        """Let time pass, and take in whatever has finished or been saved."""
        if self.is_moving and self.source.animated:
            self.adjust(time=round(self.settings.time + seconds, 4))
        for task in self.tasks:
            if task.outcome.done():
                self._take_in(task)
        with self.reporting():
            self.opener.advance(seconds)
            if self.shows_source:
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

    def show(self, subject: Subject) -> None:
        """Replace the scene. A source is evaluated first, so that a failure keeps the old one."""
        with contextlib.ExitStack() as stack:
            if isinstance(subject, MeshSet):
                scene = Scene(self.device, subject)
            else:
                scene = stack.enter_context(LiveScene(self.device, subject))
                if not scene.shows_spheres(self.style):
                    scene.evaluate()
            stack.pop_all()
        if self.camera.up == self.scene.world.up:  # else the user has chosen it
            self.camera = replace(self.camera, up=scene.world.up)
        self.finisher.abandon()
        self.scene.release()
        self.scene, self.message = scene, None
        self._follow_scene()
        is_shadertoy = isinstance(subject, Request) and subject.parsed.is_shadertoy
        if is_shadertoy and not self.device.call(self.surface.triangle_count):
            reason = why_empty(self.live.request, self.settings, lambda: self.device)
            self.message = Message(reason, is_error=True)

    def restyle(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)

    def show_atoms(self, given: str) -> None:
        """Show a file's atoms, or "none", or with no name the source's own."""
        file, warnings = AtomFile.of(given) if given else None, list[str]()
        with self.reporting(), warned_to(warnings.append):
            check_atoms(self.subject, file)
            self.restyle(atoms=file)
            self.message = Message("\n".join(warnings), is_error=True) if warnings else None

    def forget_last_source(self) -> None:
        """Drop the choices that mean nothing for another source. Slices stay, in the middle."""
        slicing, self.last_planes = self.style.slicing, {}
        planes = tuple(dict.fromkeys(Plane(plane.axis) for plane in slicing.planes))
        self.restyle(slicing=Slicing(planes, slicing.panes), atoms=None, hidden=frozenset())
        self._follow_scene()

    def overlay(self, **changes: Any) -> None:
        self.overlays = replace(self.overlays, **changes)

    def reset_camera(self) -> None:
        start = self.camera.at_start(self.scene.world.space)
        self.camera = replace(start, fits=not self.has_level)

    def fit_camera(self) -> None:
        """Ask the display to fit the camera, since only that knows the picture's shape."""
        self.camera = replace(self.camera, fits=True)

    def set_mode(self, mode: str) -> None:
        """Switch to a mode, and turn off the options that it cannot draw."""
        options = self.options
        if mode != INDEXED_MODE and (options.labels or self._shows_meshes):
            parts = (
                "Labels" if options.labels else "Coloured meshes" if self.has_level else "Meshes"
            )
            self.message = self.message or Message(f"{parts} need the indexed mode.")
            return
        if mode != INDEXED_MODE and (what := options.needs_indexed_mode):
            plain = LiveOptions(options.live.time, options.live.params)
            self.arrange(live=plain, filters=FilterOptions())
            self.live.show(None)
            self.message = self.message or Message(f"{what} is off: it needs the indexed mode.")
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
        self.opener.close()
        self.finisher.abandon()
        for task in self.saving:
            task.outcome.exception()  # waits
        self.scene.release()

    @property
    def _shows_meshes(self) -> bool:
        return not self.has_level or self.live.request.has_mesh_colors

    def _take_in(self, task: Task) -> None:
        self.opener.task = None if task is self.opener.task else self.opener.task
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

    def _follow_scene(self) -> None:
        if self.has_source:
            self.selected = min(self.selected, len(self.live.parts) - 1)
        if self.options.needs_indexed_mode or self._shows_meshes:
            self.restyle(mode=INDEXED_MODE)
        self.style = self.scene.with_window(self.style)
