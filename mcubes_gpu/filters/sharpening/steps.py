"""Extracting the part of a mesh near its sharp features, rebuilding it, and putting it back."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask, check_memory, track
from mcubes_gpu.filters.pieces import mask_of, renumbered
from mcubes_gpu.geometry import Mesh, take
from mcubes_gpu.geometry.mesh import ON_BORDER, ON_CAP
from mcubes_gpu.gl import Device

from .corners import with_corners
from .creases import Creases, Splitter
from .edges import BentEdges, in_noise
from .edits import FaceEdits
from .features import is_rounded
from .field import FieldProbe
from .projection import VertexStore, by_position, nudge, projected_vertices
from .tangles import Tangles
from .undoing import Revision
from .untangling import untangle
from .vectors import unit
from .vertices import CAP, CREASE, UNRESOLVED, Vertices, sides_of, touching

_SPLITS = 2  # how often an edge across a tight curve may be halved
_BYTES_PER_NEAR_FACE = 1500
_RINGS = 2  # rings of vertices around a feature that may move


def sharpened(mesh: Mesh, field: FieldProbe, device: Device) -> Mesh:
    store = projected_vertices(mesh, field)
    at_feature, may_change, is_near = _near_features(store, field, mesh)
    check_memory(_BYTES_PER_NEAR_FACE * is_near.sum(), "--sharp, with so many edges to rebuild,")
    numbers, faces = _in_order(mesh, mesh.faces.compress(is_near, axis=0))
    others = mesh.faces.compress(~is_near, axis=0)
    verts = store.take(numbers)
    is_noise = in_noise(verts, faces)
    verts.normals[:, is_noise] = unit(mesh.normals[numbers[is_noise]].T * field.spacing)
    plain, on_edges = field.in_cells(mesh.vertices[numbers]), verts.points.copy()
    revision, plain = _rebuilt(verts, field, faces, may_change[numbers] & ~is_noise, plain)

    # Faces whose vertices have stayed on their grid edges cannot cross, and fold only at a feature.
    suspects = verts.differs_from(on_edges)
    suspects[: len(numbers)] |= at_feature[numbers]
    revision.undo_crossings(Tangles(device, store, numbers, others), suspects, plain)
    return _put_back(mesh, store, verts, numbers, revision.faces(), others)


def _near_features(store: VertexStore, field: FieldProbe, mesh: Mesh) -> tuple[Mask, Mask, Mask]:
    """Return masks of the vertices at features, those that may move, and the faces at either."""
    faces, at_feature = mesh.faces.T.copy(), store.kinds == UNRESOLVED
    edges = BentEdges(store, faces)
    at_feature[edges.numbers[:, edges.is_tight | ~is_rounded(field, edges.ends)]] = True
    near = at_feature.copy()
    for _ in range(_RINGS):
        near[touching(faces, near)] = True
    if (store.kinds == CAP).any():  # a cap's rim is a crease too, though it needs no rebuilding
        at_feature |= mesh.border != 0
    return at_feature, near, np.asarray((near | at_feature).take(faces).any(axis=0))


def _in_order(mesh: Mesh, rows: Array) -> tuple[Indices, Array]:
    """Return these faces' vertices, and the (3, n) faces renumbered to them, sorted by position.

    Later steps break ties by number, and the mesh's own numbers depend on how it was cut in bricks.
    """
    numbers = by_position(mesh, mask_of(rows, len(mesh.vertices)))
    ranks = np.empty(len(mesh.vertices), np.intp)
    ranks[numbers] = np.arange(len(numbers))
    faces = ranks[rows.T]
    return numbers, faces.take(np.argsort(faces[0] << 32 | faces[1]), axis=1)


def _rebuilt(
    verts: Vertices, field: FieldProbe, faces: Array, may_change: Mask, plain: Array
) -> tuple[Revision, Array]:
    """Split the tight curves, and then add the creases and corners in a revision that stays open.

    `plain` has the vertices' places on the plain mesh. It is returned with those of the splits.
    """
    tree = KDTree(plain.T, balanced_tree=False)

    def applied(edits: FaceEdits, creases: Creases, originals: Array) -> Revision:
        faces = edits.result(np.zeros(len(verts), bool))
        lost = untangle(verts, field, faces, creases, verts.differs_from(originals))
        revision = Revision(edits, verts, originals)
        revision.undo_strays(lost, tree)
        return revision

    on_edges = verts.points.copy()
    nudge(verts, field, faces, may_change)
    verts.kinds[~may_change] = UNRESOLVED
    nudged, splitter = np.flatnonzero(verts.differs_from(on_edges)), Splitter(verts, field)
    for _ in track(range(_SPLITS), "Rebuilding edges"):
        originals = verts.points.copy()
        edits = splitter.split_curves(faces)
        if len(verts) == originals.shape[1]:
            break
        faces = applied(edits, Creases(), originals).faces()
        plain = edits.extended(plain, len(verts))
    originals = verts.points.copy()
    originals[:, nudged] = on_edges[:, nudged]
    edits = with_corners(verts, field, faces)
    return applied(edits, splitter.split_creases(edits), originals), plain


def _put_back(
    mesh: Mesh, store: VertexStore, verts: Vertices, numbers: Indices, faces: Array, others: Array
) -> Mesh:
    """Merge the rebuilt part into the mesh. `numbers` are its old vertices' indices there."""
    assert mesh.border is not None
    field = store.field
    # New vertices take the indices of removed ones, so that the others keep theirs.
    is_used, count = mask_of(faces, len(verts)), len(mesh.vertices)
    gaps, new = numbers[~is_used[: len(numbers)]], np.flatnonzero(is_used)
    new = new[new >= len(numbers)]
    places = np.pad(numbers, (0, len(verts) - len(numbers))).astype(np.int32)
    places[new] = np.append(gaps, count + np.arange(len(new)))[: len(new)]
    store.grow(added := max(0, len(new) - len(gaps)))
    store.put(places[is_used], verts.take(np.flatnonzero(is_used)))

    border, creases = np.pad(mesh.border, (0, added)), np.zeros(count + added, np.uint8)
    border[places[new]] = np.where(verts.free[:, new].all(axis=0), 0, ON_BORDER)
    sides = sides_of(faces)
    ends = places[sides[:, (verts.kinds >= CREASE).take(sides).all(axis=0)]]
    np.add.at(creases, ends[0], 1)
    creases[ends[:, (creases[ends] == 1).all(axis=0)]] = 0  # a lone edge is only a tight curve
    if (border == ON_CAP).any():
        outermost = np.flatnonzero(border)
        creases[outermost] += _cap_creases(field, store.positions[outermost], border[outermost])

    normals = unit(store.normals * (field.spacing.min() / field.spacing).astype(np.float32))
    whole = replace(
        mesh,
        vertices=store.positions,
        normals=np.column_stack(tuple(normals)),
        faces=np.concatenate([others, places[faces.T]]),
        border=border,
        creases=creases,
    )
    return whole if len(new) >= len(gaps) else take(whole, *renumbered(count, whole.faces))


def _cap_creases(field: FieldProbe, positions: Array, border: Array) -> Array:
    """Count the creases at border vertices. A cap's rim is one, as is an edge between caps."""
    patches = (~field.free_axes(field.in_cells(positions))).sum(axis=0) + (border == ON_BORDER)
    return np.where(patches > 1, patches, 0).astype(np.uint8)
