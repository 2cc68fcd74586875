"""Cutting triangles along the segments in which others cross or touch them.

Each triangle is partitioned in its own plane. In every round, a piece that still has segments in it
is cut along the line of one, and its children keep the segments that run through them.
"""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices, Mask
from mcubes_gpu.geometry import lengths

from .closing import areas_of

_TOUCHING = 2e-6  # a length that rounding may leave, in a mesh whose coordinates are at most 1
_NEXT = [1, 2, 0]
_MAX_PAIRS = 1 << 20
_MAX_WORK = 1 << 23  # segments in all the rounds together, which take some seconds


class Pieces(NamedTuple):
    corners: Floats
    owners: Indices  # the triangle that each was cut from
    is_finished: bool  # if not, the triangles were too tangled, and some pieces still cross


def cut(corners: Floats, pairs: Indices) -> Pieces:
    """Cut (F, 3, 3) triangles, given the (n, 2) that meet."""
    if len(pairs) > _MAX_PAIRS:
        return Pieces(corners, np.arange(len(corners)), is_finished=False)
    owners, others = np.concatenate([pairs, pairs[:, ::-1]]).T
    normals = _unit(areas_of(corners))
    segments, exists = _in_plane(corners[others], corners[owners, 0], normals[owners])
    segments, holders = segments[exists], owners[exists]
    pieces, faces, done = corners, np.arange(len(corners)), list[tuple[Floats, Indices]]()
    rng = np.random.default_rng(0)  # cuts in a random order leave few pieces, in few rounds
    work = 0
    while len(segments) <= 2 * _MAX_PAIRS and (work := work + len(segments)) <= _MAX_WORK:
        across = _unit(np.cross(segments[:, 1] - segments[:, 0], normals[faces[holders]]))
        heights = np.vecdot(pieces[holders] - segments[:, :1], across[:, None])
        inside = _straddles(heights) & _within(segments, pieces[holders], normals[faces[holders]])
        order = rng.permutation(np.flatnonzero(inside))
        busy, chosen, holders = np.unique(holders[order], return_index=True, return_inverse=True)
        is_done = _is_wide(pieces) if done else np.ones(len(pieces), bool)
        is_done[busy] = False
        done.append((pieces[is_done], faces[is_done]))
        pieces, faces = _split(pieces[busy], heights[order[chosen]]), np.repeat(faces[busy], 3)
        segments = np.repeat(segments[np.delete(order, chosen)], 3, axis=0)
        holders = (3 * np.delete(holders, chosen)[:, None] + np.arange(3)).ravel()
        if not len(pieces):
            break
    corners, owners = map(np.concatenate, zip(*done, (pieces, faces), strict=True))
    return Pieces(corners, owners, is_finished=not len(pieces))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def _is_wide(triangles: Floats) -> Mask:
    """Find those that are no needles. A cut leaves needles along seams, where no side is sure."""
    longest = np.linalg.norm(triangles[:, _NEXT] - triangles, axis=2).max(axis=1)
    return np.asarray(lengths(areas_of(triangles)) > 2 * _TOUCHING * longest)


def _straddles(heights: Floats) -> Mask:
    return np.asarray((heights.min(axis=1) < -_TOUCHING) & (heights.max(axis=1) > _TOUCHING))


def _split(triangles: Floats, heights: Floats) -> Floats:
    """Cut each triangle in three, where the heights of its corners pass through 0."""
    is_above = heights > 0
    lone = np.argmax(is_above != (is_above.sum(axis=1, keepdims=True) > 1), axis=1)
    order = (lone[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(triangles, order[..., None], axis=1).swapaxes(0, 1)
    at_a, at_b, at_c = np.take_along_axis(heights, order, axis=1).T[..., None]
    on_b, on_c = a + (b - a) * at_a / (at_a - at_b), a + (c - a) * at_a / (at_a - at_c)
    return np.stack([a, on_b, on_c, on_b, b, c, on_b, c, on_c], axis=1).reshape(-1, 3, 3)


def _in_plane(triangles: Floats, origins: Floats, normals: Floats) -> tuple[Floats, Mask]:
    """Return the segment that each triangle has in a plane, and whether it has one."""
    heights = np.vecdot(triangles - origins[:, None], normals[:, None])
    heights[abs(heights) <= _TOUCHING] = 0
    crosses, falls = heights * heights[:, _NEXT] < 0, heights - heights[:, _NEXT]
    shares = np.divide(heights, falls, out=np.zeros_like(heights), where=crosses)
    points = triangles + shares[..., None] * (triangles[:, _NEXT] - triangles)
    is_end = crosses | (heights == 0)
    ends = np.argsort(~is_end, axis=1, kind="stable")[:, :2, None]
    segments: Array = np.take_along_axis(points, ends, axis=1)
    return segments, (is_end.sum(axis=1) == 2) & (lengths(np.diff(segments, axis=1)[:, 0]) > 0)


def _within(segments: Floats, triangles: Floats, normals: Floats) -> Mask:
    """Say whether each segment reaches inside every side of its triangle."""
    inward = _unit(np.cross(normals[:, None], triangles[:, _NEXT] - triangles))
    depths = np.maximum(*(np.vecdot(segments[:, end, None] - triangles, inward) for end in (0, 1)))
    return np.asarray((depths > _TOUCHING).all(axis=1))
