"""The inputs of the check, and the trials that judge each result."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.checking.reference import Expected, expected_surface
from mcubes_gpu.core import Array
from mcubes_gpu.gl import Device
from mcubes_gpu.live.filtered import FilteredSurface
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LiveOptions, Options
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.samples.settings import TRILINEAR
from mcubes_gpu.sources.options import SourceOptions

# This gives two words a row, and enough rows for eight pyramid tiers and arrays that wrap.
SHAPE = (97, 86, 35)
_SKIPPING_SHAPE = (257, 128, 35)  # enough words for the classifier to list them
_TYPES = ("uint8", "int8", "uint16", "int16", "float32", "float64")
_HASH = "(x * x * 37 + y * y * 91 + z * x * y * 5)"
_FORMULA = f"{_HASH} - 1024 * floor({_HASH} / 1024)"
_POSITION_TOLERANCE, _NORMAL_TOLERANCE = 2e-4, 2e-3
_PICTURE = (128, 128)
_SCALE = 2.0**-100  # products of the samples then underflow a float32
_NUDGE = 1 - 2.0**-20

Trial = Callable[[Surface, Expected], str | None]  # returns the fault, if any


class Case(NamedTuple):
    name: str
    source: Any
    options: Options
    expected: Expected
    earlier_level: float | None = None  # a level to classify before each trial


def cases() -> Iterator[Case]:
    yield from _noise_cases()
    yield from _skipping_cases()


def _noise_cases() -> Iterator[Case]:
    """Yield noise that is sparse except in one corner, where every cell case occurs."""
    noise = np.random.default_rng(0).random(SHAPE) ** 150
    noise[-12:, -24:] **= 1 / 150
    for name in _TYPES:
        ends = (-1, 1) if name.startswith("float") else (np.iinfo(name).min, np.iinfo(name).max)
        data = np.interp(noise, (0, 1), ends).astype(name)
        level = ends[0] + 0.53 * (ends[1] - ends[0])
        yield Case(name, data, Options(levels=LevelOptions(level)), expected_surface(data, level))

    # Integer values at integer coordinates make a formula's samples exact on any device.
    x, y, z = np.indices(SHAPE)
    data = (x * x * 37 + y * y * 91 + z * x * y * 5) % 1024
    options = Options(_whole_coordinates(SHAPE), LevelOptions(1015.5, "above"))
    yield Case("formula", _FORMULA, options, expected_surface(data, 1015.5))


def _skipping_cases() -> Iterator[Case]:
    """Yield part of an octahedron, from which most blocks and nodes are far enough to skip."""
    x, y, z = np.indices(_SKIPPING_SHAPE, np.int16, sparse=True)
    data = abs(x - 150) + abs(y - 61) + abs(z - 22)
    level, expected = LevelOptions(40.25, "above"), expected_surface(data, 40.25)
    in_fortran_order = np.asfortranarray(data)  # a GPU repacks this layout by a pass
    yield Case("new-level", in_fortran_order, Options(levels=level), expected, earlier_level=70)
    formula = "abs(x - 150) + abs(y - 61) + abs(z - 22)"
    options = Options(_whole_coordinates(_SKIPPING_SHAPE, lipschitz=2), level)
    yield Case("lipschitz", formula, options, expected, earlier_level=70)


def _whole_coordinates(shape: Sequence[int], lipschitz: float | None = None) -> SourceOptions:
    return SourceOptions(shape, (0, [side - 1 for side in shape]), lipschitz=lipschitz)


def _mesh(surface: Surface, expected: Expected) -> str | None:
    mesh = surface.read_mesh()
    if len(mesh.vertices) != expected.vertex_count:
        return f"{len(mesh.vertices):,} vertices, not {expected.vertex_count:,}"
    if not ((mesh.faces >= 0) & (mesh.faces < len(mesh.vertices))).all():
        return "faces name vertices that do not exist"
    return _corners(mesh.vertices[mesh.faces], expected) or _differences(
        "normals",
        mesh.normals[mesh.faces][expected.is_stable],
        expected.normals[expected.is_stable],
        _NORMAL_TOLERANCE,
    )


def _mode(mode: str, surface: Surface, expected: Expected) -> str | None:
    """Check the triangles that a mode emits, and that it draws as many, in the right place."""
    if wrong := _corners(surface.build(mode).triangles(), expected):
        return wrong
    device = surface.device
    view, projection = Camera().matrices(surface.source.grid.corners(), 1.0)
    with RenderTarget(device, _PICTURE, transparent=True) as target:
        target.begin()
        with device.primitives:
            surface.draw(view, projection, mode)
        covered = np.asarray(target.image())[::-1, :, 3] > 0
    if (drawn := device.primitives_drawn()) != len(expected.positions):
        return f"drew {drawn:,} triangles, not {len(expected.positions):,}"
    if not covered.any() or (covered & ~_outline(expected, view @ projection)).any():
        return "the picture is not where the triangles are"
    return None


def _outline(expected: Expected, to_clip: Array) -> Array:
    """Mark the pixels next to any vertex, which cover the triangles, as those are smaller."""
    clip = expected.positions.reshape(-1, 3) @ to_clip[:3] + to_clip[3]
    x, y = ((clip[:, :2] / clip[:, 3:] + 1) / 2 * _PICTURE).astype(np.intp).T
    near = np.zeros(np.add(_PICTURE[::-1], 2), bool)
    for down, across in np.ndindex(3, 3):
        near[y + down, x + across] = True
    return near[1:-1, 1:-1]


def _corners(found: Array, expected: Expected) -> str | None:
    if len(found) != len(expected.positions):
        return f"{len(found):,} triangles, not {len(expected.positions):,}"
    return _differences("corners", found, expected.positions, _POSITION_TOLERANCE)


def _differences(what: str, found: Array, expected: Array, tolerance: float) -> str | None:
    errors = abs(found - expected).max(axis=-1)
    if wrong := int((~(errors <= tolerance)).sum()):
        return f"{wrong:,} of {errors.size:,} {what} are off, by up to {errors.max():.3g}"
    return None


def topology_fault(device: Device) -> str | None:
    """Check that a saddle at the level joins two corners of a cell, and one just below does not.

    Only the shaders of the trilinear topology need double precision.
    """
    options = Options(SourceOptions(closed=True), LevelOptions(0), LiveOptions(topology=TRILINEAR))
    for corner, strength, joint in (((0, 1, 1), 1, "face"), ((1, 1, 1), 3, "tunnel")):
        for nudge, expected in ((1, 1), (_NUDGE, 2)):
            data = np.full((2, 2, 2), -_SCALE, np.float32)
            data[0, 0, 0] = data[corner] = strength * nudge * _SCALE
            with FilteredSurface.open(device, Request.read(data, options)) as surface:
                mesh = surface.mesh()
            if not mesh.is_watertight or not (abs(mesh.vertices - 0.5) <= 0.5).all():
                return f"the mesh at a {joint} is not closed within its cell"
            if (found := len(mesh.split())) != expected:
                return f"{found} pieces at a {joint}, not {expected}"
    return None


TRIALS: dict[str, Trial] = {"mesh": _mesh} | {
    mode: functools.partial(_mode, mode) for mode in MODE_NAMES
}
