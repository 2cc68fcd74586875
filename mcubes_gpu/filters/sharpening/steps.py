"""Taking the part of a mesh that is near its features, rebuilding that, and putting it back."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask, check_memory, track
from mcubes_gpu.filters.pieces import renumbered
from mcubes_gpu.filters.sharpening.corners import with_corners
from mcubes_gpu.filters.sharpening.creases import Creases, Splitter
from mcubes_gpu.filters.sharpening.draft import CREASE, ROUGH, Draft, touching
from mcubes_gpu.filters.sharpening.edges import BentEdges, in_noise, sides_of
from mcubes_gpu.filters.sharpening.features import is_rounded
from mcubes_gpu.filters.sharpening.field import FieldProbe
from mcubes_gpu.filters.sharpening.projection import Vertices, nudge, settled
from mcubes_gpu.filters.sharpening.revision import Revision
from mcubes_gpu.filters.sharpening.untangling import untangle
from mcubes_gpu.filters.sharpening.vectors import unit
from mcubes_gpu.geometry import Mesh, take
from mcubes_gpu.geometry.mesh import ON_BORDER, ON_CAP

_HALVINGS = 2  # of the edges across a tight curve
_BYTES_PER_NEAR_FACE = 1500
_RINGS = 2  # of vertices around a feature's, that may have to make room


def sharpened(mesh: Mesh, field: FieldProbe) -> Mesh:
    vertices = settled(mesh, field)
    may_change, is_near = _near_features(vertices, field, mesh.faces)
    used, faces = renumbered(len(may_change), mesh.faces.compress(is_near, axis=0))
    check_memory(_BYTES_PER_NEAR_FACE * len(faces), "--sharp, with so many edges to rebuild,")
    numbers, faces = np.flatnonzero(used), faces.T.astype(np.intp, order="C")
    draft = vertices.take(numbers)
    is_noise = in_noise(draft, faces)
    draft.normals[:, is_noise] = unit(mesh.normals[numbers[is_noise]].T * field.spacing)
    plain = KDTree(field.in_cells(mesh.vertices[numbers]).T, balanced_tree=False)
    rebuilt = _rebuilt(draft, field, faces, may_change[numbers] & ~is_noise, plain)
    return _put_back(mesh, vertices, field, draft, numbers, rebuilt, ~is_near)


def _near_features(vertices: Vertices, field: FieldProbe, rows: Array) -> tuple[Mask, Mask]:
    """The vertices that are worth more work, and the faces that have any of them."""
    faces, near = rows.T.copy(), vertices.kinds == ROUGH
    edges = BentEdges(vertices, faces)
    near[edges.numbers[:, edges.is_tight | ~is_rounded(field, edges.ends)]] = True
    for _ in range(_RINGS):
        near[touching(faces, near)] = True
    return near, np.asarray(near.take(faces).any(axis=0))


def _rebuilt(
    draft: Draft, field: FieldProbe, faces: Array, may_change: Mask, plain: KDTree
) -> Array:
    """The new faces. `plain` has the vertices as marching cubes left them."""

    def carried_out(revision: Revision, creases: Creases, homes: Array) -> Array:
        faces = revision.result(np.zeros(len(draft), bool))
        lost = untangle(draft, field, faces, creases, draft.differs_from(homes))
        return revision.sound_result(draft, homes, plain, lost)

    on_edges = draft.points.copy()
    nudge(draft, field, may_change)
    draft.kinds[~may_change] = ROUGH
    nudged, splitter = np.flatnonzero(draft.differs_from(on_edges)), Splitter(draft, field)
    for _ in track(range(_HALVINGS), "Rebuilding edges"):
        homes = draft.points.copy()
        revision = splitter.split_curves(faces)
        if len(draft) == homes.shape[1]:
            break
        faces = carried_out(revision, Creases(), homes)
    homes = draft.points.copy()
    homes[:, nudged] = on_edges[:, nudged]
    revision = with_corners(draft, field, faces)
    return carried_out(revision, splitter.split_creases(revision), homes)


def _put_back(
    mesh: Mesh,
    vertices: Vertices,
    field: FieldProbe,
    draft: Draft,
    numbers: Indices,
    faces: Array,
    is_kept: Mask,
) -> Mesh:
    """The draft's first vertices have those `numbers` in the mesh. Of its faces, some are kept."""
    assert mesh.border is not None
    # New vertices fill the places of those that have gone, so that the others keep their numbers.
    is_used, count = renumbered(len(draft), faces)[0], len(mesh.vertices)
    gaps, new = numbers[~is_used[: len(numbers)]], np.flatnonzero(is_used)
    new = new[new >= len(numbers)]
    places = np.pad(numbers, (0, len(draft) - len(numbers))).astype(np.int32)
    places[new] = np.append(gaps, count + np.arange(len(new)))[: len(new)]
    vertices.grow(added := max(0, len(new) - len(gaps)))
    vertices.put(places[is_used], draft.take(np.flatnonzero(is_used)))

    border, creases = np.pad(mesh.border, (0, added)), np.zeros(count + added, np.uint8)
    border[places[new]] = np.where(draft.free[:, new].all(axis=0), 0, ON_BORDER)
    sides = sides_of(faces)
    np.add.at(creases, places[sides[0, (draft.kinds >= CREASE).take(sides).all(axis=0)]], 1)
    if (border == ON_CAP).any():
        outermost = np.flatnonzero(border)
        creases[outermost] += _cap_creases(field, vertices.positions[outermost], border[outermost])

    normals = unit(vertices.normals * (field.spacing.min() / field.spacing).astype(np.float32))
    whole = replace(
        mesh,
        vertices=vertices.positions,
        normals=np.column_stack(tuple(normals)),
        faces=np.concatenate([mesh.faces.compress(is_kept, axis=0), places[faces.T]]),
        border=border,
        creases=creases,
    )
    return whole if len(new) >= len(gaps) else take(whole, *renumbered(count, whole.faces))


def _cap_creases(field: FieldProbe, positions: Array, border: Array) -> Array:
    """How many meet at each: a cap's rim is one, and so is the edge between two caps."""
    patches = (~field.free_axes(field.in_cells(positions))).sum(axis=0) + (border == ON_BORDER)
    return np.where(patches > 1, patches, 0).astype(np.uint8)
