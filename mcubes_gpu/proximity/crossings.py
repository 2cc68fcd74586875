"""Finding faces that cross (self-intersections), so that a filter can take back what made them.

Two faces cross if they meet anywhere but in the vertices and the edge that they share, or if they
are folded flat onto each other along that edge. The test runs on the GPU, and it never misses a
pair. It also reports the rare pair that only touches to within rounding, and a face with no area.
"""

from collections.abc import Iterator

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.geometry.hilbert import hilbert_order
from mcubes_gpu.gl import Device, Inputs, Pass, run_over_rows, uploaded

_TREE_FACES = 1 << 22  # a larger mesh gets several trees, so that each fits any GPU
_RANKS = 0xFFFF  # a box's ends have 16 bits
_UNCHANGED = 0xFFFFFFFF  # a face number after all others
_ROOT, _DONE, _NOWHERE = 1, 0, -1  # as in shaders/proximity/crossings.pass.glsl


class CrossingTest:
    """Tests any faces that join these (V, 3) vertices. `on_wall` marks those that meshes share."""

    def __init__(self, device: Device, vertices: Array, on_wall: Mask | None = None) -> None:
        self._device, self._texels = device, _texels(vertices)
        if on_wall is not None:
            self._texels["vertices"][:, 3] = on_wall
        self._boxes = _boxes_of_points(vertices)
        self._places = np.empty(len(vertices), np.uint64)
        self._places[hilbert_order(vertices)] = np.arange(len(vertices))

    def pairs(self, faces: Array, changed: Mask, meshes: Array | None = None) -> Indices:
        """Return the (n, 2) pairs of faces that cross, of which the first at least has `changed`.

        `meshes` numbers each face's mesh. Faces of two meshes may meet where both touch a wall.
        """
        if not changed.any():
            return np.empty((0, 2), np.intp)
        numbers = np.arange(len(faces), dtype=np.uint64)
        order = np.sort(self._places.take(faces[:, 0]) << 32 | numbers).astype(np.uint32)
        rows = np.zeros((len(faces), 4), np.int32)
        rows[:, :3] = faces
        if meshes is not None:
            rows[:, 3] = meshes
        rows, own = rows.take(order, axis=0), np.flatnonzero(changed.take(order))
        boxes = self._boxes.take(rows[:, 0], axis=0)
        for corner in (1, 2):
            np.maximum(boxes, self._boxes.take(rows[:, corner], axis=0), out=boxes)
        boxes = boxes.view(np.uint32)
        boxes[:, 3], boxes[own, 3] = _UNCHANGED, own
        found = self._device.call(lambda: list(self._search(rows, boxes, own)))
        return order.take(np.concatenate(found)).astype(np.intp)

    def _search(self, faces: Array, boxes: Array, own: Indices) -> Iterator[Array]:
        code = Pass("proximity/crossings.pass.glsl", {"SPLIT": int("remainders" in self._texels)})
        for first in range(0, len(faces), _TREE_FACES):
            part = slice(first, first + _TREE_FACES)
            with self._device.arena() as arena:
                arrays = {**self._texels, "faces": faces[part], "boxes": _tree(boxes[part])}
                inputs: Inputs = {**uploaded(arena, arrays), "face_count": len(faces[part])}
                walking, nodes = own, np.full(len(own), _ROOT, np.int32)
                while len(walking):
                    rows = {"own_faces": faces, "own_boxes": boxes}
                    rows = {name: array.take(walking, axis=0) for name, array in rows.items()}
                    rows["first_nodes"] = nodes
                    (found,) = run_over_rows(self._device, code, inputs, rows, {"found": "2i4"})
                    crossed, nodes = found.T
                    is_hit = crossed != _NOWHERE
                    yield np.column_stack([walking[is_hit], first + crossed[is_hit]])
                    walking, nodes = walking[nodes != _DONE], nodes[nodes != _DONE]


def _texels(vertices: Array) -> dict[str, Array]:
    """Pack the positions with no rounding. A float64 one becomes a float32 and a remainder."""
    points = np.zeros((len(vertices), 4), vertices.dtype)
    points[:, :3] = vertices if vertices.dtype == np.float32 else vertices - vertices[0]
    points = np.ldexp(points, -np.frexp(abs(points).max())[1])
    nearest = points.astype(np.float32)
    if vertices.dtype == np.float32:
        return {"vertices": nearest}
    return {"vertices": nearest, "remainders": (points - nearest).astype(np.float32)}


def _boxes_of_points(vertices: Array) -> Array:
    """Return each vertex's box, packed so that the maximum of several boxes holds them all.

    A coordinate's rank stands for it. Ranks keep the order, and a distant part costs them nothing.
    """
    boxes = np.zeros((len(vertices), 8), np.uint16)
    for axis, along in enumerate(vertices.T):
        steps = np.unique(along[:: len(along) // _RANKS + 1])
        ranks = np.searchsorted(steps, along, "right")
        boxes[:, 2 * axis], boxes[:, 2 * axis + 1] = _RANKS - ranks, ranks
    return boxes


def _tree(leaves: Array) -> Array:
    """Return the heap whose last nodes are these boxes, and whose others hold their children."""
    nodes = np.concatenate([np.zeros_like(leaves), leaves])
    halves, numbers, end = nodes.view(np.uint16), nodes[:, 3], len(leaves)
    while end > _ROOT:
        start = (end + 1) // 2
        left, right = slice(2 * start, 2 * end, 2), slice(2 * start + 1, 2 * end, 2)
        for columns in (halves, numbers):
            np.maximum(columns[left], columns[right], out=columns[start:end])
        end = start
    return nodes
