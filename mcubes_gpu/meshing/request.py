"""What a user asks for: an input, its options, and the source that they make."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import moderngl

from mcubes_gpu.core import InputError, warned_to
from mcubes_gpu.formats.volumes.options import ReaderCache, ReadOptions
from mcubes_gpu.geometry import Grid, Mesh, Volume, grid_of
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Field, Source
from mcubes_gpu.sources.composite import MeshSource
from mcubes_gpu.sources.kinds import make_source
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import ParsedInput, SourceLike, parse_input
from mcubes_gpu.sources.subsampling import full_resolution


@dataclass(frozen=True, eq=False)
class Request:
    parsed: ParsedInput
    options: Options
    source: Source

    def __post_init__(self) -> None:
        if self.options.live.sharp and not can_sharpen(self.source):
            raise InputError(
                "--sharp evaluates a field between its samples, so it is for scenes, formulas and "
                "functions, with no --blur, on an even grid along x, y and z. Volumes and "
                "particles have only their samples."
            )

    @classmethod
    def read(cls, given: SourceLike, options: Options, ctx: moderngl.Context | None = None) -> Self:
        return cls.of(parse_input(given, options.source, ctx), options)

    @classmethod
    def of(cls, parsed: ParsedInput, options: Options) -> Self:
        """Make a new source, and refuse what can be refused before any long work."""
        if options.labels and not isinstance(parsed.content, Volume):
            raise InputError("Labels are for sampled volumes, not scenes, formulas or functions.")
        own, has_labels = options.source, options.labels is not None
        if isinstance(parsed.content, Volume) and options.filters.measures_distances:
            own = replace(own, resolution=None)  # it is the filters' alone
        source = make_source(parsed, own, options.levels.numbers, options.live.params, has_labels)
        for step in options.filters.steps:
            step.check(source.space, source.unit)
        return cls(parsed, options, source)

    def changed(self, **groups: Any) -> "Request":
        """Replace groups of options that need no new source, such as `levels` or `filters`."""
        return replace(self, options=replace(self.options, **groups))

    @property
    def inputs(self) -> tuple[Path, ...]:
        """All the files that are read, which no output may replace."""
        color_by = self.options.filters.color_by
        return self.parsed.inputs + (color_by.parsed.inputs if color_by else ())

    @property
    def timepoint(self) -> int:
        return self.options.source.reading.timepoint if self.options.source.reading else 0

    def at_timepoint(self, timepoint: int, cache: ReaderCache) -> "Request":
        reading = replace(self.options.source.reading or ReadOptions(), timepoint=timepoint)
        with warned_to(lambda _: None):  # the file's warnings were given when it was opened
            cached = SourceOptions(reading=replace(reading, cache=cache))
            parsed = parse_input(self.parsed.inputs[0], cached)
        options = replace(self.options, source=replace(self.options.source, reading=reading))
        return self.of(parsed._replace(argument=self.parsed.argument), options)

    @property
    def needs_whole_mesh(self) -> str | None:
        """The name of the first thing that a picture needs a finished mesh for, if there is one."""
        return self.options.needs_whole_mesh or (
            "A coloured mesh" if self.has_mesh_colors else None
        )

    @property
    def has_mesh_colors(self) -> bool:
        """Whether colours come from a mesh, whose search would be too slow for every frame."""
        return isinstance(self.source, MeshSource) and self.source.has_colors

    @property
    def calls_back(self) -> bool:
        """Whether meshing calls a user's function even once the source is loaded."""
        return self.source.calls_back and (self.options.live.sharp or self.source.skips_samples)

    @functools.cached_property
    def whole_grid(self) -> Grid:
        """The grid before any crop or subsampling, which `resolution` and `bounds` describe."""
        if self.source.whole_grid is not None:
            return self.source.whole_grid
        if self.options.source.crop is None:
            return full_resolution(self.source).grid
        if isinstance(self.parsed.content, Volume):
            return grid_of(self.parsed.content)
        return make_source(self.parsed, replace(self.options.source, crop=None)).grid

    @property
    def segmentation(self) -> Volume:
        """The volume whose labels are meshed, after any crop and resampling."""
        assert isinstance(self.source, ArraySource)
        return self.source.segmentation

    @property
    def given_mesh(self) -> Mesh | None:
        """A copy of the source, if that is a mesh that is taken as it is."""
        if not self.options.keeps_mesh:
            return None
        assert isinstance(self.source, MeshSource)
        return replace(self.source.mesh, unit=self.source.unit)


def can_sharpen(source: Source) -> bool:
    return isinstance(source, Field) and not source.blur and source.grid.is_straight
