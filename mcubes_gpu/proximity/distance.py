"""A mesh, prepared so that shaders can find any point's signed distance from it."""

import numpy as np

from mcubes_gpu.core import InputError, check_memory, warn
from mcubes_gpu.geometry import Mesh, extent_of
from mcubes_gpu.geometry.mesh import check_mesh
from mcubes_gpu.gl import Device, shared_device

from .closing import areas_of, closed
from .exposure import Exposure
from .tree import tree_of

MAX_FACES = 1 << 24
_BYTES_PER_FACE = 1200


class MeshDistance:
    """The trees of one mesh. Their coordinates are measured from `centre`, in units of `scale`.

    The last of `trees` has the closed surfaces, which decide the inside. The first has only the
    boundary of that inside, and any sheets that stand outside it. Most meshes need only one.
    """

    def __init__(self, mesh: Mesh, name: str, device: Device) -> None:
        if len(mesh.faces) > MAX_FACES:
            raise InputError(
                f"Distances are measured from up to {MAX_FACES:,} faces, and {name} has "
                f"{len(mesh.faces):,}. Simplify it first."
            )
        check_memory(_BYTES_PER_FACE * len(mesh.faces), f"Measuring distances from {name}")
        low, high = extent_of(mesh)
        self.centre, self.scale = (low + high) / 2, 2.0 ** np.frexp((high - low).max() / 2)[1]
        points = ((mesh.vertices - self.centre) / self.scale).astype(np.float32)
        surfaces = closed(points.astype(np.float64), mesh.faces)
        if not areas_of(surfaces.vertices[surfaces.faces]).any():
            raise InputError(f"{name} has no face with any area, so it has no distances.")
        whole = tree_of(surfaces.vertices[np.concatenate([surfaces.faces, surfaces.caps])])
        pieces = Exposure(surfaces, whole, device)
        self.trees = [whole] if pieces.are_all_exposed else [tree_of(pieces.exposed), whole]
        self.buried = pieces.buried * self.scale + self.centre  # a point of each buried piece
        self.facing = pieces.facing
        if doubts := pieces.doubts():
            warn(f"{name} has no clear inside. Of its surface, {doubts}.")
        if not pieces.is_exact:
            warn(
                f"{name} crosses itself too often to be cut along every seam, so near its seams "
                f"its distances may be off by up to the size of a face."
            )


class MeshField:
    """A mesh that stands for its signed distances. It is prepared when they are first wanted."""

    def __init__(self, mesh: Mesh, name: str) -> None:
        check_mesh(mesh)
        if not len(mesh.faces):
            raise InputError(f"{name} is empty, so it has no distances.")
        self.mesh, self.name = mesh, name
        self._distance: MeshDistance | None = None

    @property
    def distance(self) -> MeshDistance:
        return self.prepare()

    def prepare(self) -> MeshDistance:
        self._distance = self._distance or MeshDistance(self.mesh, self.name, shared_device())
        return self._distance
