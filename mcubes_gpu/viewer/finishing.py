"""Running the pipeline in the background, for filters, labels and the panel's measures."""

import functools
from typing import NamedTuple

import numpy as np

from mcubes_gpu.export.report import sides_of
from mcubes_gpu.filters import Filter
from mcubes_gpu.geometry import extent_of
from mcubes_gpu.meshing.pipeline import Result
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.scene import LiveScene
from mcubes_gpu.rendering.subject import results_to_show, table_of
from mcubes_gpu.sources.base import Source
from mcubes_gpu.viewer.tasks import Task


class Finished(NamedTuple):
    results: list[Result]
    triangles: int
    volume: float | None  # None unless all the meshes are watertight
    unit: str | None
    size: str  # the sides of the box around them

    @classmethod
    def of(cls, request: Request) -> "Finished":
        results = results_to_show(request)
        if table := table_of(request):
            table.add(request, results)
            table.write()
        solids = [result.mesh for result in results if len(result.mesh.faces)]
        is_closed = all(mesh.is_watertight for mesh in solids)
        volume = sum(mesh.volume for mesh in solids) if is_closed else None
        unit, ends = next((mesh.unit for mesh in solids), None), list(map(extent_of, solids))
        size = sides_of(np.ptp(np.concatenate(ends), axis=0), unit) if solids else ""
        return cls(results, sum(len(mesh.faces) for mesh in solids), volume, unit, size)


class _Recipe(NamedTuple):
    """All that finished meshes depend on."""

    source: Source
    settings: object
    filters: tuple[Filter, ...]
    painted: list[bool]  # which levels show the source's own colours

    @classmethod
    def of(cls, scene: LiveScene) -> "_Recipe":
        request, settings = scene.request, [part.settings for part in scene.parts]
        painted = [request.source.has_colors and part.color is None for part in scene.parts]
        return cls(request.source, settings, request.options.filters.steps, painted)


class Finisher:
    """Keeps a scene's finished meshes up to date, with one task at a time.

    Meanwhile a surface that has been changed is drawn live. One that moves by itself would then
    flicker, so it shows each result until the next.
    """

    def __init__(self) -> None:
        self.task: Task | None = None
        self.result: Finished | None = None  # None while it is out of date
        self.is_watched = False  # if so, a surface is measured even if it has no filters
        self._wanted: _Recipe | None = None
        self._begun: _Recipe | None = None

    def advance(self, scene: LiveScene, moving: bool) -> None:
        request, wanted, before = scene.request, _Recipe.of(scene), self._wanted
        step = request.needs_whole_mesh
        if wanted != before:
            is_refiltered = before and before._replace(filters=wanted.filters) == wanted
            if not (step and (moving or is_refiltered)):
                scene.show(None)
            has_moved = self._begun and self._begun._replace(settings=wanted.settings) == wanted
            if self.task is None or not (moving and has_moved):
                self.abandon()
            self._wanted, self.result = wanted, None
        is_needed = step or (self.is_watched and not moving)
        if is_needed and self.task is None and wanted != self._begun:

            def show(result: Finished) -> None:
                self.result = result if wanted == self._wanted else None
                scene.show(scene.painted(result.results) if step else None)

            self._begun, work = wanted, functools.partial(Finished.of, request)
            self.task = Task(step or "Measuring", work, show, request.calls_back)

    def results_for(self, scene: LiveScene) -> list[Result] | None:
        """Return the finished meshes, if they are those of the scene as it is now."""
        is_fresh = self._wanted == _Recipe.of(scene)
        return scene.painted(self.result.results) if self.result and is_fresh else None

    def abandon(self) -> None:
        self._begun = None
        if self.task is not None:
            self.task.abandon()
