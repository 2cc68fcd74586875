"""Adding a vertex at each sharp corner, with a fan in place of the faces that cut it off."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import components

from .edges import BENT, bent_sides, edge_keys, sides_of
from .edits import NONE, FaceEdits
from .features import features
from .field import FieldProbe
from .vectors import dot, unit
from .vertices import CORNER, SMOOTH, Vertices

_MERGE_DISTANCE = 0.1  # in cells, between corners that count as one
_ON_PLANE = 0.15


def with_corners(verts: Vertices, field: FieldProbe, faces: Array) -> FaceEdits:
    """Find corners from seeds: faces with a vertex on each of three planes. Several may agree."""
    seeds = np.flatnonzero(bent_sides(verts, faces).all(axis=0))
    found = features(field, verts.take(faces[:, seeds]))
    seeds, shown = seeds[found.is_sharp], found.points[:, found.is_sharp]
    if not len(seeds):
        return FaceEdits.of(faces)
    pairs = KDTree(shown.T).query_pairs(_MERGE_DISTANCE, output_type="ndarray")
    of_seed = components(len(seeds), *pairs.T)
    firsts = np.unique(of_seed, return_index=True)[1]
    points, count = shown[:, firsts], len(firsts)
    all_seeds, one_seed, regions = np.full((3, faces.shape[1]), NONE)
    all_seeds[seeds], one_seed[seeds[firsts]] = of_seed, range(count)

    # A rim that crosses one crease three times pinches off a sliver, so prefer fewest crossings.
    rings = list(_surroundings(verts, faces, points, all_seeds))
    crossings = np.array([_crossings(verts, faces, ring, count) for ring in rings])
    for ring, own in zip(rings, crossings, strict=True):
        ring[(own > crossings.min(axis=0))[ring]] = NONE
    is_placed = np.zeros(count, bool)
    for attempt in (*rings, all_seeds, one_seed):
        if is_placed.all():
            break
        attempt[is_placed[attempt] | (regions != NONE)] = NONE
        fits = _is_one_loop(*_rims(faces, attempt), count)
        regions = np.where(fits[attempt] & (attempt != NONE), attempt, regions)
        is_placed |= fits

    tails, heads, owners = _rims(faces, regions)
    normals = unit(found.normals[..., found.is_sharp][..., firsts].sum(axis=1))
    numbers = verts.add(Vertices(points, normals, field.free_axes(points), np.full(count, CORNER)))
    edits = FaceEdits.of(np.hstack([faces, [tails, heads, numbers[owners]]]))
    edits.owners = np.append(numbers, NONE)[np.append(regions, owners)]
    return edits


def _surroundings(verts: Vertices, faces: Array, corners: Array, seeds: Array) -> Iterator[Array]:
    """Yield each face's corner, for regions of one, two and three rings around the seeds."""
    claims, regions = np.full(len(verts), NONE), seeds
    for _ in range(3):
        claims[faces[:, regions != NONE]] = regions[regions != NONE]
        near = np.flatnonzero((owners := claims.take(faces).max(axis=0)) != NONE)
        around = verts.take(faces[:, near])
        heights = dot(corners[:, None, owners[near]] - around.points, around.normals)
        # A region takes only faces whose planes pass through its corner.
        near = near[((around.kinds == SMOOTH) & (abs(heights) < _ON_PLANE)).all(axis=0)]
        regions = seeds.copy()
        regions[near] = np.where(seeds[near] == NONE, owners[near], seeds[near])
        yield regions.copy()


def _crossings(verts: Vertices, faces: Array, regions: Array, count: int) -> Array:
    """Count the creases that each region's rim crosses, or infinity if it is not one loop."""
    tails, heads, owners = rims = _rims(faces, regions)
    is_bent = dot(verts.normals[:, tails], verts.normals[:, heads]) < BENT
    return np.where(_is_one_loop(*rims, count), np.bincount(owners, is_bent, count), np.inf)


def _rims(faces: Array, regions: Array) -> tuple[Indices, Indices, Indices]:
    """Return the tail, head and region of each half-edge that bounds a region."""
    chosen = np.flatnonzero(regions != NONE)
    tails, heads = sides_of(faces[:, chosen])
    owners = np.tile(regions[chosen], 3)
    edges = np.unique(edge_keys(tails, heads), return_inverse=True)[1]
    _, which, uses = np.unique(edges << 32 | owners, return_inverse=True, return_counts=True)
    once = uses[which] == 1
    return tails[once], heads[once], owners[once]


def _is_one_loop(tails: Indices, heads: Indices, owners: Indices, count: int) -> Mask:
    """Test whether each region's rim is one simple loop.

    A region may also hold closed pieces. Their planes all pass through the corner, so they are its
    tip, which sampling cut off.
    """
    starts, numbers = np.unique(owners << 32 | tails, return_inverse=True)
    loops = components(len(starts), numbers, np.searchsorted(starts, owners << 32 | heads))
    firsts = np.unique(loops, return_index=True)[1]
    lengths = np.bincount(owners, minlength=count)
    is_simple = np.bincount(starts >> 32, minlength=count) == lengths
    return np.asarray(is_simple & (np.bincount(starts[firsts] >> 32, minlength=count) == 1))
