"""A bounding volume hierarchy (BVH) of oriented boxes, as shaders/proximity/tree.glsl reads it.

It is a complete binary tree, so each tier is built by a few operations on whole arrays. A box that
is turned to fit its triangles is flat on a smooth surface, and narrow around a sliver. So a search
from far away rules out much more than it could with boxes along the axes.
"""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats

_MAX_LEAF = 4  # triangles
_MAX_SHORT = 2**15 - 1


class Tree(NamedTuple):
    """Node 1 is the root, node n has the children 2n and 2n + 1, and the last half are leaves."""

    texels: Array  # two for each node, and then three for each triangle, with its number
    leaves: int
    leaf_size: int

    def header(self, start: int = 0) -> tuple[int, int, int]:
        """Describe the tree to tree.glsl, given where its texels start in `mc_trees`."""
        return start, self.leaves, self.leaf_size


def tree_of(corners: Array) -> Tree:
    """Build a tree over (F, 3, 3) triangles, whose coordinates are at most 1 in size."""
    tiers = (-(-len(corners) // _MAX_LEAF) - 1).bit_length()
    leaves, leaf_size = 2**tiers, -(-len(corners) // 2**tiers)
    # Some triangles' corners fill the spare places, as triangles of no size.
    spare = np.linspace(0, len(corners) - 1, leaves * leaf_size - len(corners), dtype=np.intp)
    numbers = np.append(np.arange(len(corners)), spare)
    corners = np.concatenate([corners, corners[spare][:, [0, 0, 0]]], dtype=np.float32)
    corners = corners.take(order := _split_at_medians(corners.sum(axis=1), tiers), axis=0)

    texels = np.zeros((4 * leaves + 3 * len(corners), 4), np.float32)
    nodes, points = texels[: 4 * leaves].reshape(-1, 2, 4), corners.reshape(-1, 3)
    texels[4 * leaves :, :3] = points
    texels.view(np.uint32)[4 * leaves :: 3, 3] = numbers[order]
    each = points.reshape(leaves, -1, 3).astype(np.float64)
    means, squares = each.mean(axis=1), each.mT @ each / each.shape[1]
    by_axis = np.ascontiguousarray(points.T)
    for count in (leaves >> tier for tier in range(tiers + 1)):
        turns, matrices = _turns(squares - means[:, :, None] * means[:, None])
        turned = matrices.astype(np.float32) @ by_axis.reshape(3, count, -1).swapaxes(0, 1)
        tier = nodes[count : 2 * count]
        starts = np.arange(0, turned.size, turned.shape[2])
        for end, extreme in enumerate((np.minimum, np.maximum)):
            tier[:, end, :3] = extreme.reduceat(turned.ravel(), starts).reshape(-1, 3)
        tier.view(np.uint32)[:, :, 3] = turns.view(np.uint32)
        means, squares = (means[::2] + means[1::2]) / 2, (squares[::2] + squares[1::2]) / 2
    return Tree(texels.view(np.uint32), leaves, leaf_size)


def _split_at_medians(centres: Array, tiers: int) -> Array:
    """Order the points so that each half, quarter and so on is split across its longest side."""
    order, by_axis = np.arange(len(centres)), np.ascontiguousarray(centres.T)
    for count in (2**tier for tier in range(tiers)):
        starts = np.arange(0, len(order), len(order) // count)
        sides = np.maximum.reduceat(by_axis, starts, 1) - np.minimum.reduceat(by_axis, starts, 1)
        along = by_axis.reshape(3, count, -1)[sides.argmax(axis=0), np.arange(count)]
        halves = (np.argpartition(along, along.shape[1] // 2, axis=1) + starts[:, None]).ravel()
        order, by_axis = order.take(halves), by_axis.take(halves, axis=1)
    return order


def _turns(covariances: Floats) -> tuple[Array, Floats]:
    """Return rotations onto the principal axes, as quaternions of shorts and as those matrices."""
    from scipy.spatial.transform import Rotation

    axes = np.linalg.eigh(covariances).eigenvectors.mT
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    turns = np.rint(_MAX_SHORT * Rotation.from_matrix(axes).as_quat()).astype("<i2", order="C")
    return turns, Rotation.from_quat(turns).as_matrix()
