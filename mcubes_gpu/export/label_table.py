"""Each label's measures, as a CSV file."""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np

from mcubes_gpu.core import Box, Floats, replacing
from mcubes_gpu.core.box import box_of, overlap, tiles
from mcubes_gpu.geometry import Volume, area_and_volume, grid_of, labels_in
from mcubes_gpu.geometry.segments import own_samples
from mcubes_gpu.meshing.pipeline import Result
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.storage import store

_COLUMNS = ("label", "name", "voxels", "voxel_volume", "mesh_volume", "area", "x", "y", "z")
# A spreadsheet would take these names for formulas, numbers or dates.
_NOT_TEXT = re.compile(r"\s*([-=+@＝＋－＠]|[\W\d]+([eE][-+]?\d+)?$)")


def write_label_table(request: Request, results: Sequence[Result]) -> None:
    if not request.options.labels or (path := request.options.labels.table) is None:
        return
    text = io.StringIO()
    (table := csv.writer(text)).writerow(_COLUMNS)
    for part, mesh, _ in results:
        label, box = part.label, part.box
        assert label is not None and box is not None
        count, size, centroid = _voxels(request.segmentation, label, box)
        area, enclosed = area_and_volume(mesh)
        name = f"'{mesh.name}" if _NOT_TEXT.match(str(mesh.name)) else mesh.name
        figures = (f"{figure:.10g}" for figure in (size, enclosed, area, *centroid))
        table.writerow([label, name, count, *figures])
    with replacing(path) as file:
        file.write(text.getvalue().encode())


def _voxels(volume: Volume, label: int, within: Box) -> tuple[int, float, Floats]:
    """Return a label's voxel count, volume and centroid. A slice reaches halfway to the next."""
    grid, alone = grid_of(volume), own_samples(volume, label)
    data, slices = volume.data if alone is None else alone, np.arange(grid.shape[2])
    counts, sums = np.zeros(len(slices)), np.zeros((len(slices), 2))  # each slice's sums of i and j
    for box in tiles(overlap(within, box_of(grid.shape)), store.block_shape(data)):
        mask = labels_in(volume, store.read(data, box)) == label
        counts[box[2]] += (by_i := mask.sum(axis=1)).sum(axis=0)
        sums[box[2]] += np.column_stack([box[0] @ by_i, box[1] @ mask.sum(axis=0)])
    centres = grid.to_world(np.column_stack([sums / np.maximum(counts, 1)[:, None], slices]))
    depths = slices if grid.slice_shifts is None else slices + grid.slice_shifts[:, 2]
    sizes = counts * np.gradient(depths) * abs(np.linalg.det(grid.axes))
    return int(counts.sum()), sizes.sum(), sizes @ centres / sizes.sum()
