"""A subject's scene at one moment after another, for pictures and movies with no window."""

from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

from mcubes_gpu.core import reported_to
from mcubes_gpu.formats.volumes.options import ReaderCache
from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE
from mcubes_gpu.meshing.emptiness import why_empty
from mcubes_gpu.meshing.parts import level_parts
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.meshing.timepoints import first_with_values
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.scene import LiveScene, Scene
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.subject import Subject, prepared, results_to_show
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.splatting import ParticleSource


class Moment(NamedTuple):
    time: float = 0.0
    timepoint: int = 0


class Timeline(Releasable):
    """A timeline holds one timepoint at a time, and keeps the first one's levels and window."""

    def __init__(self, device: Device, subject: Subject, style: Style, overlays: Overlays) -> None:
        self.style, self._overlays, self._cache = style, overlays, ReaderCache()
        self.request, self.start = None, Moment()
        self._asked = subject if isinstance(subject, Request) else None
        self._in_bricks: Source | None = None  # particles whose grid the GPU cannot hold whole
        if isinstance(subject, Request):
            if isinstance(source := subject.source, ParticleSource):
                if style.spheres:
                    subject = replace(subject, source=source.for_spheres())
                elif not source.is_drawable and style.mode in (DEFAULT_MODE, INDEXED_MODE):
                    self._in_bricks = source
            self.request = prepared(subject, device.capabilities)
            self.start = Moment(subject.options.live.time, subject.timepoint)
            self.scene = Scene(device, self.request)
        else:
            self.scene = Scene(device, subject)
        self._shown: Moment | None = None

    def choose_for_all_timepoints(self) -> None:
        """Take the levels and the window from a later timepoint, if the first is uniform."""
        assert self._asked is not None and self.request is not None
        device = self.scene.device
        if (typical := first_with_values(self._asked, self._cache)) is not self._asked:
            typical = prepared(typical, device.capabilities)
            self.request = self.request.changed(levels=typical.options.levels)
            self.style = Scene(device, typical).with_window(self.style)

    def picture(self, moment: Moment, camera: Camera) -> Picture:
        if self.request is not None and moment != self._shown:
            # After the first moment, hide progress bars that would cover the whole movie's.
            with reported_to(None) if self._shown else nullcontext():
                self.request, self._shown = self._show(self.request, moment), moment
        self.style = self.scene.with_window(self.style)
        return self.scene.picture(self.style, camera, self._overlays)

    def fix_limits(self, limits: tuple[float, float]) -> None:
        assert self.request is not None
        filters = replace(self.request.options.filters, limits=limits)
        self.request, self._shown = self.request.changed(filters=filters), None

    def emptiness(self) -> list[bool]:
        """Say which levels are empty now. All the labels, or all the meshes, count as one."""
        scene = self.scene
        if isinstance(scene, LiveScene):
            surfaces = [] if self.style.spheres else scene.surfaces
            return [not scene.device.call(surface.triangle_count) for surface in surfaces]
        if self.request is None or self.request.options.labels:
            return [not scene.finished]
        return [not len(result.mesh.faces) for result in scene.results or ()]

    def why_empty(self, number: int) -> str:
        if (request := self.request) is None:
            return "There are no faces to draw."
        if request.options.labels:
            return f"{request.parsed.name} has no such labels."
        scene, settings = self.scene, level_parts(request)[number].settings
        had_surface = scene.results is not None and scene.results[number].had_surface
        return why_empty(request, settings, lambda: scene.device, had_surface)

    def release(self) -> None:
        self.scene.release()
        self._cache.close()

    def _show(self, request: Request, moment: Moment) -> Request:
        device, options = self.scene.device, request.options
        request = request.changed(live=replace(options.live, time=moment.time))
        if moment.timepoint != request.timepoint:
            self.scene.release()
            request = request.at_timepoint(moment.timepoint, self._cache)
            request = prepared(request, device.capabilities)
            self.scene = Scene(device, request)
        if self._in_bricks or (request.needs_whole_mesh and not self.style.spheres):
            whole = self.scene.subject = replace(request, source=self._in_bricks or request.source)
            self.scene.show(results_to_show(whole))
            return request
        if isinstance(self.scene, LiveScene):
            self.scene.arrange(request)
        else:
            self.scene = LiveScene(device, request)
        if not self.style.spheres:
            self.scene.evaluate()
        return request
