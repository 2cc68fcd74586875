"""An indexed triangle mesh, with its measurements."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import (
    Array,
    Faces,
    Floats,
    InputError,
    as_array,
    finite,
    on_host,
    one_of,
)
from mcubes_gpu.geometry.colors import (
    DEFAULT_COLORMAP,
    Color,
    ColorScale,
    color_of,
    maps_everything,
    opacity_of,
    vertex_rgb,
)
from mcubes_gpu.geometry.grid import Resolution
from mcubes_gpu.geometry.upright import UPS, up_in

MAX_MESH_VERTICES = 2**31 - 1
FACE_CHUNK = 1 << 15  # faces at a time, so that temporaries stay in the cache
ON_BORDER, ON_CAP = 1, 2  # a vertex on the grid's border; a border vertex that is part of a cap


@dataclass(eq=False, repr=False)
class Mesh:
    """A mesh of triangles that share vertices, wound counter-clockwise as seen from outside.

    `vertices` is (V, 3) float32, or float64 where float32 cannot tell a grid's samples apart well.
    `faces` is (F, 3) int32. `normals` is (V, 3) float32, unit and outward. If the normals are left
    out, they are worked out from the faces.

    `up` is the axis that points up, such as "z" or "-y". Pictures, GLB and 3MF stand the mesh
    upright by it. By default it is z, or in an anatomical `space` the way to the head.
    """

    vertices: NDArray[np.floating[Any]]
    faces: Faces
    normals: NDArray[np.float32] = None  # type: ignore[assignment]
    unit: str | None = None
    space: str | None = None
    name: str | None = None
    color: Color | None = None
    opacity: float = 1.0
    values: Floats | None = None  # another field's value at each vertex
    color_scale: ColorScale | None = None  # turns those values into colours
    creases: NDArray[np.uint8] | None = None  # how many sharp edges meet at each vertex
    border: NDArray[np.uint8] | None = None  # 0, ON_BORDER or ON_CAP, until the filters have run
    up: str = None  # type: ignore[assignment]
    colors: NDArray[np.float32] | None = None  # sRGB at each vertex, which hides `color`

    def __post_init__(self) -> None:
        self.vertices, self.faces = _as_vertices(self.vertices), _as_faces(self.faces)
        self.color = None if self.color is None else color_of(self.color)
        self.colors = None if self.colors is None else vertex_rgb(self.colors, len(self.vertices))
        self.up = up_in(self.space) if self.up is None else one_of("up", self.up, UPS)
        if self.normals is None:
            self.normals = np.zeros(self.vertices.shape, np.float32)
            check_mesh(self)
            self.normals = _normals_from_faces(self, fallback=np.array([0, 0, 1]))
        else:
            self.normals = as_array("normals", self.normals, np.float32)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Mesh":
        """Read an STL, OBJ, PLY, GLB or 3MF file, with its parts in place, welded by position."""
        from mcubes_gpu.formats.meshes.reading import read_mesh_file

        return read_mesh_file(Path(os.path.expanduser(path)))

    @property
    def area(self) -> float:
        return area_and_volume(self)[0]

    @property
    def volume(self) -> float:
        """The enclosed volume, which is meaningful only if the mesh is watertight."""
        return area_and_volume(self)[1]

    @property
    def is_watertight(self) -> bool:
        """True if every edge has exactly two faces, which run along it in opposite directions."""
        edges = np.empty((3, len(self.faces)), np.int64)
        for side in range(3):
            start, end = self.faces[:, side - 1], self.faces[:, side]
            edges[side] = np.minimum(start, end)
            edges[side] <<= 32
            edges[side] |= np.maximum(start, end).astype(np.int64) << 1 | (start < end)
        ordered = edges.ravel()
        ordered.sort()
        one_way, back = ordered[0::2], ordered[1::2]
        paired = len(one_way) == len(back) > 0 and ((one_way ^ back) == 1).all()
        return bool(paired and (back[:-1] < one_way[1:]).all())

    def split(self) -> "list[Mesh]":
        """Return the connected pieces, largest area first."""
        from mcubes_gpu.filters.pieces import split

        return split(self)

    def largest(self) -> "Mesh":
        """Return the connected piece of largest area that is not a cavity in another."""
        from mcubes_gpu.filters.pieces import Largest

        return Largest()(self)

    def filled(self) -> "Mesh":
        """Return the mesh without its sealed cavities, or anything inside them."""
        from mcubes_gpu.filters.cavities import Fill

        return Fill()(self)

    def without_specks(self, volume: float) -> "Mesh":
        """Return the mesh without closed pieces or cavities that enclose less than `volume`."""
        from mcubes_gpu.filters.pieces import WithoutSpecks

        return WithoutSpecks(finite("volume", volume))(self)

    def offset(self, distance: float | str, *, resolution: Resolution = 256) -> "Mesh":
        """Return the mesh grown by a distance, or shrunk if that is negative, as one solid.

        `resolution` is the number of samples along the longest side of the grid that remeshes it.
        """
        from mcubes_gpu.filters.offsetting import Offset

        return Offset(distance, resolution)(self)

    def hollow(self, wall: float | str, *, resolution: Resolution = 256) -> "Mesh":
        """Return the mesh with the same outside, and cavities that leave a wall this thick."""
        from mcubes_gpu.filters.offsetting import Hollow

        return Hollow(wall, resolution)(self)

    def scaled(self, size: float | str) -> "Mesh":
        """Scale about the origin: by a factor, or until the longest side is such as "80mm"."""
        from mcubes_gpu.filters.scaling import Scale

        return Scale(size)(self)

    def simplify(self, triangles: int | None = None, *, tolerance: float | None = None) -> "Mesh":
        """Return a decimated mesh of the same topology, stopping at the first limit reached.

        Args:
            triangles: how many faces to keep.
            tolerance: how far, in the mesh's unit, an original vertex may be from the result.
        """
        from mcubes_gpu.filters.simplification import Simplify

        if triangles is None and tolerance is None:
            raise InputError("Give simplify a number of triangles, a tolerance, or both.")
        return Simplify(triangles, tolerance)(self)

    def styled(
        self, *, name: str | None = None, color: Any = None, opacity: float | None = None
    ) -> "Mesh":
        """Return a copy with this name, colour (any that matplotlib takes) or opacity (0 to 1)."""
        if not isinstance(name, str | None):
            raise InputError(f"A mesh's name is text, not {name!r}.")
        drops_scale = color is not None and maps_everything(self.color_scale)
        return replace(
            self,
            name=self.name if name is None else name,
            opacity=self.opacity if opacity is None else opacity_of(opacity),
            color=self.color if color is None else color_of(color),
            colors=self.colors if color is None else None,
            color_scale=None if drops_scale else self.color_scale,
        )

    def with_colors(self, rgb: Any) -> "Mesh":
        """Return a copy with a colour at each vertex, or with None, a copy that has none.

        `rgb` is a (V, 3) array or tensor of sRGB, as floats from 0 to 1 or as uint8. It may also be
        a function or a `torch.nn.Module` that gives such colours for (N, 3) points.
        """
        from mcubes_gpu.filters.painting import with_colors

        return with_colors(self, rgb)

    def colored_by(
        self,
        source: Any,
        *,
        colormap: Any = DEFAULT_COLORMAP,
        limits: Sequence[float] | None = None,
        threshold: float | None = None,
        title: str | None = None,
    ) -> "Mesh":
        """Return a copy coloured by another field, whose `values` it holds for each vertex.

        Args:
            source: a volume, which is interpolated and gives NaN and grey outside; a scene, a
                formula or a function, which is evaluated; or a (V,) array of the values.
            colormap: a matplotlib colour map, or its name.
            limits: the values at the colour map's ends. By default, the least and the greatest.
            threshold: the mesh keeps its own colour where a value is smaller in size, or NaN.
            title: the colour bar's title. By default it is the name of a file or a formula.
        """
        from mcubes_gpu.filters.color_source import ColorSource
        from mcubes_gpu.filters.coloring import ColorBy

        return ColorBy(ColorSource(source), colormap, limits, threshold, title)(self)

    def save(self, path: str | os.PathLike[str], *, unit: str | None = None) -> None:
        """Write an .stl, .ply, .obj, .glb, .3mf or .html file, replacing any old one atomically.

        `unit` names the coordinates' unit, such as "mm", if the source did not.
        """
        from mcubes_gpu.formats.meshes import save

        save([self], path, unit=unit)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.vertices):,} vertices and {len(self.faces):,} faces>"

    def _repr_html_(self) -> str | None:
        from mcubes_gpu.notebook import turning_view

        return turning_view(self)

    def _repr_png_(self) -> bytes | None:
        from mcubes_gpu.notebook import thumbnail

        return thumbnail(self)


def check_mesh(mesh: Mesh) -> None:
    """Raise if a mesh's arrays are inconsistent, as a user may have made or changed them."""
    vertices, faces, normals = mesh.vertices, mesh.faces, mesh.normals
    if not (vertices.shape == normals.shape and vertices.shape[1:] == faces.shape[1:] == (3,)):
        raise InputError(
            f"A mesh's vertices, faces and normals are (V, 3), (F, 3) and (V, 3), not "
            f"{vertices.shape}, {faces.shape} and {normals.shape}."
        )
    if not np.isfinite(vertices).all():
        raise InputError("A mesh's vertices must all be finite.")
    if len(faces) and not (
        faces.dtype.kind == "i" and 0 <= faces.min() <= faces.max() < len(vertices)
    ):
        raise InputError(f"A mesh's faces must number its {len(vertices):,} vertices, from 0.")


