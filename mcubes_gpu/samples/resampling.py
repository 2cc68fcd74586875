"""Resampling a volume to another spacing, one axis at a time."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices, InputError, check_memory
from mcubes_gpu.core.box import box_of, slices
from mcubes_gpu.formats.units import in_unit, length_of
from mcubes_gpu.geometry import Grid, Segment, Volume, grid_of, labels_in
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.geometry.segments import is_label_map, own_samples
from mcubes_gpu.samples.label_maps import label_level
from mcubes_gpu.samples.label_resampling import resampled_labels
from mcubes_gpu.samples.monotone import MonotoneCubic
from mcubes_gpu.storage import store
from mcubes_gpu.storage.lazy import mapping_of

_ROUNDING = 1e-6  # in samples
_MAX_EAGER_BYTES = 1 << 31


def resampled(
    volume: Volume, spacing: Any, has_labels: bool = False, unit: str | None = None
) -> Volume:
    """Keep the first sample and the axes' directions. `unit` is for a volume that states none."""
    old = grid_of(volume)
    steps = _steps(spacing, old, unit or volume.unit, volume.space)
    new = _grid_with(old, steps)
    places = [np.arange(count) * step for count, step in zip(new.shape, steps, strict=True)]
    olds = [old.places(axis) * volume.spacing[axis] for axis in range(3)]
    olds = [along - along[0] for along in olds]

    result = copy.copy(volume)
    if has_labels or _holds_labels(volume):
        result.data = resampled_labels(store.read(volume.data, box_of(old.shape)), olds, places)
    else:
        result.data = _loaded_if_small(MonotoneCubic(volume.data, olds, places), volume.data)
    result.affine, result._layers = new.affine, new.layers
    result._segments = {
        label: _resampled_segment(one, own_samples(volume, label), olds, places)
        for label, one in volume._segments.items()
    }
    return result


def _steps(given: Any, grid: Grid, unit: str | None, space: str | None) -> Floats:
    """Return the step along each axis of the array. Three are for the axes nearest x, y and z."""
    from scipy.optimize import linear_sum_assignment

    listed = np.array(given, dtype=object).ravel().tolist()
    steps = np.array([in_unit(length_of("A spacing", one), unit, space) for one in listed], float)
    if len(steps) not in (1, 3) or not (steps > 0).all():
        raise InputError(f"The new spacing is one positive length or three, not {given!r}.")
    directions = abs(grid.axes / np.linalg.norm(grid.axes, axis=0))
    nearest: Indices = linear_sum_assignment(directions.T, maximize=True)[1]
    return np.broadcast_to(steps, 3)[nearest]


def _grid_with(old: Grid, steps: Floats) -> Grid:
    ratios = steps / np.linalg.norm(old.axes, axis=0)
    spans = np.array([np.ptp(old.places(axis)) for axis in range(3)]) / ratios
    i, j, k = (int(min(span + _ROUNDING, 1e18)) + 1 for span in spans)
    if min(i, j, k) < 2:
        raise InputError(
            f"A spacing of {steps[spans.argmin()]:g} is more than the volume's side, which is "
            f"{(spans * steps)[spans.argmin()]:g}. A spacing is in the volume's unit."
        )
    affine = old.affine * (*ratios, 1)
    affine[:3, 3] = old.to_world(np.zeros((1, 3)))[0]
    even = Grid((i, j, k), affine)
    if old.layers is None or not old.layers.slides.any():
        return even
    slides = old.layers.slides_at(old.places(2)[0] + np.arange(k) * ratios[2])
    slides = (slides - slides[0]) / ratios[:2]
    return Grid(even.shape, affine, Layers([even.places(axis) for axis in range(3)], slides))


def _holds_labels(volume: Volume) -> bool:
    """Say whether the volume is a label map, or a mask of two whole numbers."""
    if volume._segments:
        return is_label_map(volume)
    seen: set[float] = set()
    for _, block in store.blocks(volume.data, "Measuring"):
        for plane in block.T if abs(block.strides[0]) < abs(block.strides[2]) else block:
            values = labels_in(volume, np.unique(plane))
            seen.update(values[values == values].tolist())
            if len(seen) > 2:
                return label_level(volume) is not None
    return all(value % 1 == 0 for value in seen)


def _loaded_if_small(lazy: MonotoneCubic, data: Any) -> Any:
    """Work out the samples now, unless they are many or the volume is on disk."""
    size = math.prod(lazy.shape) * lazy.dtype.itemsize
    if store.is_lazy(data) or mapping_of(data) is not None or size > _MAX_EAGER_BYTES:
        return lazy
    check_memory(size, "The resampled volume")
    loaded = np.empty(lazy.shape, lazy.dtype)
    for box, block in store.blocks(lazy, "Resampling"):
        loaded[slices(box)] = block
    return loaded


def _resampled_segment(
    segment: Segment, alone: Array | None, olds: Sequence[Floats], places: Sequence[Floats]
) -> Segment:
    if alone is None:
        return segment
    mask = resampled_labels(alone != 0, olds, places)
    spans = [np.flatnonzero(mask.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    if not mask.any():
        return segment._replace(box=(), mask=mask[:0, :0, :0].copy())
    box = tuple(range(span[0], span[-1] + 1) for span in spans)
    return segment._replace(box=box, mask=mask[slices(box)].copy())
