"""Shading data for a mesh: vertex colours, and a normal on each side of a crease."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array
from mcubes_gpu.core.arrays import components
from mcubes_gpu.geometry.colors import (
    DEFAULT_COLOR,
    ColorScale,
    as_bytes,
    maps_everything,
    nth_color,
)
from mcubes_gpu.geometry.mesh import Mesh, lengths
from mcubes_gpu.geometry.renumbering import take


def scale_of(mesh: Mesh) -> ColorScale | None:
    has_values = mesh.values is not None and len(mesh.values) == len(mesh.vertices)
    return mesh.color_scale if has_values else None


def has_vertex_colors(mesh: Mesh) -> bool:
    return mesh.colors is not None or scale_of(mesh) is not None


def hides_color(mesh: Mesh) -> bool:
    """Say whether all its vertices have colours, so that its own one colour is seen nowhere."""
    return mesh.colors is not None or maps_everything(scale_of(mesh))


def is_painted(mesh: Mesh) -> bool:
    return mesh.color is not None or mesh.opacity < 1 or has_vertex_colors(mesh)


def told_apart(meshes: Sequence[Mesh]) -> list[Mesh]:
    """Colour the plain meshes in order of falling area, so that their own order does not matter."""
    plain = [mesh for mesh in meshes if mesh.color is None and not has_vertex_colors(mesh)]
    colors = {m: nth_color(n) for n, m in enumerate(sorted(plain, key=lambda m: -m.area))}
    return [replace(mesh, color=colors.get(mesh, mesh.color)) for mesh in meshes]


def vertex_colors(mesh: Mesh) -> NDArray[np.uint8]:
    """Return (V, 4) bytes of sRGB and opacity."""
    paint = as_bytes((*(mesh.color or DEFAULT_COLOR), mesh.opacity))
    colors = np.tile(paint, (len(mesh.vertices), 1))
    if mesh.colors is not None:
        colors[:, :3] = as_bytes(mesh.colors)
    if (scale := scale_of(mesh)) is not None:
        values = np.asarray(mesh.values)
        np.copyto(colors[:, :3], scale.colors(values), where=scale.applies_to(values)[:, None])
    return colors


def with_creases_split(mesh: Mesh) -> Mesh:
    """Duplicate each crease vertex for each smooth patch around it, with that patch's normal.

    The result is not watertight by index. A mesh records only how many creases meet at a vertex.
    They are taken to be its sharpest edges, which survives simplifying or moving the mesh.
    """
    creases = mesh.creases
    if creases is None or len(creases) != len(mesh.vertices) or not creases.any():
        return replace(mesh, creases=None)
    corners = np.flatnonzero(creases[mesh.faces.ravel()])
    faces, places = np.divmod(corners, 3)
    own, ahead, behind = (mesh.faces[faces, (places + n) % 3].astype(np.int64) for n in range(3))
    sides = [mesh.vertices[end].astype(np.float64) - mesh.vertices[own] for end in (ahead, behind)]
    areas = np.cross(*sides)
    sizes = np.maximum(lengths(areas), 1e-300)
    normals = areas / sizes[:, None]

    # Link each corner to the next one around its vertex, with which it shares an edge.
    keys, wanted = own << 32 | ahead, own << 32 | behind
    order = np.argsort(keys)
    following = order[np.searchsorted(keys[order], wanted) % len(order)]
    linked = np.flatnonzero(keys[following] == wanted)
    linked = linked[
        np.lexsort([np.vecdot(normals[linked], normals[following[linked]]), own[linked]])
    ]
    ranks = np.arange(len(linked)) - np.searchsorted(own[linked], own[linked])
    smooth = linked[ranks >= creases[own[linked]]]
    patches = components(len(corners), smooth, following[smooth])

    owners = own[np.unique(patches, return_index=True)[1]]
    numbers = np.full(len(owners), -1)  # a vertex's first patch keeps its number
    firsts = np.unique(owners, return_index=True)[1]
    numbers[firsts] = owners[firsts]
    copies = np.flatnonzero(numbers < 0)
    numbers[copies] = len(creases) + np.arange(len(copies))
    split = take(mesh, np.append(np.arange(len(creases)), owners[copies]), mesh.faces.copy())
    split.faces.put(corners, numbers[patches])

    angles = np.arctan2(sizes, np.vecdot(*sides))
    sums: Array = np.column_stack([np.bincount(patches, angles * along) for along in normals.T])
    has_normal = lengths(sums) > 1e-6
    split.normals[numbers[has_normal]] = sums[has_normal] / lengths(sums[has_normal])[:, None]
    split.creases = None
    return split
