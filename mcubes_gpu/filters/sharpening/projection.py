"""Projecting the vertices of marching cubes onto the true surface, and finding their planes."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask, track
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.mesh import ON_CAP

from .field import CLOSE, FieldProbe
from .vectors import dot, length, unit
from .vertices import CAP, SMOOTH, UNRESOLVED, Vertices, sides_of, touching

_CHUNK = 1 << 14  # vertices at a time, so that temporaries stay in the cache
_TRIALS = 200  # vertices at which to test whether the field has a gradient
_NUDGES = 0.06 * np.array([(0.9, 0.35, -0.25), (-0.3, 0.8, 0.5), (0.45, -0.4, 0.8)])
_MAX_NUDGE = 0.4
_OFFSETS = (np.zeros(3), *_NUDGES, *-_NUDGES, *4 * _NUDGES, *-4 * _NUDGES)
# Each try at a nudge starts a share of the way to the neighbours' mean, plus an offset.
_STARTS = [(0, np.zeros(3)), *((0.5, offset) for offset in _OFFSETS)]


class VertexStore:
    """Holds all of a mesh's vertices compactly, and converts the few that are needed to cells."""

    def __init__(self, mesh: Mesh, field: FieldProbe) -> None:
        self.field, self.positions = field, mesh.vertices.copy()  # positions are in world units
        stretch = (field.spacing / field.spacing.max()).astype(np.float32)
        self.normals = np.multiply(mesh.normals.T, stretch, order="C")
        self.kinds = np.where(mesh.border == ON_CAP, CAP, UNRESOLVED)

    def take(self, numbers: Array) -> Vertices:
        field, shape = self.field, (3, *numbers.shape)
        points = field.in_cells(self.positions.take(numbers.ravel(), axis=0))
        free = field.free_axes(points)
        points, normals = points.reshape(shape), unit(self.normals.take(numbers, axis=1))
        return Vertices(points, normals.astype(float), free.reshape(shape), self.kinds[numbers])

    def grow(self, count: int) -> None:
        self.positions = np.pad(self.positions, ((0, count), (0, 0)))
        self.normals = np.pad(self.normals, ((0, 0), (0, count)))
        self.kinds = np.pad(self.kinds, (0, count))

    def put(self, numbers: Array, verts: Vertices) -> None:
        self.positions[numbers] = self.field.in_world(verts.points).T
        self.normals[:, numbers], self.kinds[numbers] = verts.normals, verts.kinds


class _Edges:
    """The vertices' grid edges, less their margins. A vertex within a cell gets a zero axis."""

    def __init__(self, points: Array, margins: Array) -> None:
        offsets = (points - np.rint(points)).astype(np.float32)
        is_off = abs(offsets) > (margins / 2).astype(np.float32)
        self.axes = (is_off & (is_off.sum(axis=0, dtype=np.uint8) == 1)).astype(np.float32)
        share, margin = dot(offsets, self.axes), margins[:, 0].astype(np.float32) @ self.axes
        share += share < 0
        self.back, self.forth = margin - share, 1 - margin - share  # how far each may move


def by_position(mesh: Mesh, chosen: Mask) -> Indices:
    """Return the chosen vertices' numbers, in an order that does not depend on those numbers."""
    numbers = np.flatnonzero(chosen)
    return numbers[np.lexsort(mesh.vertices[numbers].T)]


def projected_vertices(mesh: Mesh, field: FieldProbe) -> VertexStore:
    """Project each vertex along its grid edge. Those on creases or in cells stay UNRESOLVED."""
    vertices = VertexStore(mesh, field)
    kinds, spacing = vertices.kinds, field.spacing.astype(np.float32)
    for start in track(range(0, len(kinds), _CHUNK), "Finding the true surface"):
        part = slice(start, start + _CHUNK)
        points, outward = field.in_cells(mesh.vertices[part]), vertices.normals[:, part]
        moves, outward[:], is_done = _step(field, points, outward)
        vertices.positions[part] += (moves * spacing).T
        np.putmask(kinds[part], is_done, SMOOTH)

    rest = by_position(mesh, kinds == UNRESOLVED)
    if len(rest) > (kinds == SMOOTH).sum():
        tried = vertices.take(rest[:: -(-len(rest) // _TRIALS)])
        field.choose_method(_bisected(field, tried), tried.normals)
    for start in track(range(0, len(rest), _CHUNK), "Finding the true surface"):
        numbers = rest[start : start + _CHUNK]
        vertices.put(numbers, _solved(field, vertices.take(numbers)))
    return vertices


def nudge(verts: Vertices, field: FieldProbe, faces: Array, chosen: Mask) -> None:
    """Move chosen UNRESOLVED vertices to a nearby plane, looking first towards their neighbours.

    Where a crease passes through a sample, several vertices all but coincide on it. Their
    neighbours draw them apart, each to its own side.
    """
    tails, heads = sides_of(touching(faces, chosen & (verts.kinds == UNRESOLVED)))
    sums = [np.bincount(tails, row[heads] - row[tails], len(verts)) for row in verts.points]
    pulls = np.array(sums) / np.bincount(tails, minlength=len(verts)).clip(1)
    for share, offset in _STARTS:
        if not len(active := np.flatnonzero(chosen & (verts.kinds == UNRESOLVED))):
            return
        own = verts.take(active)
        start = own.points + (share * pulls[:, active] + offset[:, None]) * own.free
        points, normals, found = field.projected(start, own.normals, own.free)
        found &= length(points - own.points) < _MAX_NUDGE
        moved = active[found]
        verts.points[:, moved], verts.normals[:, moved] = points[:, found], normals[:, found]
        verts.kinds[moved] = SMOOTH


def _step(field: FieldProbe, points: Array, outward: Array) -> tuple[Array, Array, Mask]:
    """Take a Newton step along each edge. Return the moves, the normals, and which converged."""
    edges = _Edges(points, field.margins)
    distances, normals, is_linear = field.tangent_planes(points, outward)
    slopes = dot(normals, edges.axes)
    leads_out = is_linear & (slopes * dot(outward, edges.axes) > 0)
    moves = np.divide(-distances, slopes, np.zeros_like(slopes), where=leads_out)
    is_done = leads_out & (abs(moves) < CLOSE)
    moves = np.minimum(np.maximum(moves, edges.back), edges.forth)
    return edges.axes * moves, np.where(is_done, normals, outward), is_done


def _solved(field: FieldProbe, own: Vertices) -> Vertices:
    """Take another Newton step. Where that fails, bisect and then take a last one."""
    for bisects in (False, True) if field.has_gradient else (True,):
        some = own.take(active := np.flatnonzero(own.kinds == UNRESOLVED))
        start = _bisected(field, some) if bisects else some.points
        moves, own.normals[:, active], is_done = _step(field, start, some.normals)
        own.points[:, active] = np.where(is_done, start + moves, start)
        own.kinds[active[is_done]] = SMOOTH
    return own


def _bisected(field: FieldProbe, own: Vertices) -> Array:
    edges = _Edges(own.points, field.margins)
    rises = dot(own.normals, edges.axes) > 0  # normals point to an edge's outside end
    ends = np.where(rises, (edges.back, edges.forth), (edges.forth, edges.back))
    inner, outer = (own.points + edges.axes * end for end in ends)
    return np.asarray(inner + field.crossings(inner, outer) * (outer - inner))
