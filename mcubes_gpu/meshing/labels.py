"""Every label of a segmentation, each meshed within its own box."""

from dataclasses import replace

import numpy as np

from mcubes_gpu.core import Array, Box, Indices, InputError, Mesh, Volume, reported_to, store, track
from mcubes_gpu.core.box import grown
from mcubes_gpu.core.labels import is_label_map, labels_in
from mcubes_gpu.meshing.extraction import extract_mesh
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.parallel import bins, compact
from mcubes_gpu.sources.resolve import Found, segmentation, source_from

_SLAB = 1 << 22  # samples at a time, which bounds their lists


def label_meshes(found: Found, options: Options) -> dict[int, Mesh]:
    meshes = {}
    for label, box in track(sorted(_boxes(segmentation(found)).items()), "Meshing labels"):
        source = source_from(found, replace(options.source, label=label))
        with reported_to(None):
            meshes[label] = extract_mesh(Plan.of(source, options, box))
    return meshes


def _boxes(volume: Volume) -> dict[int, Box]:
    """Around each label, with a layer of other samples."""
    boxes = _boxes_in_samples(volume) if is_label_map(volume) else {}
    boxes |= {int(label): one.box for label, one in volume._segments.items() if one.box}
    return {label: grown(box, (1, 1, 1)) for label, box in boxes.items()}


def _boxes_in_samples(volume: Volume) -> dict[int, Box]:
    ends: dict[int, Indices] = {}
    for box, block in store.blocks(volume.data, "Finding labels"):
        thickness = max(1, _SLAB // block[0].size)
        for start in range(0, len(block), thickness):
            corner = np.array([r.start for r in box]) + np.array([start, 0, 0])
            slab = labels_in(volume, block[start : start + thickness])
            for label, places in _places(slab).items():
                known = [*ends.get(label, []), *(corner + _corners(places))]
                ends[label] = _corners(np.array(known))
    return {label: tuple(map(range, low, high + 1)) for label, (low, high) in ends.items()}


def _places(slab: Array) -> dict[int, Indices]:
    places = compact(np.nan_to_num(slab, posinf=0.5, neginf=0.5))
    values = slab[tuple(places.T)]
    labels = np.unique(values)
    if (
        labels.dtype.kind == "f"
        and not (whole := np.isfinite(labels) & (labels == labels.round())).all()
    ):
        raise InputError(
            f"Labels are whole numbers, but this volume holds {labels[~whole][0]:.9g}. "
            f"If it is no segmentation, mesh it at a level."
        )
    lists = bins(np.searchsorted(labels, values), len(labels))
    return {int(label): places[found[:, 0]] for label, found in zip(labels, lists, strict=True)}


def _corners(points: Indices) -> Indices:
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1), columns.max(axis=1)])
