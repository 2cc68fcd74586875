"""Finding chips: the specks that sampling cuts off a knife edge, and the rebuilt edge covers.

Removing them halves the length of crease that has to be undone on such an edge.
"""

import numpy as np

from mcubes_gpu.core import Array, Mask
from mcubes_gpu.core.arrays import components

from .edits import NONE
from .field import FieldProbe
from .vectors import dot
from .vertices import Vertices, sides_of, touching

_MAX_VERTICES = 40  # about as many as surround one sample, once its creases are split
_SHARES = np.linspace(0, 0.995, 100)[:, None]  # where the field is probed along a line


def chips(verts: Vertices, field: FieldProbe, faces: Array, pairs: Array) -> Mask:
    """Mask the vertices of the small closed pieces that cross a larger one, and are part of it.

    `pairs` has the (6, n) vertices of the faces that cross. A piece is part of another if a line
    from its centre reaches that one without passing through the true surface.
    """
    pieces = components(len(verts), faces[:2].ravel(), faces[1:].ravel())
    sizes = np.bincount(pieces)
    is_small = sizes <= _MAX_VERTICES
    tails, heads = sides_of(touching(faces, is_small[pieces]))
    is_small[pieces[tails[~np.isin(tails << 32 | heads, heads << 32 | tails)]]] = False

    pairs = pairs[:, (pairs != NONE).all(axis=0)]
    own, ends = pieces[pairs], np.roll(pairs, 3, axis=0)
    own, ends = np.unique(np.array([own, ends])[:, is_small[own] & ~is_small[pieces[ends]]], axis=1)
    centres = np.array([np.bincount(pieces, row) for row in verts.points]) / sizes
    is_solid = np.bincount(pieces, dot(verts.points - centres[:, pieces], verts.normals)) > 0
    lines = (1 - _SHARES) * centres[:, None, own] + _SHARES * verts.points[:, None, ends]
    is_inside = field.is_inside(lines.reshape(3, -1)).reshape(lines.shape[1:])
    return np.isin(pieces, own[(is_inside == is_solid[own]).all(axis=0)])
