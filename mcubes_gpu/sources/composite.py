"""A scene or a formula whose parameters are other sources, and a mesh as the simplest such one."""

import copy
import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, coordinates
from mcubes_gpu.core.box import box_of, grown, overlap
from mcubes_gpu.fields.formula import read_formula
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.geometry import Grid, extent_of
from mcubes_gpu.geometry.cropping import part_of
from mcubes_gpu.gl import Code, Device, Inputs, OpenDevice
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.samples.lipschitz import TOP_SIDE, LipschitzBound
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Field
from mcubes_gpu.sources.glsl import GlslSource, check_precision
from mcubes_gpu.sources.operands import MeshOperand, Operands


class CompositeSource(GlslSource):
    """A field on any grid, which may be oblique or uneven as a volume's is."""

    def __init__(
        self, field: GlslField, grid: Grid, operands: Operands, bound: LipschitzBound | None
    ) -> None:
        code = Code(field.code.lines + operands.code.lines)
        field = replace(field, code=code, defines=operands.defines, searches=bool(operands.meshes))
        super().__init__(field, grid, bound)
        self._operands, self._centre = operands, operands.centre
        if field.reads_position:
            check_precision(grid)

    def load(self, level: float | None = None) -> None:
        for mesh in self._operands.meshes:
            mesh.prepare()

    def values_at(
        self, open_device: OpenDevice, settings: Settings, points: Array, offsets: Array
    ) -> Array:
        reach = abs(offsets).max()
        ends = np.array([points.min(axis=1) - reach, points.max(axis=1) + reach])
        hull = np.reshape(np.meshgrid(*ends.T), (3, -1)).T if self._field.is_pointwise else None
        evaluate = functools.partial(self._field.evaluate, offsets=offsets)
        return self._probed(evaluate, open_device(), settings, points, hull)

    def colors_at(self, open_device: OpenDevice, settings: Settings, points: Array) -> Array:
        return self._probed(self._field.colors, open_device(), settings, points.T, None)

    def holding(self, box: Box) -> Self:
        """Return a copy that has read its volumes' samples around `box`, and has no others."""
        part = copy.copy(self)
        part._operands = self._operands.around(self._hull(box, 1))
        return part

    def why_empty(self, where: str, settings: Settings, open_device: OpenDevice) -> str:
        if self._bound is not None:
            return self._bound.why_empty(self.name, where)
        return Field.why_empty(self, where, settings, open_device)

    def _probed(
        self,
        probe: Callable[[Device, Inputs, Array], Array],
        device: Device,
        settings: Settings,
        points: Array,
        hull: Floats | None,
    ) -> Array:
        """Run a pass at (3, n) points, with what the sources hold in `hull` on the GPU."""
        self.load()

        def work() -> Array:
            with device.arena() as arena:
                inputs = {**self._uniforms(settings), **self._operands.uploaded(arena, hull)}
                return probe(device, inputs, points - self._centre[:, None])

        return device.call(work)

    def _resources(self, samples: VolumeTexture, side: int) -> Inputs:
        if samples.resources is None:
            hull = self._hull(samples.box, side)
            samples.resources = self._operands.uploaded(samples.arena, hull)
        return samples.resources

    def _hull(self, nodes: Box, side: int) -> Floats | None:
        """Return points around all that these nodes read, or None if that may be anywhere."""
        if not self._field.is_pointwise:
            return None
        box = tuple(range(along.start * side, along.stop * side) for along in nodes)
        box = grown(box, [TOP_SIDE * self.skips_samples] * 3)
        return part_of(self.grid, overlap(box, box_of(self.grid.shape))).outline()


class MeshSource(CompositeSource):
    """A mesh's signed distances, which are evaluated only near the level."""

    def __init__(self, given: MeshField, grid: Grid, bound: LipschitzBound | None) -> None:
        field = replace(read_formula("mesh", ["mesh"]), name=given.name)
        operands = Operands(grid, {field.functions["mesh"]: MeshOperand(given, np.eye(3))})
        super().__init__(field, grid, operands, bound)
        self.mesh = mesh = given.mesh
        self.unit, self.space, self.up = mesh.unit, mesh.space, mesh.up
        self._given, self.has_colors = given, mesh.colors is not None

    def colors_at(self, open_device: OpenDevice, settings: Settings, points: Array) -> Array:
        return self._given.colors.at(open_device(), points)

    def facts(self) -> dict[str, str]:
        mesh, (low, high) = self.mesh, extent_of(self.mesh)
        return {
            "mesh": f"{len(mesh.vertices):,} vertices and {len(mesh.faces):,} triangles",
            "size": coordinates(high - low),
            "watertight": f"yes, with volume {mesh.volume:.6g}" if mesh.is_watertight else "no",
            **({"vertex colours": "yes"} if self.has_colors else {}),
            "space": self.space or "not stated",
            "unit": self.unit or "not stated",
        }

    def why_empty(self, where: str, settings: Settings, open_device: OpenDevice) -> str:
        return (
            f"{self.name} has no surface {where}: no sample of the {self.grid} grid is on each "
            f"side. A negative level must be less deep than the mesh, a sheet needs a positive "
            f"one, and a thin part needs a higher --resolution."
        )
