"""The vertex colours of a mesh file, which programs write to several scales."""

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import DEFAULT_COLOR
from mcubes_gpu.geometry.colors import OVERSHOOT


def file_colors(rows: Array, written_as: np.dtype | None = None) -> Array | None:
    """Scale (n, 3) numbers to run from 0 to 1, or return None if they are no colours.

    Unsigned integers fill their type's range. Other numbers run to 1, or else to 255. A row of NaN
    is a vertex that has no colour, in a file where others have one.
    """
    is_lacking = np.asarray(np.isnan(rows).any(axis=1))
    if not len(known := rows[~is_lacking]) or known.min() < -OVERSHOOT:  # they may be normals
        return None
    kind, most = rows.dtype if written_as is None else written_as, known.max()
    if kind.kind == "u" and (kind.itemsize == 1 or most > 255):
        full = np.iinfo(kind).max
    else:
        full = 1 if most < 2 else 255
    if most > max(full, 2):
        return None
    return np.where(is_lacking[:, None], DEFAULT_COLOR, (rows / full).clip(0, 1))
