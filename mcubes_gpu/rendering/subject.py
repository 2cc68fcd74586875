"""What pictures with no window are made of, at one moment after another."""

from dataclasses import replace
from typing import NamedTuple

from mcubes_gpu.core import InputError
from mcubes_gpu.filters.coloring import ColorBy
from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.live.level_surfaces import LevelSurfaces
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.meshing.advice import warn_of_box
from mcubes_gpu.meshing.extraction import source_of
from mcubes_gpu.meshing.labels import finished_labels
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.rendering.advice import check_style
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.resolve import ParsedInput, source_from
from mcubes_gpu.sources.subsampling import drawable
from mcubes_gpu.sources.timepoints import Timepoints


class Moment(NamedTuple):
    time: float
    timepoint: int


class Subject(Releasable):
    """One timepoint is held at a time. The levels stay those of the first."""

    def __init__(self, device: Device, found: ParsedInput, options: Options, style: Style) -> None:
        source = source_of(found, options)
        check_style(style, source, options)
        warn_of_box(source, options)
        if options.indexed_only and style.mode != INDEXED_MODE and not style.spheres:
            raise InputError(f"{options.indexed_only} needs the {INDEXED_MODE} mode.")
        self.style, self._device, self._found, self._options = style, device, found, options
        self.timepoints = Timepoints(found, options.source)
        self.start = Moment(options.live.time, self.timepoints.first)
        self.surfaces = self._open(source)
        self._options = replace(options, levels=self.surfaces.level_options)
        self._timepoint = self.start.timepoint
        self._shown: Moment | None = None

    @property
    def chooses_limits(self) -> bool:
        """Whether the ends of its colour scale follow the values of the moment."""
        return any(isinstance(one, ColorBy) and not one.limits for one in self._options.filters)

    def fix_limits(self, limits: tuple[float, float]) -> None:
        filters = self._options.filters
        fixed = (replace(f, limits=limits) if isinstance(f, ColorBy) else f for f in filters)
        self._options, self._shown = replace(self._options, filters=tuple(fixed)), None

    def show(self, moment: Moment) -> None:
        """Make `surfaces` ready to draw."""
        if moment == self._shown:
            return
        self._options = replace(self._options, live=replace(self._options.live, time=moment.time))
        if moment.timepoint != self._timepoint:
            self.surfaces.release()
            self._found = self.timepoints.read(moment.timepoint)
            self.surfaces = self._open(source_from(self._found, self._options.source))
            self._timepoint = moment.timepoint
        self.surfaces.arrange(self._options)
        self._finish()
        self._shown = moment

    def why_empty(self, number: int) -> str:
        if self._options.labels.all_labels:
            return f"{self._found.name} has no such labels in these frames."
        return self.surfaces.members[number].why_empty(self._options)

    def release(self) -> None:
        self.surfaces.release()
        self.timepoints.close()

    def _open(self, source: Source) -> LevelSurfaces:
        source = drawable(source, self._device.capabilities)
        return LevelSurfaces(self._device, source, self._options, evaluate=False)

    def _finish(self) -> None:
        surfaces, options = self.surfaces, self._options
        if surfaces.source.meshes is not None:
            surfaces.show(surfaces.source.meshes)
        elif options.labels.all_labels:
            surfaces.show(finished_labels(self._found, options))
            self._options = replace(options, labels=replace(options.labels, table=None))
        elif not self.style.spheres:
            surfaces.evaluate()
            if options.whole_mesh_step:
                surfaces.show(surfaces.finishing()())
