"""Decimation by half-edge collapses, which keeps the topology and stays near the original.

    proposals       Each vertex picks a neighbour that it can collapse into with no face flipping.
    conflicts       The cheapest collapses are chosen, no two of them neighbours.
    rounds          Each must meet the link condition, and keep its new edges near the original.
    distances       Every removed vertex must stay near a face.
    intersections   No new face may cross another.

The tests run in shaders/filters. The result's vertices are a subset of the original's.
"""

import numbers
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcubes_gpu.core import Array, InputError, finite, track, warn
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.pieces import Pieces, renumbered
from mcubes_gpu.filters.walls import Joined
from mcubes_gpu.geometry import Mesh, extent_of, take
from mcubes_gpu.geometry.mesh import with_new_normals
from mcubes_gpu.gl import Device, OpenDevice

from .intersections import Intersections
from .rounds import Collapser

MAX_FACES = 1 << 26  # the most whose corners fit a texture
_EXTENT = 1024  # meshes are scaled to this size, so that a length's fourth power fits float32
_ROUNDING = _EXTENT * 2.0**-22


@dataclass(frozen=True)
class Simplify(Filter):
    triangles: int | None = None
    tolerance: float | None = None
    title, bytes_per_face = "Simplifying", 480

    def __post_init__(self) -> None:
        count = self.triangles
        if count is not None and not (isinstance(count, numbers.Integral) and count >= 1):
            raise InputError(f"triangles is a count, a whole number from 1 up, not {count!r}.")
        if self.tolerance is not None and finite("tolerance", self.tolerance) < 0:
            raise InputError(f"tolerance is a distance, and cannot be negative: {self.tolerance}.")

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        """Simplify the meshes to `triangles` in total, keeping shared walls shared."""
        if (count := sum(len(mesh.faces) for mesh in meshes)) <= (self.triangles or 0):
            return list(map(replace, meshes))
        if count > MAX_FACES:
            raise InputError(f"Simplifying takes up to {MAX_FACES:,} triangles, not {count:,}.")
        self.check_memory(meshes)
        joined = Joined.of(meshes)
        pieces, device = Pieces(joined.mesh), open_device()
        faces = device.call(lambda: self._collapsed(device, joined, pieces))
        if self.tolerance is None and len(faces) > (self.triangles or 0):
            warn(
                f"Simplifying stopped at {len(faces):,} triangles, not {self.triangles:,}: fewer "
                f"would change the topology, turn a face over or make faces cross. Every piece "
                f"and handle needs some, so try --min-volume, --largest or --fill first."
            )
        return list(_parts(meshes, joined, faces[:, :3], pieces.members[faces[:, 3]]))

    def _collapsed(self, device: Device, joined: Joined, pieces: Pieces) -> Array:
        vertices, scale = _texels(joined)
        faces = np.empty((len(joined.mesh.faces), 4), np.int32)
        faces[:, :3], faces[:, 3] = joined.first_twins[joined.mesh.faces], pieces.of_face
        volumes = np.nan_to_num(pieces.enclosed()) * scale**3
        tolerance = self.tolerance
        if tolerance is not None:
            tolerance = min(max(float(tolerance) * scale - _ROUNDING, _ROUNDING), 8 * _EXTENT)
        intersections = Intersections(device, joined, pieces, faces)
        with device.arena() as arena:
            collapser = Collapser(device, arena, vertices, faces, volumes, tolerance, intersections)
            rounds, reached = collapser.rounds(self.triangles or 0), 0.0
            for percent in track(range(100), self.title):
                while reached < (percent + 1) / 100:
                    reached = next(rounds, 1)
            return collapser.faces


def _texels(joined: Joined) -> tuple[Array, float]:
    """Return the vertices packed for shaders/filters/fans.glsl, and their scale factor."""
    points = joined.mesh.vertices.astype(np.float64)
    low, high = extent_of(joined.mesh)
    if not np.isfinite(extent := (high - low).max()):
        raise InputError("A mesh cannot be simplified unless all its vertices are finite.")
    scale = _EXTENT / 2.0 ** int(np.frexp(extent)[1])
    texels = np.empty((len(points), 4), np.float32)
    texels[:, :3] = (points - (low + high) / 2) * scale
    packed = texels.view(np.uint8)[:, 12:]
    packed[:, :3] = np.rint(127 * with_new_normals(joined.mesh).normals + 128)
    packed[:, 3] = joined.on_wall
    return texels, scale


def _parts(meshes: Sequence[Mesh], joined: Joined, faces: Array, members: Array) -> Iterator[Mesh]:
    """Deal the faces back to their meshes. `members` has a vertex of each face's piece."""
    places = np.empty(len(joined.first_twins), np.int32)
    for mesh, span in zip(meshes, joined.spans, strict=True):
        start, stop = np.searchsorted(members, [span.start, span.stop])  # meshes stay in order
        places[joined.first_twins[span]] = np.arange(len(mesh.vertices))
        own = renumbered(len(mesh.vertices), places[faces[start:stop]])
        yield with_new_normals(take(mesh, *own))
