"""GPU smoothing, after Taubin, "A signal processing approach to fair surface design" (1995)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from mcubes_gpu.core import Array, track, whole
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.pieces import mask_of
from mcubes_gpu.filters.volume_preservation import Volumes
from mcubes_gpu.filters.walls import Joined
from mcubes_gpu.geometry import Mesh, lengths
from mcubes_gpu.geometry.mesh import ON_BORDER, ON_CAP, vertex_areas, with_new_normals
from mcubes_gpu.geometry.welded import border_of
from mcubes_gpu.gl import Device, OpenDevice
from mcubes_gpu.parallel.sparse import Product, as_texels
from mcubes_gpu.proximity.crossings import CrossingTest

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_ITERATIONS = 10_000
_BLUR_ROUNDS = 4
_THIN, _THICK = 0.4, 0.8  # how much of their length the normals keep, on tubes of radius 0.8 and 2


@dataclass(frozen=True)
class Smooth(Filter):
    """Smooths all but the vertices on creases and on the grid's border. Caps keep their normals."""

    rounds: int
    shared_walls: bool
    box: tuple[tuple[float, ...], ...] | None = None  # the corners of an oblique crop
    title, bytes_per_face = "Smoothing", 330

    def __post_init__(self) -> None:
        whole("smooth", self.rounds, MAX_ITERATIONS)

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        if len(meshes) > 1 and not self.shared_walls:
            return super().apply_together(meshes, open_device)
        self.check_memory(meshes)
        if not any(len(mesh.faces) for mesh in meshes):
            return list(meshes)
        meshes = [_with_border(mesh) if mesh.border is None else mesh for mesh in meshes]
        joined, device = Joined.of(meshes), open_device()
        mesh, twins = joined.mesh, joined.first_twins
        assert mesh.border is not None
        free, caps = mesh.border == 0, mesh.border == ON_CAP
        is_open = ~free & ~caps.any()
        if mesh.creases is not None:
            free &= mesh.creases == 0
        start = (mesh.vertices - mesh.vertices.mean(axis=0, dtype=np.float64)).astype(np.float32)
        strengths = _strengths(joined) * free
        faces, own = twins.astype(np.int32)[mesh.faces], twins == np.arange(len(twins))
        end = device.call(lambda: _taubin(device, start, faces, strengths * own, self.rounds))
        moves = np.where(free[:, None], end[twins] - start, 0)
        volumes = Volumes(joined, is_open)
        vertices = volumes.restored(moves, strengths)
        if self.box is not None:
            vertices = _within(self.box, vertices)
        vertices = _without_harm(device, joined, volumes, vertices)
        result = with_new_normals(replace(mesh, vertices=vertices))
        result.normals[caps] = mesh.normals[caps]
        return [
            replace(part, vertices=result.vertices[span], normals=result.normals[span])
            for part, span in zip(meshes, joined.spans, strict=True)
        ]


def _with_border(mesh: Mesh) -> Mesh:
    """Mark the open edges of a file's mesh. Its creases were only guessed, and may be noise."""
    border = np.zeros(len(mesh.vertices), np.uint8)
    border[border_of(mesh.faces)[0]] = ON_BORDER
    return replace(mesh, border=border, creases=None)


def _strengths(joined: Joined) -> Array:
    """Return each vertex's share of a round, which fades to 0 where a part is thin.

    Taubin's filter takes a thin tube for noise, and would crush it. Around such a tube the normals
    cancel when they are blurred, while on a rough wall they do not. Twins get the same share.
    """
    mesh = joined.mesh
    areas = vertex_areas(mesh.vertices, mesh.faces)
    blurred = np.column_stack([areas, lengths(areas)])
    means = _neighbour_means(mesh.faces, len(areas))
    for _ in range(_BLUR_ROUNDS):
        blurred = 0.25 * blurred + 0.75 * (means @ blurred)
    agreement = lengths(blurred[:, :3]) / np.maximum(blurred[:, 3], 1e-300)
    agreement = joined.over_twins(np.add, agreement) / joined.twin_counts
    return np.interp(agreement, [_THIN, _THICK], [0, 1]).astype(np.float32)


def _neighbour_means(faces: Array, count: int) -> "csr_array":
    """Return the matrix that averages each vertex's neighbours."""
    from scipy.sparse import csr_array

    # An interior vertex has exactly one half-edge to each neighbour.
    tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    shares = 1 / np.bincount(tails, minlength=count).astype(np.float32)[tails]
    return csr_array((shares, (tails, heads)), shape=(count, count))


def _taubin(device: Device, start: Array, faces: Array, strengths: Array, rounds: int) -> Array:
    from scipy.sparse import diags_array

    means = _neighbour_means(faces, len(start))
    # A round steps towards the neighbours' mean, then away by a little more to undo the shrinkage.
    # That swells the longest waves by the square of the excess, so many rounds need less of it.
    excess = min(0.03, (0.05 / rounds) ** 0.5)
    with device.arena() as arena:
        products = []
        for steps in (0.5 * strengths, (-0.5 - excess) * strengths):
            matrix = diags_array(steps) @ means + diags_array(1 - steps)
            products.append(Product(device, arena, matrix.data, matrix.indices, matrix.indptr))
        here, there = arena.array_of(as_texels(start)), arena.array(len(start), 4)
        for _ in track(range(rounds), "Smoothing"):
            products[0].multiply(here, there)
            products[1].multiply(there, here)
        return device.read_array(here, len(start)).view(np.float32)[:, :3]


def _within(box: Sequence[Sequence[float]], vertices: Array) -> Array:
    """Put back on a box the few vertices that have moved just beyond it."""
    with np.errstate(over="ignore"):
        low, high = np.array(box, vertices.dtype)
    # Rounding to the vertices' type may have moved a side outward.
    return np.asarray(vertices.clip(np.nextafter(low, high), np.nextafter(high, low)))


def _without_harm(device: Device, joined: Joined, volumes: Volumes, vertices: Array) -> Array:
    """Take back the moves that make faces cross, and those of a piece whose volume is lost.

    A crossing face's moves are halved twice and then undone, so at worst the mesh is as it was.
    """
    original, faces = joined.mesh.vertices, joined.first_twins[joined.mesh.faces]
    meshes, moves = joined.parts[joined.mesh.faces[:, 0]], vertices - original
    shares, untested = np.ones(len(vertices)), moves.any(axis=1)
    while untested.any():
        test = CrossingTest(device, vertices, joined.on_wall)
        pairs = test.pairs(faces, untested[faces].any(axis=1), meshes)
        untested = mask_of(faces[pairs], len(vertices))[joined.first_twins] & (shares > 0)
        shares[untested] = np.where(shares[untested] > 0.25, shares[untested] / 2, 0)
        if not untested.any():
            untested = volumes.lost(vertices) & (shares > 0)
            shares[untested] = 0
        vertices[untested] = original[untested] + moves[untested] * shares[untested, None]
    return vertices
