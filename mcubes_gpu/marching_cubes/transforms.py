"""The matrices that shaders/marching_cubes/project.glsl takes. They multiply row vectors."""

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.gl import Inputs

_UNMOVED: Inputs = {"model": np.eye(4), "model_normal": np.eye(3)}


def transforms(
    view: Floats, projection: Floats, model: Floats | None, anchor: Floats | None
) -> tuple[Inputs, bool]:
    """Return the uniforms for vertices relative to `anchor`, and whether they mirror the view."""
    placing = _UNMOVED
    if model is not None or anchor is not None:
        placed = np.eye(4) if model is None else model.copy()
        if anchor is not None:
            placed[3] += anchor @ placed[:3]
        placing, view = {"model": placed, "model_normal": _for_normals(placed)[0]}, placed @ view
    for_normals, mirrored = _for_normals(view)
    seeing = {"to_view": view, "to_clip": view.dot(projection), "normal_to_view": for_normals}
    return {**placing, **seeing}, mirrored


def _for_normals(matrix: Floats) -> tuple[list[float], bool]:
    """Return the matrix for normals, scaled to at most 1, and whether the given one mirrors.

    The inverse transpose comes from the cofactors, since NumPy is too slow for every draw.
    """
    (a, b, c, _), (d, e, f, _), (g, h, i, _), _ = matrix.tolist()
    cofactors = [
        *(e * i - f * h, f * g - d * i, d * h - e * g),
        *(h * c - i * b, i * a - g * c, g * b - h * a),
        *(b * f - c * e, c * d - a * f, a * e - b * d),
    ]
    mirrored = a * cofactors[0] + b * cofactors[1] + c * cofactors[2] < 0
    scale = (max(map(abs, cofactors)) or 1) * (-1 if mirrored else 1)
    return [cofactor / scale for cofactor in cofactors], mirrored
