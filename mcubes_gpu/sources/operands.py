"""The meshes and the volumes that a field takes as parameters, as shaders/fields/sources.glsl does.

All the meshes' trees are uploaded as one array, and all the volumes' samples as another.
"""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, TooLargeError
from mcubes_gpu.core.box import box_of, shape_of, size_of, slices
from mcubes_gpu.geometry import Grid, Volume, affine_of, grid_of, real_values
from mcubes_gpu.gl import Arena, Code, Defines, Inputs, Line
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.samples import border
from mcubes_gpu.storage import store

MAX_SAMPLES = 1 << 28  # of all the volumes that are on the GPU at once
_NAN = 0x7FC00000


class MeshOperand:
    """A mesh. `matrix` takes the field's coordinates to its own."""

    def __init__(self, field: MeshField, matrix: Floats) -> None:
        self.field, self._matrix = field, matrix

    def uniforms(self, centre: Floats, start: int) -> Inputs:
        """Describe the mesh, whose texels begin at `start`."""
        own = self.field.distance
        frame = affine_of(self._matrix.T, self._matrix @ centre - own.centre) / own.scale
        return {
            "frame": frame.T,
            "scale": own.scale / np.linalg.norm(self._matrix[0]),
            **{f"trees.{name}": value for name, value in own.uniforms(start).items()},
        }


class VolumeOperand:
    """A volume. `matrix` takes the field's coordinates to its own."""

    def __init__(self, volume: Volume, matrix: Floats) -> None:
        self.grid, self._volume, self._matrix = grid_of(volume), volume, matrix
        self._held = box_of(self.grid.shape)  # the samples that `_volume` has

    def block_around(self, points: Floats | None) -> Box:
        """Return the samples that the hull of (n, 3) points needs, or with None, all of them."""
        if points is None:
            return self._held
        indices = self.grid.to_indices(points @ self._matrix.T)
        lows, highs = np.floor(indices.min(axis=0)), np.ceil(indices.max(axis=0))
        if self.grid.layers is not None and self.grid.layers.slides.any():
            lows[:2], highs[:2] = -np.inf, np.inf
        ends = np.array([(along[0], along[-1]) for along in self._held]).T
        return tuple(map(range, *np.add(np.clip([lows, highs], *ends), [[0], [1]]).astype(int)))

    def samples(self, block: Box) -> Array:
        within = tuple(range(cut.start, cut.stop) for cut in slices(block, self._held))
        with np.errstate(over="ignore"):
            return real_values(self._volume, store.read(self._volume.data, within)).astype("f4")

    def holding(self, block: Box) -> Self:
        """Return a copy that has read a block, and has nothing else."""
        part = copy.copy(self)
        part._beyond, part._held = self._beyond, block
        part._volume = copy.copy(self._volume)
        part._volume.data, part._volume.scale, part._volume.offset = self.samples(block), 1, 0
        part._volume._segments = {}
        return part

    def uniforms(self, centre: Floats, block: Box, first: int, may_be_left: bool) -> Inputs:
        """Describe a block, whose samples begin at `first` and are followed by its layers."""
        frame = np.linalg.inv(self.grid.affine) @ affine_of(self._matrix.T, self._matrix @ centre)
        return {
            "frame": frame.T,
            "layers.first": first + size_of(block),
            "layers.counts": self.grid.shape,
            "start": [along.start for along in block],
            "size": shape_of(block),
            "first": first,
            "beyond": self._beyond if may_be_left else _NAN,
        }

    def holds(self, points: Floats | None) -> bool:
        if points is None:
            return False
        indices = self.grid.to_indices(points @ self._matrix.T)
        return bool(((indices > -1e-4) & (indices < np.subtract(self.grid.shape, 1 - 1e-4))).all())

    @functools.cached_property
    def _beyond(self) -> int:
        """A mask that is cropped to its region is 0 beyond. Other volumes have no values there."""
        measures = (border.first_value, border.least_on_border, border.greatest_on_border)
        return 0 if all(measure(self._volume) == 0 for measure in measures) else _NAN


Operand = MeshOperand | VolumeOperand


class Operands:
    """The operands of a field on `grid`, each under the prototype of its function."""

    def __init__(self, grid: Grid, operands: Mapping[str, Operand]) -> None:
        self._grid, self._operands = grid, dict(operands)
        self.centre: Floats = np.mean(grid.extent(), axis=0)
        grids = [one.grid for one in operands.values() if isinstance(one, VolumeOperand)]
        is_uneven = any(one.layers is not None for one in (grid, *grids))
        self.defines: Defines = {"MC_SOURCES": 1, "MC_UNEVEN": int(is_uneven)}
        self.meshes = [one.field for one in operands.values() if isinstance(one, MeshOperand)]

    @property
    def code(self) -> Code:
        texts = (
            f"MC_MESH({prototype}, mc_source{n}, mc_query{n})"
            if isinstance(operand, MeshOperand)
            else f"MC_VOLUME({prototype}, mc_source{n})"
            for n, (prototype, operand) in enumerate(self._operands.items())
        )
        return Code(tuple(Line(text, "a parameter", 1) for text in texts))

    def around(self, points: Floats | None) -> "Operands":
        """Return a copy that holds only the samples that these points' hull needs."""
        read = {
            prototype: one.holding(one.block_around(points))
            for prototype, one in self._operands.items()
            if isinstance(one, VolumeOperand)
        }
        return Operands(self._grid, self._operands | read)

    def uploaded(self, arena: Arena, points: Floats | None) -> Inputs:
        """Upload what is needed in the hull of (n, 3) points, or with None, anywhere."""
        trees, numbers = list[Array](), [_layers_of(self._grid)]
        inputs: dict[str, Any] = {
            "mc_centre": self.centre,
            "mc_frame": affine_of(self._grid.axes.T, self._grid.origin - self.centre).T,
            "mc_layers.first": 0,
            "mc_layers.counts": self._grid.shape,
        }
        for n, operand in enumerate(self._operands.values()):
            if isinstance(operand, MeshOperand):
                own = operand.uniforms(self.centre, sum(map(len, trees)))
                trees.append(operand.field.distance.texels)
            else:
                block, first = operand.block_around(points), sum(map(len, numbers))
                _check_size(first + size_of(block))
                own = operand.uniforms(self.centre, block, first, not operand.holds(points))
                numbers += [operand.samples(block).ravel(), _layers_of(operand.grid)]
            inputs |= {f"mc_source{n}.{name}": value for name, value in own.items()}
        inputs["mc_numbers"] = arena.array_of(_joined(numbers).view(np.uint32)[:, None])
        return inputs | ({"mc_trees": arena.array_of(_joined(trees))} if trees else {})


def _layers_of(grid: Grid) -> Array:
    slides = np.zeros((grid.shape[2], 2)) if grid.layers is None else grid.layers.slides
    return np.concatenate([*map(grid.places, range(3)), *slides.T], dtype=np.float32)


def _joined(arrays: Sequence[Array]) -> Array:
    return np.concatenate(arrays) if arrays[1:] else arrays[0]


def _check_size(samples: int) -> None:
    if samples > MAX_SAMPLES:
        raise TooLargeError(
            f"The parameters have {samples:,} samples or more, and {MAX_SAMPLES:,} can be on the "
            f"GPU at once. A formula can be exported in bricks. A scene needs its volumes whole, "
            f"so crop or resample them."
        )
