"""Growing, shrinking and hollowing a mesh, by meshing its signed distances at another level."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mcubes_gpu.bricks.mesher import Mesher, welded_mesh
from mcubes_gpu.bricks.plan import planned
from mcubes_gpu.core import Floats, InputError, Mask, warn
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.cavities import without_cavities
from mcubes_gpu.filters.pieces import Pieces
from mcubes_gpu.formats.units import Length, in_unit, length_of
from mcubes_gpu.geometry import Grid, Mesh, Resolution, extent_of
from mcubes_gpu.geometry.renumbering import end_to_end, take
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.marching_cubes.placement import edge_margins
from mcubes_gpu.proximity.closing import closed
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.samples.lipschitz import LipschitzBound
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.composite import MeshSource
from mcubes_gpu.sources.mesh_grid import DEFAULT_MESH_RESOLUTION, grid_around
from mcubes_gpu.sources.probing import distances

_NEAR_ENOUGH = 0.01  # cells: a vertex that is further from the true surface is moved onto it
_BISECTIONS = 7
_LEAST_WALL, _NOTABLE_WALL = 0.96, 1.25  # shares of the wall that was asked for
_SPECK_WALLS, _SPECK_CELLS, _SPECK_SHARE = 2, 3, 0.01


@dataclass(frozen=True)
class DistanceFilter(Filter):
    length: float | str | Length
    resolution: Resolution = DEFAULT_MESH_RESOLUTION
    bytes_per_face = 1200

    def __post_init__(self) -> None:
        object.__setattr__(self, "length", length_of(self.title[2:], self.length))
        Grid.spanning(np.zeros(3), np.ones(3), self.resolution)

    def check(self, space: str | None, unit: str | None) -> None:
        in_unit(self.length, unit, space)

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        if not len(mesh.faces):
            return replace(mesh)
        field = MeshField(mesh, mesh.name or "The mesh")
        return self._apply(field, in_unit(self.length, mesh.unit, mesh.space), open_device)

    def _apply(self, field: MeshField, length: float, open_device: OpenDevice) -> Mesh:
        raise NotImplementedError

    def _grid(self, mesh: Mesh, reach: float = 0.0) -> Grid:
        low, high = extent_of(mesh)
        return grid_around(low - reach, high + reach, self.resolution, is_blurred=False)


class Offset(DistanceFilter):
    title = "--offset"

    def _apply(self, field: MeshField, length: float, open_device: OpenDevice) -> Mesh:
        return _surface(field, self._grid(field.mesh, max(length, 0)), length, open_device)


class Hollow(DistanceFilter):
    title = "--hollow"

    def __post_init__(self) -> None:
        super().__post_init__()
        if float(self.length) <= 0:
            raise InputError(f"The wall that hollowing leaves must be positive, not {self.length}.")

    def _apply(self, field: MeshField, length: float, open_device: OpenDevice) -> Mesh:
        grid, name = self._grid(field.mesh), field.name
        if (outside := _own_outside(field, length, open_device)) is None:
            warn(f"{name} is not one closed solid, so hollowing remeshes its outside as one.")
            if not len((outside := _surface(field, grid, 0, open_device)).faces):
                return outside
            field = MeshField(outside, name)
        # A face is flat where the true cavity may bulge. The square of the distance is semiconcave,
        # so over a face it falls by no more than the square of half a cell's diagonal.
        steps = grid.axes.diagonal()
        depth = max(length, math.hypot(_LEAST_WALL * length, *steps / 2))
        if depth > _NOTABLE_WALL * length:
            finer = math.ceil(max(grid.shape) * 2 * steps.max() / length)
            advice = f"For one of {length:.3g}, give a resolution of {finer}."
            warn(f"The wall is {depth:.3g} thick, as the grid is too coarse for less. {advice}")
        cavities = _turned_over(_surface(field, grid, -depth, open_device))
        speck = min((_SPECK_WALLS * depth) ** 3, _SPECK_SHARE * outside.volume)
        speck = max(speck, _SPECK_CELLS**3 * steps.prod())
        pieces = Pieces(cavities)
        volumes = pieces.enclosed()
        cavities = without_cavities(cavities, pieces, (volumes < 0) & (volumes > -speck))
        if not len(cavities.faces):
            warn(f"{name} stays solid: it is nowhere thick enough for a wall of {length:g}.")
            return replace(outside)
        return _with_cavities(outside, cavities)


def _surface(field: MeshField, grid: Grid, level: float, open_device: OpenDevice) -> Mesh:
    """Mesh the distances at a level. The result has the name and colours of the field's mesh."""
    source = MeshSource(field, grid, LipschitzBound(1, 0))
    mesher = Mesher.local()
    source.load()
    mesh = welded_mesh(planned(source, Settings(level), source.box, None, mesher.sizes), mesher)
    _move_onto_level(mesh, field, grid, level, open_device)
    # A sheet that is thinner than a cell breaks into crumbs, which only the grid has made.
    if (pieces := Pieces(mesh)).count > 1:
        volumes = pieces.volumes(pieces.centred(mesh.vertices), np.ones(pieces.count, bool))
        mesh = pieces.only(abs(volumes) >= np.linalg.det(grid.axes))
    return _styled_like(field, mesh, open_device)


