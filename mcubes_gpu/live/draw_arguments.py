"""Checking the arguments of `Isosurface.draw`: matrices, and a colour or a shader."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mcubes_gpu.core import Floats, InputError, finite_array
from mcubes_gpu.core.arrays import by_columns
from mcubes_gpu.geometry import color_of
from mcubes_gpu.gl import AS_THE_CALLER_BLENDS, Material
from mcubes_gpu.marching_cubes.triangles import Shading

_MATRIX_SHAPES = [(4, 4), (1, 4, 4), (16,), (1, 16), (16, 1)]
_AFFINE = [0, 0, 0, 1]  # the last column of a matrix that has no perspective
_ROUNDING = 1e-6


def matrix_of(name: str, given: Any) -> Floats:
    """Return a 4x4 matrix for row vectors, as pyrr's are."""
    complaint = f"{name} must be a 4x4 matrix of finite numbers, as pyrr or PyGLM makes them."
    matrix = finite_array(by_columns(given), _MATRIX_SHAPES, complaint).reshape(4, 4)
    if _is_transposed(matrix, name == "projection"):
        raise InputError(
            f"{name} seems to be transposed: its translation is in its last column. Give "
            f"PyGLM's matrix itself, or an array's .T"
        )
    return matrix


def _is_transposed(matrix: Floats, is_projection: bool) -> bool:
    """Return whether the last row has a form that belongs to the last column, which lacks it.

    That column gives w. It is 1 for an affine matrix. In a perspective it is the distance along the
    line of sight, which is a unit vector along which the depth changes too.
    """
    row, column = matrix[3].tolist(), matrix[:, 3].tolist()
    if column == _AFFINE:
        return False
    if row == _AFFINE:  # the simplest perspective is the identity, with a w that depends on z
        return not (is_projection and (matrix[:3, :3] == np.eye(3)).all())
    if not _is_unit(row) or _is_unit(column):
        return False
    depth = matrix[2, :3]
    return bool(np.linalg.norm(np.cross(depth, row[:3])) <= _ROUNDING * np.linalg.norm(depth))


def _is_unit(line: list[float]) -> bool:
    return abs(math.hypot(*line[:3]) - 1) < _ROUNDING


def shading_of(color: Any, fragment_shader: Any, uniforms: Any) -> Shading | None:
    """Return None if the caller leaves the shading to the surface."""
    if fragment_shader is None:
        if uniforms:
            raise InputError("uniforms are for a fragment_shader, and none is given.")
        if color is None:
            return None
        return Shading(defines={"COLORED": 1}, inputs={"paint": color_of(by_columns(color))})
    if color is not None:
        raise InputError("color is for our own shading. Give a fragment_shader its uniforms.")
    if not isinstance(fragment_shader, str) or "main" not in fragment_shader:
        raise InputError(
            f"fragment_shader must be a whole shader's text, with its main(), not "
            f"{fragment_shader!r:.99}."
        )
    if not isinstance(uniforms, Mapping | None):
        raise InputError(f"uniforms must map names to values, not {uniforms!r:.99}.")
    material = Material(fragment_shader, uniforms or {})
    return Shading(defines={"MATERIAL": 1}, blending=AS_THE_CALLER_BLENDS, material=material)
