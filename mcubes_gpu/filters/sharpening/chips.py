"""Finding chips: the specks that sampling cuts off a knife edge, and the rebuilt edge covers."""

import numpy as np

from mcubes_gpu.core import Array, Mask
from mcubes_gpu.core.arrays import components

from .edges import BENT
from .edits import NONE
from .vectors import dot
from .vertices import Vertices, sides_of, touching

_MAX_VERTICES = 40  # about as many as surround one sample, once its creases are split


def chips(verts: Vertices, faces: Array, pairs: Array) -> Mask:
    """Mask the vertices of the small closed pieces that cross a larger one, and face the same way.

    `pairs` has the (6, n) vertices of the faces that cross. A grain that only lies against a
    surface faces the other way there, so it is no chip.
    """
    pieces = components(len(verts), faces[:2].ravel(), faces[1:].ravel())
    is_small = np.bincount(pieces) <= _MAX_VERTICES
    tails, heads = sides_of(touching(faces, is_small[pieces]))
    is_small[pieces[tails[~np.isin(tails << 32 | heads, heads << 32 | tails)]]] = False

    pairs = pairs[:, (pairs != NONE).all(axis=0)]
    normals, both = verts.normals[:, pairs], pieces[pairs[::3]]
    is_flush = dot(normals[:, :3, None], normals[:, None, 3:]).max(axis=(0, 1)) > BENT
    return np.isin(pieces, both[is_flush & is_small[both] & ~is_small[both[::-1]]])