def area_and_volume(mesh: Mesh, apex: Floats | None = None) -> tuple[float, float]:
    """Return the area, and the signed volume of the tetrahedra from `apex` to the faces."""
    area = volume = 0.0
    for corners, crosses in face_crosses(mesh, apex):
        area += float(lengths(crosses).sum()) / 2
        volume += float(np.einsum("ij,ij->i", corners, crosses).sum()) / 6
    return area, volume


def extent_of(mesh: Mesh) -> tuple[Floats, Floats]:
    """Return the bounding box's low and high corners. NumPy reduces single columns faster."""
    low, high = np.array([(along.min(), along.max()) for along in mesh.vertices.T], np.float64).T
    return low, high


def face_crosses(mesh: Mesh, apex: Floats | None = None) -> Iterator[tuple[Floats, Floats]]:
    """Yield each face's first corner and the cross product of its sides, a chunk at a time.

    Corners are relative to `apex`, by default the mesh's centre, for precision far from the origin.
    """
    if not len(mesh.faces):
        return
    if apex is None:
        some = mesh.vertices[:: max(1, len(mesh.vertices) // 999)]
        apex = np.array(some.mean(axis=0, dtype=np.float64))
    for _, corners in face_corners(mesh.vertices, mesh.faces):
        a, b, c = corners - apex
        yield a, np.cross(b - a, c - a)


def face_corners(points: Array, faces: Faces) -> Iterator[tuple[slice, Array]]:
    """Yield each chunk of faces as a slice, with its (3, n, 3) corner positions."""
    for start in range(0, len(faces), FACE_CHUNK):
        chunk = slice(start, start + FACE_CHUNK)
        yield chunk, points.take(faces[chunk].T, axis=0)


def vertex_areas(points: Array, faces: Faces) -> Floats:
    """Return a third of the area around each vertex, as an outward vector."""
    crosses = np.empty((3, len(faces)))
    for chunk, (a, b, c) in face_corners(points.astype(np.float64, copy=False), faces):
        crosses[:, chunk] = np.cross(b - a, c - a).T / 6
    corners = faces.T.astype(np.intp, order="C")
    sums = [sum(np.bincount(corner, part, len(points)) for corner in corners) for part in crosses]
    return np.column_stack(sums)


def with_new_normals(mesh: Mesh) -> Mesh:
    return replace(mesh, normals=_normals_from_faces(mesh, fallback=mesh.normals))


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def _normals_from_faces(mesh: Mesh, fallback: Array) -> NDArray[np.float32]:
    """Average the faces' normals by area. A vertex where they cancel gets `fallback`."""
    areas = vertex_areas(mesh.vertices, mesh.faces)
    sizes = lengths(areas)[:, None]
    return np.where(sizes > 0, areas / np.maximum(sizes, 1e-300), fallback).astype(np.float32)


def _as_vertices(given: Any) -> Array:
    is_single = getattr(given := on_host(given), "dtype", None) == np.float32
    vertices = as_array("vertices", given, np.float32 if is_single else np.float64)
    return vertices if vertices.size else vertices.reshape(0, 3)


def _as_faces(given: Any) -> Array:
    """Convert indices to int32. Anything else is left as it is, for `check_mesh` to refuse."""
    faces = as_array("faces", () if given is None else given)
    if not faces.size:
        return np.empty((0, 3), np.int32)
    if faces.dtype == np.int32 or faces.dtype.kind not in "iu":
        return faces
    return np.where((faces >= 0) & (faces <= MAX_MESH_VERTICES), faces.astype(np.int32), -1)
