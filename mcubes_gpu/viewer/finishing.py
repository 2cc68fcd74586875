"""Running the filters, and meshing labels, beside the window."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from mcubes_gpu.geometry import Mesh
from mcubes_gpu.live.level_surfaces import LevelSurfaces
from mcubes_gpu.meshing.labels import finished_labels, for_labels
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.sources.resolve import ParsedInput
from mcubes_gpu.viewer.loading import Task


class Finished(NamedTuple):
    meshes: list[Mesh]
    triangles: int
    volume: float | None  # of meshes that are all watertight

    @classmethod
    def by(cls, work: Callable[[], list[Mesh]]) -> "Finished":
        meshes = work()
        solids = [mesh for mesh in meshes if len(mesh.faces)]
        is_closed = all(mesh.is_watertight for mesh in solids)
        volume = sum(mesh.volume for mesh in solids) if is_closed else None
        return cls(meshes, sum(len(mesh.faces) for mesh in solids), volume)


class Finisher:
    """Keeps the finished meshes up to date, with one task at a time.

    Meanwhile a surface that has been changed is drawn unfiltered. One that moves by itself would
    flicker so, and shows each result until the next.
    """

    def __init__(self) -> None:
        self.task: Task | None = None
        self.result: Finished | None = None  # only while it is up to date
        self.is_watched = False  # then a surface is measured even if it has no filters
        self._wanted: tuple[object, ...] = ()
        self._begun: tuple[object, ...] = ()

    def advance(
        self, surfaces: LevelSurfaces, found: ParsedInput, options: Options, moving: bool
    ) -> None:
        wanted = _recipe(surfaces, options)
        if wanted != self._wanted:
            if not options.whole_mesh_step or (wanted[:2] != self._wanted[:2] and not moving):
                surfaces.show([])
            if self.task is not None and not (moving and wanted[1:] == self._begun[1:]):
                self.task.abandon()
                self._begun = ()
            self._wanted, self.result = wanted, None
            self._begun = self._begun if self.task else ()
        needed = options.whole_mesh_step or (self.is_watched and not moving)
        if needed and self.task is None and wanted != self._begun:
            self._begun = wanted

            def show(result: Finished) -> None:
                self.result = result if wanted == self._wanted else None
                surfaces.show(result.meshes if options.whole_mesh_step else [])

            work = functools.partial(Finished.by, self.work(surfaces, found, options))
            title = options.whole_mesh_step or "Measuring"
            self.task = Task(title, work, show, surfaces.members[0].calls_back)

    def work(
        self, surfaces: LevelSurfaces, found: ParsedInput, options: Options
    ) -> Callable[[], list[Mesh]]:
        """What gives the finished meshes, on any thread."""
        if (result := self.result) and self._wanted == _recipe(surfaces, options):
            return lambda: result.meshes
        if options.labels.all_labels:
            return functools.partial(finished_labels, found, options)
        return surfaces.finishing()


def _recipe(surfaces: LevelSurfaces, options: Options) -> tuple[object, ...]:
    """What the unfiltered meshes are made from, and then what is done to them."""
    members = tuple(surfaces.members)
    live = for_labels(options.live) if options.labels.all_labels else [m.settings for m in members]
    return live, members, options.filters
