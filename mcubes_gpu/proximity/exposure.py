"""Telling the parts of a mesh that bound its inside from those that are buried in it."""

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices
from mcubes_gpu.geometry import lengths
from mcubes_gpu.gl import Device, Pass, run_over_rows
from mcubes_gpu.parallel.sparse import as_texels

from .closing import Closed, areas_of
from .crossings import CrossingTest
from .cutting import cut
from .tree import Tree

_BESIDE = 1e-5  # how far from a triangle its sides are tested, where coordinates are at most 1
# These weights of the corners are no simple fractions, so that they miss other parts' seams.
_CENTRE = np.array([[0.3117, 0.3361, 0.3522]])
_NEAR_CORNERS = 0.1417 * _CENTRE + 0.8583 * np.eye(3)
_DOUBTFUL = 0.15  # the share of a surface that may be guessed without a warning
_NEGLIGIBLE = 0.005


class Exposure:
    """Closed surfaces, cut where they cross, and sorted by the winding numbers beside them."""

    def __init__(self, surfaces: Closed, whole: Tree, device: Device) -> None:
        vertices, own, caps, sheets = surfaces
        faces, self._whole, self._device = np.concatenate([own, caps, sheets]), whole, device
        pairs = _meeting(vertices, faces, device)
        pieces, owners, self.is_exact = cut(vertices[faces], pairs)
        areas = lengths(areas_of(pieces))
        pieces, owners, areas = pieces[areas > 0], owners[areas > 0], areas[areas > 0]

        windings = self._windings(pieces, _CENTRE)[:, 0]
        is_buried, is_loose = np.asarray(windings.all(axis=1)), ~windings.any(axis=1)
        # Another part may rest on a face's middle, and not quite touch it.
        is_buried[is_buried] = self._windings(pieces[is_buried], _NEAR_CORNERS).all(axis=(1, 2))
        is_cap = (owners >= len(own)) & (owners < len(own) + len(caps))
        is_kept = ~is_buried & ~(is_cap & is_loose)

        self.exposed: Floats = pieces[is_kept]
        self.buried: Floats = pieces[is_buried].mean(axis=1)
        self.are_all_exposed = not len(sheets) and (is_kept.all() or not is_kept.any())
        shares, signs = areas * is_kept / (areas @ is_kept or 1), np.sign(windings.sum(axis=1))
        ways = {way: shares[signs == way].sum() for way in (1, -1)}
        # This is 1 if the faces point outward, -1 if they point inward, and 0 if some do each.
        self.facing = sum(way for way, share in ways.items() if share > _NEGLIGIBLE)
        self._doubts = {
            "is holes, which are capped": shares[is_cap].sum(),
            "is sheets with no thickness": shares[is_loose].sum(),
            "is inside out, and cancels what it overlaps": min(ways.values()) if len(pairs) else 0,
        }

    def doubts(self) -> str:
        """Say what leaves the inside unclear, or nothing if that is little."""
        if sum(self._doubts.values()) <= _DOUBTFUL:
            return ""
        causes = self._doubts.items()
        return "; ".join(f"{share:.0%} {what}" for what, share in causes if share > _NEGLIGIBLE)

    def _windings(self, pieces: Floats, weights: Floats) -> Array:
        """Return (n, k, 2) winding numbers, behind and before k points of each triangle."""
        normals, device, whole = areas_of(pieces), self._device, self._whole
        normals *= _BESIDE / lengths(normals)[:, None]
        points = (weights @ pieces)[:, :, None] + normals[:, None, None] * [[-1], [1]]

        def count() -> Array:
            with device.arena() as arena:
                tree = {"mc_trees": arena.array_of(whole.texels), "tree": whole.header()}
                rows = {"points": as_texels(points.reshape(-1, 3))}
                code = Pass("proximity/winding.pass.glsl")
                return run_over_rows(device, code, tree, rows, {"winding": "i4"})[0]

        return device.call(count).reshape(points.shape[:3])


def _meeting(vertices: Floats, faces: Indices, device: Device) -> Indices:
    """Return the pairs of faces that cross, or that only rounding keeps from touching."""
    normals = areas_of(corners := vertices[faces])
    outward = np.sign(np.vecdot(corners[:, 0], normals).sum())
    normals /= np.maximum(lengths(normals), 1e-300)[:, None]
    sums: Array = np.column_stack([np.bincount(faces.ravel(), way.repeat(3)) for way in normals.T])
    swollen = vertices + outward * _BESIDE * sums / np.maximum(lengths(sums), 1e-3)[:, None]
    tests = (CrossingTest(device, points.astype(np.float32)) for points in (vertices, swollen))
    pairs = np.concatenate([test.pairs(faces, np.ones(len(faces), bool)) for test in tests])
    return np.unique(np.sort(pairs, axis=1), axis=0)
