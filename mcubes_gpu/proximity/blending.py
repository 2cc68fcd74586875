"""Carrying a mesh's vertex colours to other points, each from the nearest place on the mesh."""

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import Mesh, extent_of
from mcubes_gpu.gl import Device, Pass, run_over_rows
from mcubes_gpu.parallel.sparse import as_texels

from .tree import tree_of

_FOUND = np.dtype([("face", "u4"), ("weights", "f4", 3)])


class NearestColors:
    """This has a tree of its own, since the one for distances has capped and cut the faces."""

    def __init__(self, mesh: Mesh) -> None:
        assert mesh.colors is not None
        low, high = extent_of(mesh)
        self._centre, self._scale = (low + high) / 2, (high - low).max() / 2 or 1.0
        self._tree = tree_of(self._scaled(mesh.vertices)[mesh.faces])
        self._faces, self._colors = mesh.faces, mesh.colors

    def at(self, device: Device, points: Array) -> Array:
        code, tree = Pass("proximity/nearest.pass.glsl"), self._tree
        rows = {"points": as_texels(self._scaled(points))}

        def search() -> Array:
            with device.arena() as arena:
                inputs = {"mc_trees": arena.array_of(tree.texels), "tree": tree.header()}
                return run_over_rows(device, code, inputs, rows, {"found": _FOUND})[0]

        found = device.call(search)
        corners = self._colors[self._faces[found["face"]]]
        return np.asarray(np.einsum("ij,ijk->ik", found["weights"], corners))

    def _scaled(self, points: Array) -> Array:
        return np.asarray((points - self._centre) / self._scale, np.float32)
