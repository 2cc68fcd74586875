"""Giving a field the sources that are its parameters. The first gives its grid, unit and frame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Floats, InputError, check_memory, track
from mcubes_gpu.core.box import box_of, shape_of, slices, tiles
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.formats.units import METRES, frame_signs, stated_unit, unit_named
from mcubes_gpu.geometry import Grid, Mesh, Volume, extent_of, grid_of
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS
from mcubes_gpu.geometry.upright import to_y_up, up_in
from mcubes_gpu.gl import shared_device
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.samples.lipschitz import LipschitzBound
from mcubes_gpu.samples.resampling import resampled
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.composite import CompositeSource, MeshSource
from mcubes_gpu.sources.mesh_grid import DEFAULT_MESH_RESOLUTION, box_of_field, grid_around, tips_of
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
    (low, high), reach = extent_of(given.mesh), max(*levels, 0)
    whole = _grid_for(options, low - reach, high + reach)
    source = MeshSource(given, options.cropped(whole), bound)
    source.whole_grid = whole
    if options.bounds is None:
        source.highest_level = reach + whole.axes.diagonal().min() / 4
    return source


class Binder:
    """Makes the source of a field whose parameters include other sources."""

    def __init__(self, parsed: ParsedInput, options: SourceOptions) -> None:
        assert isinstance(parsed.content, GlslField)
        self._field = parsed.content.without_parameters(parsed.sources)
        self._given = {name: _resampled(one, options) for name, one in parsed.sources.items()}
        contents = {name: one.content for name, one in self._given.items()}
        self._placed = {
            name: one.mesh if isinstance(one, MeshField) else one
            for name, one in contents.items()
            if isinstance(one, Volume | MeshField)
        }
        self._first = next(iter(self._placed.values()), None)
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
            whole = _grid_for(options, *self._box(first, levels, params))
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
            source.up = _up_of(first)
        return source

    def _on(self, grid: Grid, bound: LipschitzBound | None) -> CompositeSource:
        functions = self._field.functions
        operands = {functions[name]: self._operand(name, grid) for name in self._given}
        return CompositeSource(self._field, grid, Operands(grid, operands), bound)

    def _operand(self, name: str, grid: Grid) -> Operand:
        content = (parsed := self._given[name]).content
        if isinstance(content, MeshField):
            return MeshOperand(content, self._matrix(name))
        if isinstance(content, Volume):
            return VolumeOperand(content, self._matrix(name))
        return VolumeOperand(_sampled(parsed, grid), np.eye(3))

    def _matrix(self, name: str) -> Floats:
        """Return what takes the first parameter's coordinates to those of another."""
        first, other = next(iter(self._placed.values())), self._placed[name]
        own, theirs = unit_named(self._unit), unit_named(other.unit)
        if own and theirs and own != theirs and not {own, theirs} <= METRES.keys():
            raise InputError(f"The parameter {name} is in {theirs}, and the first is in {own}.")
        factor = METRES[own] / METRES[theirs] if own in METRES and theirs in METRES else 1.0
        if _is_as_in_gltf(first) != _is_as_in_gltf(other):
            own_turn, their_turn = (to_y_up(_up_of(one), one.space) for one in (first, other))
            return np.asarray(factor * their_turn.T @ own_turn)
        signs = frame_signs(self._space, other.space, f"the parameter {name}")
        return np.diag(np.multiply(factor, signs))

    def _box(
        self, mesh: Mesh, levels: Sequence[float], params: Mapping[str, Any]
    ) -> tuple[Floats, Floats]:
        """Find the room that the surface needs, as `part - 2` and `min(a, b)` need more."""
        parameters, (low, high) = self._field.parameters, extent_of(mesh)
        if self._options.bounds is not None or parameters.lacks_sources:
            return low, high
        settings = Settings(0, params=parameters.completed(parameters.with_ones(params), True))
        parts = [
            (one.vertices if isinstance(one, Mesh) else grid_of(one).outline())
            @ np.linalg.inv(self._matrix(name)).T
            for name, one in self._placed.items()
        ]
        tips = tips_of(np.concatenate(parts))
        room = 3 * np.ptp(tips, axis=0).max()
        source = self._on(grid_around(tips.min(0) - room, tips.max(0) + room, 64, False), None)

        def field(points: Floats) -> Floats:
            return np.asarray(source.values_at(shared_device, settings, points.T, _NO_OFFSET)[0])

        return box_of_field(field, parts, levels)


def _grid_for(options: SourceOptions, low: Floats, high: Floats) -> Grid:
    if options.bounds is not None:
        return options.grid(*options.corners(), DEFAULT_MESH_RESOLUTION)
    resolution = DEFAULT_MESH_RESOLUTION if options.resolution is None else options.resolution
    return grid_around(low, high, resolution, bool(options.blur))


def _up_of(given: Mesh | Volume) -> str:
    return given.up if isinstance(given, Mesh) else given._up or up_in(given.space)


def _is_as_in_gltf(given: Mesh | Volume) -> bool:
    """Say whether this stands as a GLB file's mesh does, which was turned when it was written."""
    return isinstance(given, Mesh) and given.up == "y" and given.space is None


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
