"""GPU smoothing, after Taubin, "A signal processing approach to fair surface design" (1995)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcubes_gpu.core import Array, Mask, track, whole
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.volume_preservation import preserve_volumes
from mcubes_gpu.filters.walls import Joined
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.mesh import ON_CAP
from mcubes_gpu.gl import Device, OpenDevice
from mcubes_gpu.parallel.sparse import Product, as_texels

MAX_ITERATIONS = 10_000


@dataclass(frozen=True)
class Smooth(Filter):
    """Smooths all but the vertices on creases and on the grid's border. Caps keep their normals."""

    rounds: int
    shared_walls: bool
    title, bytes_per_face = "Smoothing", 250

    def __post_init__(self) -> None:
        whole("smooth", self.rounds, MAX_ITERATIONS)

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        if len(meshes) > 1 and not self.shared_walls:
            return super().apply_together(meshes, open_device)
        self.check_memory(meshes)
        if not any(len(mesh.faces) for mesh in meshes):
            return list(meshes)
        joined, device = Joined.of(meshes), open_device()
        mesh, twins = joined.mesh, joined.first_twins
        assert mesh.border is not None
        free, caps = mesh.border == 0, mesh.border == ON_CAP
        is_open = ~free & ~caps.any()
        if mesh.creases is not None:
            free &= mesh.creases == 0
        start = (mesh.vertices - mesh.vertices.mean(axis=0, dtype=np.float64)).astype(np.float32)
        faces, moving = twins.astype(np.int32)[mesh.faces], free & (twins == np.arange(len(twins)))
        end = device.call(lambda: _taubin(device, start, faces, moving, self.rounds))
        moves = np.where(free[:, None], end[twins] - start, 0)
        result = preserve_volumes(joined, moves, free, is_open)
        result.normals[caps] = mesh.normals[caps]
        return [
            replace(part, vertices=result.vertices[span], normals=result.normals[span])
            for part, span in zip(meshes, joined.spans, strict=True)
        ]


def _taubin(device: Device, start: Array, faces: Array, free: Mask, rounds: int) -> Array:
    from scipy import sparse

    # An interior vertex has exactly one half-edge to each neighbour.
    tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    tails, heads = tails[free[tails]], heads[free[tails]]
    shares = 1 / np.bincount(tails, minlength=len(start)).astype(np.float32)[tails]
    towards_mean = sparse.csr_array((shares, (tails, heads)), shape=(len(start),) * 2)
    # A round steps towards the neighbours' mean, then away by a little more to undo the shrinkage.
    # That swells the longest waves by the square of the excess, so many rounds need less of it.
    excess = min(0.03, (0.05 / rounds) ** 0.5)
    with device.arena() as arena:
        products = []
        for step in (0.5, -0.5 - excess):
            own_share = np.where(free, 1 - step, 1).astype(np.float32)
            matrix = step * towards_mean + sparse.diags_array(own_share)
            products.append(Product(device, arena, matrix.data, matrix.indices, matrix.indptr))
        here, there = arena.array_of(as_texels(start)), arena.array(len(start), 4)
        for _ in track(range(rounds), "Smoothing"):
            products[0].multiply(here, there)
            products[1].multiply(there, here)
        return device.read_array(here, len(start)).view(np.float32)[:, :3]
