"""Each label's measures, as a CSV file."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

import numpy as np

from mcubes_gpu.core import Box, Floats, Mask, replacing, track
from mcubes_gpu.core.box import box_of, grown, overlap, shape_of, slices, tiles
from mcubes_gpu.export.mask_area import mask_area, slice_depths, voxel_faces
from mcubes_gpu.geometry import Volume, grid_of, labels_in
from mcubes_gpu.geometry.cropping import within_cut
from mcubes_gpu.geometry.segments import own_samples
from mcubes_gpu.meshing.pipeline import Result
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.storage import store

_COLUMNS = ("label", "name", "voxels", "voxel_volume", "mesh_volume", "area", "x", "y", "z")
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)"
)
# A spreadsheet would not take these names for text.
_NOT_TEXT = re.compile(
    rf"""[-=+@＝＋－＠].*                       # a formula
    | [\W\d]+ (e[-+]?\d+ | [ap]m)?              # a number, a date or a time
    | (?=.*\d) [\W\d]* {_MONTH} [\W\d]*         # a date, such as the gene MARCH1
    | true | false | \#n/a | \#[a-z/0]+[!?]     # a boolean, or an error
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def write_label_table(request: Request, results: Sequence[Result]) -> None:
    if not request.options.labels or (path := request.options.labels.table) is None:
        return
    text = io.StringIO()
    (table := csv.writer(text)).writerow(_COLUMNS)
    for part, mesh, _ in track(results, "Measuring labels"):
        label, box = part.label, part.box
        assert label is not None and box is not None
        count, size, area, centroid = _measures(request.segmentation, label, box)
        name = f"'{mesh.name}" if _NOT_TEXT.fullmatch(str(mesh.name).strip()) else mesh.name
        figures = (f"{figure:.10g}" for figure in (size, mesh.volume, area, *centroid))
        table.writerow([label, name, count, *figures])
    with replacing(path) as file:
        file.write(text.getvalue().encode())


def _measures(volume: Volume, label: int, within: Box) -> tuple[int, float, float, Floats]:
    """Return a label's voxel count, volume, area and centroid."""
    grid = grid_of(volume)
    layers = np.arange(grid.shape[2])
    counts, sums = np.zeros(len(layers)), np.zeros((len(layers), 2))  # each slice's sums of i and j
    faces = []
    for box, padded in _blocks(volume, label, within):
        mask = padded[1:-1, 1:-1, 1:-1]
        counts[box[2]] += (by_i := mask.sum(axis=1)).sum(axis=0)
        sums[box[2]] += np.column_stack([box[0] @ by_i, box[1] @ mask.sum(axis=0)])
        faces.append(voxel_faces(padded, box))
    centres = grid.to_world(np.column_stack([sums / np.maximum(counts, 1)[:, None], layers]))
    sizes = counts * slice_depths(grid) * abs(np.linalg.det(grid.axes))
    area = mask_area(np.concatenate(faces), grid)
    return int(counts.sum()), sizes.sum(), area, sizes @ centres / sizes.sum()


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
