"""Giving each corner a vertex, and a fan in place of the faces that cut it off."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import components
from mcubes_gpu.filters.sharpening.draft import CORNER, SMOOTH, Draft
from mcubes_gpu.filters.sharpening.edges import BENT, bent_sides, edge_keys, sides_of
from mcubes_gpu.filters.sharpening.features import features
from mcubes_gpu.filters.sharpening.field import FieldProbe
from mcubes_gpu.filters.sharpening.revision import NONE, Revision
from mcubes_gpu.filters.sharpening.vectors import dot, unit

_SAME = 0.1  # corners that are nearer are one
_ON_PLANE = 0.15


def with_corners(draft: Draft, field: FieldProbe, faces: Array) -> Revision:
    """A seed, which is a face with its vertices on three sides, shows a corner. Several may."""
    seeds = np.flatnonzero(bent_sides(draft, faces).all(axis=0))
    found = features(field, draft.take(faces[:, seeds]))
    seeds, shown = seeds[found.is_sharp], found.points[:, found.is_sharp]
    if not len(seeds):
        return Revision.of(faces)
    of_seed = components(len(seeds), *KDTree(shown.T).query_pairs(_SAME, output_type="ndarray").T)
    firsts = np.unique(of_seed, return_index=True)[1]
    points, count = shown[:, firsts], len(firsts)
    all_seeds, one_seed, regions = np.full((3, faces.shape[1]), NONE)
    all_seeds[seeds], one_seed[seeds[firsts]] = of_seed, range(count)

    # A rim that crosses one crease three times would pinch off a sliver, so the fewest are best.
    rings = list(_surroundings(draft, faces, points, all_seeds))
    crossings = np.array([_crossings(draft, faces, ring, count) for ring in rings])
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
    numbers = draft.add(Draft(points, normals, field.free_axes(points), np.full(count, CORNER)))
    revision = Revision.of(np.hstack([faces, [tails, heads, numbers[owners]]]))
    revision.owners = np.append(numbers, NONE)[np.append(regions, owners)]
    return revision


def _surroundings(draft: Draft, faces: Array, corners: Array, seeds: Array) -> Iterator[Array]:
    """For each face its corner: one ring around the seeds, then two, then three.

    They keep to the faces whose planes pass through the corner.
    """
    claims, regions = np.full(len(draft), NONE), seeds
    for _ in range(3):
        claims[faces[:, regions != NONE]] = regions[regions != NONE]
        near = np.flatnonzero((owners := claims.take(faces).max(axis=0)) != NONE)
        around = draft.take(faces[:, near])
        heights = dot(corners[:, None, owners[near]] - around.points, around.normals)
        near = near[((around.kinds == SMOOTH) & (abs(heights) < _ON_PLANE)).all(axis=0)]
        regions = seeds.copy()
        regions[near] = np.where(seeds[near] == NONE, owners[near], seeds[near])
        yield regions.copy()


def _crossings(draft: Draft, faces: Array, regions: Array, count: int) -> Array:
    """For each region, how often its rim goes from one side to another."""
    tails, heads, owners = rims = _rims(faces, regions)
    is_bent = dot(draft.normals[:, tails], draft.normals[:, heads]) < BENT
    return np.where(_is_one_loop(*rims, count), np.bincount(owners, is_bent, count), np.inf)


def _rims(faces: Array, regions: Array) -> tuple[Indices, Indices, Indices]:
    """The sides that bound the regions: their tails, their heads, and which region."""
    chosen = np.flatnonzero(regions != NONE)
    tails, heads = sides_of(faces[:, chosen])
    owners = np.tile(regions[chosen], 3)
    edges = np.unique(edge_keys(tails, heads), return_inverse=True)[1]
    _, which, uses = np.unique(edges << 32 | owners, return_inverse=True, return_counts=True)
    once = uses[which] == 1
    return tails[once], heads[once], owners[once]


def _is_one_loop(tails: Indices, heads: Indices, owners: Indices, count: int) -> Mask:
    """For each region: whether its rim is one simple loop.

    It may hold whole closed pieces too. All their planes pass through the corner, so they are its
    own tip, which the samples had cut loose.
    """
    starts, numbers = np.unique(owners << 32 | tails, return_inverse=True)
    loops = components(len(starts), numbers, np.searchsorted(starts, owners << 32 | heads))
    firsts = np.unique(loops, return_index=True)[1]
    lengths = np.bincount(owners, minlength=count)
    is_simple = np.bincount(starts >> 32, minlength=count) == lengths
    return np.asarray(is_simple & (np.bincount(starts[firsts] >> 32, minlength=count) == 1))
