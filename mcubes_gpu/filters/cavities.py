"""Filling sealed cavities.

A cavity is a closed piece that faces inward. Another piece lies in it if a ray from one of its
vertices crosses the cavity's wall an odd number of times. To keep the time linear, a ray is tested
only against cavities whose boxes hold its start, and only against the faces in its own column.
"""

import itertools

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices, Mask
from mcubes_gpu.core.arrays import runs
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.pieces import Pieces
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import OpenDevice


class Fill(Filter):
    title, bytes_per_face = "--fill", 300

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        pieces = Pieces(mesh)
        return without_cavities(mesh, pieces, pieces.enclosed() < 0)


def without_cavities(mesh: Mesh, pieces: Pieces, removed: Mask) -> Mesh:
    """Remove the pieces that are marked, and all those that lie within them."""
    if removed.any() and not removed.all():
        others, walls = np.flatnonzero(~removed), removed[pieces.of_face]
        points = mesh.vertices.astype(np.float64)
        cavities = (np.cumsum(removed) - 1)[pieces.of_face[walls]]
        corners = points[mesh.faces[walls].T]
        removed[others] = _within(points[pieces.members[others]], corners, cavities)
    return pieces.only(~removed)


def _within(starts: Floats, corners: Floats, cavities: Indices) -> Mask:
    """Test whether each start is in any cavity, given each face's corners and its cavity."""
    face_lows, face_highs = corners.min(axis=0), corners.max(axis=0)
    count = cavities.max() + 1
    lows, highs = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    for axis in range(3):
        np.minimum.at(lows[:, axis], cavities, face_lows[:, axis])
        np.maximum.at(highs[:, axis], cavities, face_highs[:, axis])
    rays, holders = _in_boxes(starts, lows, highs)

    # Each cavity's box is cut into about as many columns along z as it has rays.
    loads = np.minimum(np.bincount(holders, minlength=count), np.bincount(cavities))
    sides = np.ceil(np.sqrt(loads)).astype(np.intp)
    first_columns = np.cumsum(sides**2) - sides**2

    def cells(places: Floats, of: Indices) -> Array:
        shares = (places - lows[of])[:, :2] / (highs - lows)[of, :2]
        return np.array(np.minimum(shares * sides[of, None], sides[of, None] - 1), np.intp)

    def columns(cell: Array, of: Indices) -> Array:
        return first_columns[of] + cell[:, 0] * sides[of] + cell[:, 1]

    ray_columns = columns(cells(starts[rays], holders), holders)
    order = np.argsort(ray_columns)
    ends = np.searchsorted(ray_columns[order], np.arange((sides**2).sum() + 1))

    tried = np.flatnonzero(sides[cavities])
    first, last = (cells(end[tried], cavities[tried]) for end in (face_lows, face_highs))
    spans = last - first + 1
    covering, steps = runs(spans.prod(axis=1))
    offsets = np.column_stack(np.divmod(steps, spans[covering, 1]))
    covered = columns(first[covering] + offsets, cavities[tried[covering]])
    meetings, steps = runs(np.diff(ends)[covered])
    pairs, met = order[ends[covered[meetings]] + steps], tried[covering[meetings]]

    crossed = _crosses(corners[:, met] - starts[rays[pairs]])
    is_odd = np.bincount(pairs[crossed], minlength=len(rays)) % 2 == 1
    return np.bincount(rays[is_odd], minlength=len(starts)) > 0


def _in_boxes(points: Floats, lows: Floats, highs: Floats) -> tuple[Indices, Indices]:
    from scipy.spatial import KDTree

    radii = (highs - lows).max(axis=1) / 2
    near = KDTree(points).query_ball_point((lows + highs) / 2, radii, p=np.inf)
    boxes = np.repeat(np.arange(len(lows)), list(map(len, near)))
    which = np.fromiter(itertools.chain.from_iterable(near), np.intp)
    held = ((lows[boxes] < points[which]) & (points[which] < highs[boxes])).all(axis=1)
    return which[held], boxes[held]


def _crosses(corners: Floats) -> Mask:
    """Test whether the ray from the origin along +z crosses each of the (3, n, 3) faces."""
    x, y, z = np.moveaxis(corners, 2, 0)
    next_x, next_y = x[[1, 2, 0]], y[[1, 2, 0]]
    areas = x * next_y - y * next_x
    # A ray through an edge or a vertex is perturbed to one side, the same for every face.
    sides = np.sign(np.where(areas != 0, areas, np.where(y != next_y, y - next_y, next_x - x)))
    heights = (areas * z[[2, 0, 1]]).sum(axis=0) * sides[0]
    return np.asarray((abs(sides.sum(axis=0)) == 3) & (heights > 0))
