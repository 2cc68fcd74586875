"""A label's measures, taken from its voxels."""

from collections.abc import Iterator

import numpy as np

from mcubes_gpu.core import Box, Floats, Mask
from mcubes_gpu.core.box import box_of, grown, overlap, shape_of, slices, tiles
from mcubes_gpu.export.mask_area import mask_area, voxel_faces
from mcubes_gpu.geometry import Volume, grid_of, labels_in
from mcubes_gpu.geometry.cropping import within_cut
from mcubes_gpu.geometry.segments import own_samples
from mcubes_gpu.storage import store


def label_measures(volume: Volume, label: int, within: Box) -> tuple[int, float, float, Floats]:
    """Return a label's voxel count, volume, area and centroid."""
    grid, count, faces = grid_of(volume), 0, []
    i, j, k = map(grid.thicknesses, range(3))
    places_i, places_j = grid.places(0), grid.places(1)
    areas, moments = np.zeros(len(k)), np.zeros((len(k), 2))  # of each slice, in the affine's steps
    for box, padded in _blocks(volume, label, within):
        mask, (rows, columns, layers) = padded[1:-1, 1:-1, 1:-1], box
        by_i = np.einsum("ijk,j->ik", mask, j[columns]) * i[rows, None]
        by_j = np.einsum("ijk,i->jk", mask, i[rows]) * j[columns, None]
        count += int(np.count_nonzero(mask))
        areas[layers] += by_i.sum(axis=0)
        moments[layers] += np.column_stack([places_i[rows] @ by_i, places_j[columns] @ by_j])
        faces.append(voxel_faces(padded, box))
    if grid.layers is not None:
        moments += areas[:, None] * grid.layers.slides
    total = areas @ k
    centre = np.append(k @ moments, (areas * k) @ grid.places(2)) / total
    size, area = total * abs(np.linalg.det(grid.axes)), mask_area(np.concatenate(faces), grid)
    return count, size, area, grid.axes @ centre + grid.origin


def _blocks(volume: Volume, label: int, within: Box) -> Iterator[tuple[Box, Mask]]:
    """Yield boxes that cover the label, and its mask in each with one more voxel on every side."""
    alone = own_samples(volume, label)
    data = volume.data if alone is None else alone
    within = overlap(within, box_of(data.shape))
    for box in tiles(within, store.block_shape(data)):
        wider = grown(box, (1, 1, 1))
        padded, held = np.zeros(shape_of(wider), bool), overlap(wider, within)
        mask = labels_in(volume, store.read(data, held)) == label
        padded[slices(held, wider)] = within_cut(grid_of(volume), held, mask)
        yield box, padded
