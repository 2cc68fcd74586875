"""Giving a field the sources that are its parameters. The first gives its grid, unit and frame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Floats, InputError, check_memory, track
from mcubes_gpu.core.box import box_of, shape_of, slices, tiles
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.formats.units import METRES, frame_signs, stated_unit, unit_named
from mcubes_gpu.geometry import Grid, Mesh, Volume, grid_of
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS
from mcubes_gpu.geometry.upright import up_in
from mcubes_gpu.gl import shared_device
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.samples.lipschitz import LipschitzBound
from mcubes_gpu.samples.resampling import resampled
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.composite import CompositeSource, MeshSource
from mcubes_gpu.sources.mesh_grid import DEFAULT_MESH_RESOLUTION, grid_around, reach_of
from mcubes_gpu.sources.operands import MeshOperand, Operand, Operands, VolumeOperand
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import ParsedInput
from mcubes_gpu.sources.probing import values_at
from mcubes_gpu.storage import store

_NO_OFFSET = np.zeros((3, 1))
_SAMPLED_AT_ONCE = 1 << 20


def mesh_source(
    given: MeshField, options: SourceOptions, bound: LipschitzBound, levels: Sequence[float]
) -> MeshSource:
    whole = _grid_for(given.mesh, options, max(*levels, 0))
    source = MeshSource(given, options.cropped(whole), bound)
    source.whole_grid = whole
    if options.bounds is None:
        source.highest_level = max(*levels, 0) + whole.axes.diagonal().min() / 4
    return source


class Binder:
    """Makes the source of a field whose parameters include other sources."""

    def __init__(self, parsed: ParsedInput, options: SourceOptions) -> None:
        assert isinstance(parsed.content, GlslField)
        self._field = parsed.content.without_parameters(parsed.sources)
        self._given = {name: _resampled(one, options) for name, one in parsed.sources.items()}
        contents = [one.content for one in self._given.values()]
        placed = (one for one in contents if isinstance(one, Volume | MeshField))
        first = next(placed, None)
        self._first = first.mesh if isinstance(first, MeshField) else first
        self._unit = stated_unit(self._first.unit if self._first else None, options.unit)
        self._space = self._first.space if self._first else None
        own = None if self._field.bounds is DEFAULT_BOUNDS else self._field.bounds
        self._options = replace(options, bounds=own) if options.bounds is None else options

    def source(
        self, bound: LipschitzBound | None, levels: Sequence[float], params: Mapping[str, Any]
    ) -> CompositeSource:
        first, options = self._first, self._options
        is_own_grid = isinstance(first, Volume) and options.bounds is options.resolution is None
        if isinstance(first, Mesh):
            whole = _grid_for(first, options, self._reach(first, levels, params))
        elif first is None:
            whole = options.grid(*options.corners())
        elif is_own_grid:
            whole = grid_of(first)
        else:
            ends = options.corners([end.tolist() for end in grid_of(first).extent()])
            whole = options.grid(*ends, DEFAULT_MESH_RESOLUTION)
        source = self._on(options.cropped(whole), bound)
        source.whole_grid, source.unit, source.space = whole, self._unit, self._space
        if first is not None:
            source.up = first.up if isinstance(first, Mesh) else first._up or up_in(first.space)
        return source

    def _on(self, grid: Grid, bound: LipschitzBound | None) -> CompositeSource:
        functions = self._field.functions
        operands = {functions[name]: self._operand(name, grid) for name in self._given}
        return CompositeSource(self._field, grid, Operands(grid, operands), bound)

    def _operand(self, name: str, grid: Grid) -> Operand:
        content = (parsed := self._given[name]).content
        if isinstance(content, MeshField):
            return MeshOperand(content, self._factors(name, content.mesh))
        if isinstance(content, Volume):
            return VolumeOperand(content, self._factors(name, content))
        return VolumeOperand(_sampled(parsed, grid), np.ones(3))

    def _factors(self, name: str, other: Mesh | Volume) -> Floats:
        """Return what takes the first parameter's coordinates to those of another."""
        own, theirs = unit_named(self._unit), unit_named(other.unit)
        if own and theirs and own != theirs and not {own, theirs} <= METRES.keys():
            raise InputError(f"The parameter {name} is in {theirs}, and the first is in {own}.")
        factor = METRES[own] / METRES[theirs] if own in METRES and theirs in METRES else 1.0
        return factor * frame_signs(self._space, other.space, f"the parameter {name}")

    def _reach(self, mesh: Mesh, levels: Sequence[float], params: Mapping[str, Any]) -> float:
        """Find the room that the surface needs around the mesh, as `part - 2` needs 2."""
        parameters = self._field.parameters
        if self._options.bounds is not None or parameters.lacks_sources:
            return 0.0
        settings = Settings(0, params=parameters.completed(parameters.with_ones(params), True))
        tips = _tips_of(mesh)
        room = 3 * np.ptp(tips, axis=0).max()
        coarse = grid_around(tips.min(axis=0) - room, tips.max(axis=0) + room, 64, False)
        source = self._on(coarse, None)

        def field(points: Floats) -> Floats:
            return np.asarray(source.values_at(shared_device, settings, points.T, _NO_OFFSET)[0])

        return reach_of(field, tips, levels)


def _grid_for(mesh: Mesh, options: SourceOptions, reach: float) -> Grid:
    if options.bounds is not None:
        return options.grid(*options.corners(), DEFAULT_MESH_RESOLUTION)
    resolution = DEFAULT_MESH_RESOLUTION if options.resolution is None else options.resolution
    tips = _tips_of(mesh)
    low, high = tips.min(axis=0) - reach, tips.max(axis=0) + reach
    return grid_around(low, high, resolution, bool(options.blur))


def _tips_of(mesh: Mesh) -> Floats:
    """Return the vertices that are least along x, y and z, and then those that are greatest."""
    ends = [pick(along) for pick in (np.argmin, np.argmax) for along in mesh.vertices.T]
    return mesh.vertices[ends].astype(np.float64)


def _resampled(parsed: ParsedInput, options: SourceOptions) -> ParsedInput:
    if options.resample is None or not isinstance(parsed.content, Volume):
        return parsed
    unit = parsed.content.unit or options.unit
    return parsed._replace(content=resampled(parsed.content, options.resample, unit=unit))


def _sampled(parsed: ParsedInput, grid: Grid) -> Volume:
    """Evaluate a function or a field at a grid's samples."""
    check_memory(12 * int(np.prod(grid.shape)), f"Sampling a parameter on a {grid} grid")
    data = np.empty(grid.shape, np.float32)
    steps = store.blocks_from((1, 1, 1), grid.shape, _SAMPLED_AT_ONCE)
    for box in track(tiles(box_of(grid.shape), steps), "Sampling a parameter"):
        points = grid.to_world(np.reshape(np.meshgrid(*box, indexing="ij"), (3, -1)).T)
        values = values_at(parsed, points, 0.0, shared_device, is_thresholded=False)
        data[slices(box)] = values.reshape(shape_of(box))
    volume = Volume(data, affine=grid.affine)
    volume._layers = grid.layers
    return volume
