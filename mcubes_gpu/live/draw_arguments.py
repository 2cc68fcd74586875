"""Checking the arguments of `Isosurface.draw`: matrices, and a colour or a shader."""

from collections.abc import Mapping
from typing import Any

from mcubes_gpu.core import Floats, InputError, finite_array
from mcubes_gpu.core.arrays import by_columns
from mcubes_gpu.geometry import color_of
from mcubes_gpu.gl import AS_THE_CALLER_BLENDS, Material
from mcubes_gpu.marching_cubes.triangles import Shading

_MATRIX_SHAPES = [(4, 4), (1, 4, 4), (16,), (1, 16), (16, 1)]


def matrix_of(name: str, given: Any) -> Floats:
    """Return a 4x4 matrix for row vectors, as pyrr's are."""
    complaint = f"{name} must be a 4x4 matrix of finite numbers, as pyrr or PyGLM makes them."
    matrix = finite_array(by_columns(given), _MATRIX_SHAPES, complaint).reshape(4, 4)
    if name != "projection" and matrix[3].tolist() == [0, 0, 0, 1] and matrix[:3, 3].any():
        raise InputError(
            f"{name} seems to be transposed: its translation is in its last column. Give "
            f"PyGLM's matrix itself, or an array's .T"
        )
    return matrix


def shading_of(color: Any, fragment_shader: Any, uniforms: Any) -> Shading:
    if fragment_shader is None:
        if uniforms:
            raise InputError("uniforms are for a fragment_shader, and none is given.")
        if color is None:
            return Shading()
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