def _styled_like(field: MeshField, mesh: Mesh, open_device: OpenDevice) -> Mesh:
    given = field.mesh
    colors = None if given.colors is None else field.colors.at(open_device(), mesh.vertices)
    placed = replace(mesh, unit=given.unit, space=given.space, up=given.up, colors=colors)
    return replace(placed, name=given.name, color=given.color, opacity=given.opacity)


def _move_onto_level(
    mesh: Mesh, field: MeshField, grid: Grid, level: float, open_device: OpenDevice
) -> None:
    """Bisect the grid edges on which the distance is far from linear, as it is in a crease."""
    errors = distances(field, mesh.vertices, open_device) - level
    chosen = np.flatnonzero(abs(errors) > _NEAR_ENOUGH * grid.axes.diagonal().min())
    indices = grid.to_indices(mesh.vertices[chosen].astype(np.float64))
    along = np.eye(3)[abs(indices - indices.round()).argmax(axis=1)]
    starts = np.where(along, np.floor(indices), indices.round())

    def is_inside(shares: Floats) -> Mask:
        points = grid.to_world(starts + along * shares[:, None])
        return distances(field, points, open_device) < level

    shares, begins_inside = np.full(len(chosen), 0.5), is_inside(np.zeros(len(chosen)))
    for halving in range(_BISECTIONS):
        shares += np.where(is_inside(shares) == begins_inside, 0.25, -0.25) / 2**halving
    margins = along @ edge_margins(grid)
    moved = grid.to_world(starts + along * shares.clip(margins, 1 - margins)[:, None])
    # Rounding may put an end on the other side than its sample was, which misleads the search.
    is_nearer = abs(distances(field, moved, open_device) - level) < abs(errors[chosen])
    moved = np.where(along, moved, mesh.vertices[chosen])
    mesh.vertices[chosen[is_nearer]] = moved[is_nearer]


def _own_outside(field: MeshField, wall: float, open_device: OpenDevice) -> Mesh | None:
    """Return the mesh, closed and facing outward, or None if a cavity could not be put in it."""
    mesh, distance = field.mesh, field.distance
    depths = -distances(field, distance.buried, open_device)
    if not distance.facing or (depths > wall / 2).any():
        return None
    if not mesh.is_watertight:
        vertices, faces, caps, _ = closed(mesh.vertices.astype(np.float64), mesh.faces)
        points, faces = vertices.astype(mesh.vertices.dtype), np.concatenate([faces, caps])
        mesh = _styled_like(field, Mesh(points, faces.astype(np.int32)), open_device)
    if not mesh.is_watertight:
        return None
    return mesh if distance.facing > 0 else _turned_over(mesh)


def _turned_over(mesh: Mesh) -> Mesh:
    return replace(mesh, faces=np.ascontiguousarray(mesh.faces[:, ::-1]), normals=-mesh.normals)


def _with_cavities(outside: Mesh, cavities: Mesh) -> Mesh:
    """Join the two. The cavities get none of the outside's values, and no creases."""
    count, own = len(cavities.vertices), cavities.vertices
    inner = take(outside, np.zeros(count, np.intp), cavities.faces)
    inner.vertices, inner.normals, inner.colors = own, cavities.normals, cavities.colors
    inner.values = None if outside.values is None else np.full(count, np.nan)
    inner.creases = None if outside.creases is None else np.zeros(count, np.uint8)
    wide = np.result_type(outside.vertices, own)
    return end_to_end([replace(m, vertices=m.vertices.astype(wide)) for m in (outside, inner)])
