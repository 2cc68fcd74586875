"""Taubin smoothing, as sparse products on the GPU."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.errors import check_memory
from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.core.progress import track
from mcubes_gpu.filters.volume_preservation import preserve_volumes
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import read_array
from mcubes_gpu.marching_cubes.classifier import Classifier
from mcubes_gpu.marching_cubes.indexed import BrickMesh, read_piece
from mcubes_gpu.parallel.sparse import Product, as_texels

_BYTES_A_FACE = 250


class Border(NamedTuple):
    """The vertices on the volume's outermost samples, and those of them that belong to caps."""

    pinned: NDArray[np.intp]
    caps: NDArray[np.intp]


def smoothed_piece(cells: Classifier, iterations: int) -> Mesh:
    """The mesh of a classified surface."""
    piece = read_piece(cells, rim=iterations > 0)
    if not iterations:
        return piece.mesh
    return smoothed(cells.device, piece.mesh, on_border(piece, cells.source.grid.shape), iterations)


def on_border(piece: BrickMesh, shape: tuple[int, int, int]) -> Border:
    starts, along = piece.edges[:, :3], piece.edges[:, 3:] == np.arange(3)
    last = np.subtract(shape, 1)
    caps = (along & ((starts < 0) | (starts == last))).any(axis=1)
    in_a_face = (~along & ((starts == 0) | (starts == last))).any(axis=1)
    return Border(piece.rim[caps | in_a_face], piece.rim[caps])


def smoothed(device: Device, mesh: Mesh, border: Border, iterations: int) -> Mesh:
    """Move all but the pinned vertices. Caps keep their normals too."""
    if not len(mesh.faces):
        return mesh
    check_memory(_BYTES_A_FACE * len(mesh.faces), "Smoothing, which takes the whole mesh,")
    pinned, caps = border
    free = np.ones(len(mesh.vertices), bool)
    free[pinned] = False
    start = (mesh.vertices - mesh.vertices.mean(axis=0, dtype=np.float64)).astype(np.float32)
    moves = (_taubin(device, start, mesh.faces, free, iterations) - start) * free[:, None]
    result = preserve_volumes(mesh, moves, free, closed=len(caps) > 0)
    result.normals[caps] = mesh.normals[caps]
    return result


def _steps(rounds: int) -> tuple[float, float]:
    """Towards the neighbours' mean, and then a little further away from it.

    Each round swells the longest waves by the square of that little, so many rounds get less.
    """
    return 0.5, -0.5 - min(0.03, (0.05 / rounds) ** 0.5)


def _taubin(
    device: Device, start: NDArray[Any], faces: NDArray[Any], free: NDArray[np.bool_], rounds: int
) -> NDArray[Any]:
    from scipy import sparse

    # Around a vertex that is off the border, the faces' sides lead once to each neighbour.
    tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    tails, heads = tails[free[tails]], heads[free[tails]]
    shares = 1 / np.bincount(tails, minlength=len(start)).astype(np.float32)[tails]
    towards_mean = sparse.csr_array((shares, (tails, heads)), shape=(len(start),) * 2)
    with device.arena() as arena:
        products = []
        for step in _steps(rounds):
            matrix = step * towards_mean + sparse.diags_array((1 - step * free).astype(np.float32))
            products.append(Product(device, arena, matrix.data, matrix.indices, matrix.indptr))
        here, there = arena.array_of(as_texels(start)), arena.array(len(start), 4)
        for _ in track(range(rounds), "Smoothing"):
            products[0].multiply(here, there)
            products[1].multiply(there, here)
        return read_array(here, len(start)).view(np.float32)[:, :3]
