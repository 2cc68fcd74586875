"""Adding a vertex at each sharp corner, with a fan in place of the faces that cut it off."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import components
from mcubes_gpu.geometry.welded import edge_keys

from .edges import BENT, bent_sides
from .edits import NONE, FaceEdits
from .features import features
from .field import FieldProbe
from .vectors import cross, dot, intersect_planes, unit
from .vertices import CORNER, SMOOTH, Vertices, sides_of

_MERGE_DISTANCE = 0.1  # in cells, between corners that count as one
_ON_PLANE = 0.15
_MIN_FAN_AREA = 0.05  # doubled, in square cells; a face with less counts as flipped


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

    # Each corner takes the smallest of the regions that have the fewest flaws.
    rings = list(_surroundings(verts, faces, points, all_seeds))
    flaws = np.array([_flaws(verts, faces, ring, points) for ring in rings])
    for ring, own in zip(rings, flaws, strict=True):
        ring[(own > flaws.min(axis=0))[ring]] = NONE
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
        near = np.flatnonzero((claims.take(faces).max(axis=0) != NONE) & (seeds == NONE))
        around, regions = verts.take(faces[:, near]), seeds.copy()
        for owners in np.sort(claims[faces[:, near]], axis=0):
            # A region takes only faces whose planes pass through its corner.
            heights = dot(corners[:, None, owners] - around.points, around.normals)
            fits = ((around.kinds == SMOOTH) & (abs(heights) < _ON_PLANE)).all(axis=0)
            regions[near[fits]] = owners[fits]
        yield regions.copy()


def _flaws(verts: Vertices, faces: Array, regions: Array, corners: Array) -> Array:
    """Count the creases that each region's rim crosses, and the faces that its fan would flip.

    A rim that crosses one crease three times pinches off a sliver. The count is infinite if the
    rim is not one loop.
    """
    tails, heads, owners = rims = _rims(faces, regions)
    ends, count = verts.take(np.array([tails, heads])), corners.shape[1]
    is_bent = dot(ends.normals[:, 0], ends.normals[:, 1]) < BENT
    middles = ends.points.mean(axis=1)
    on_creases = intersect_planes(middles, ends.points, ends.normals, ends.free_between())
    spokes = np.where(is_bent, on_creases, middles) - corners[:, owners]
    before, after = dot(
        cross(ends.points - corners[:, None, owners], spokes[:, None]), ends.normals
    )
    is_flipped = np.minimum(before, -after) < _MIN_FAN_AREA
    flaws = np.bincount(owners, is_bent, count) + np.bincount(owners, is_flipped, count)
    return np.where(_is_one_loop(*rims, count), flaws, np.inf)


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
