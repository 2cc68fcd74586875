"""3D Slicer's .seg.nrrd: label maps in layers, with each segment described in the header's keys."""

import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Color, Segment, Volume, affine_of

from .options import ReadOptions
from .segments import Segments, merge_segments

Keys = Mapping[str, str]
Placed = dict[tuple[int, int], Segment]  # keyed by layer and value

_MAX_LABEL = 1 << 20


def is_segmentation(path: Path, keys: Keys) -> bool:
    stored = [keys.get(f"Segmentation_{word}Representation", "") for word in ("Master", "Source")]
    marked = path.stem.lower().endswith(".seg") or bool(_numbers(keys))
    return marked and "Fractional labelmap" not in stored


def segmentation(
    layers: Array, keys: Keys, options: ReadOptions, affine: Floats, frame: dict[str, Any]
) -> Volume:
    """Merge all the layers into one label map, unless the options choose one."""
    sides = (np.moveaxis(layers, axis, 0)[end] for axis in (1, 2, 3) for end in (0, -1))
    is_cropped = min(layers.shape[1:]) == 1 or all(side.any() for side in sides)
    if is_cropped and layers[0].size > 1:  # pad, or the segments' surfaces would be open
        layers, affine = np.pad(layers, [(0, 0), *[(1, 1)] * 3]), affine @ affine_of([1] * 3, -1)
    described, segments = _described(keys, len(layers)), Segments()
    if len(layers) == 1 or options.timepoint or options.channel is not None:
        index = options.list_index(len(layers), playable=False)
        data = layers[index]
        segments |= {value: one for (layer, value), one in described.items() if layer == index}
    else:
        data, segments = merge_segments(
            layers.shape[1:], _renumbered(_with_masks(layers, described))
        )
    volume = options.volume(data, affine, **frame)
    volume._segments = segments
    return volume


def _numbers(keys: Keys) -> list[int]:
    return sorted({int(found[1]) for key in keys if (found := re.match(r"Segment(\d+)_", key))})


def _described(keys: Keys, layers: int) -> Placed:
    """Parse the segments' keys. Before Slicer 4.11 each had its own layer and no stated value."""
    described = {}
    for number in _numbers(keys):
        own = {
            key.partition("_")[2]: keys[key] for key in keys if key.startswith(f"Segment{number}_")
        }
        layer = int(own.get("Layer", number if layers > 1 else 0))
        value = int(own.get("LabelValue", 1 if layers > 1 else number + 1))
        name = own.get("Name") or own.get("ID", "")
        described[layer, value] = Segment(name, _color(own.get("Color", "")))
    return described


def _color(text: str) -> Color | None:
    try:
        red, green, blue = map(float, text.split())
    except ValueError:
        return None
    return (red, green, blue) if all(0 <= part <= 1 for part in (red, green, blue)) else None


def _with_masks(layers: Array, described: Placed) -> Placed:
    from scipy import ndimage

    placed = dict(described)
    for index, layer in enumerate(layers):
        if not 0 <= layer.min() <= layer.max() <= _MAX_LABEL or (layer % 1).any():
            raise ValueError(
                f"layer {index} holds more than whole numbers from 0 to {_MAX_LABEL:,}"
            )
        whole = layer.astype(np.int32) if layer.dtype.kind == "f" else layer
        for value, cuts in enumerate(ndimage.find_objects(whole), start=1):
            if cuts is not None:
                box = tuple(range(cut.start, cut.stop) for cut in cuts)
                segment = described.get((index, value), Segment(""))
                placed[index, value] = segment._replace(box=box, mask=layer[cuts] == value)
    return placed


def _renumbered(placed: Placed) -> Segments:
    """Give the next free label to any segment whose value an earlier layer has used."""
    segments, taken = Segments(), {value for _, value in placed}
    for (_, value), segment in sorted(placed.items(), key=lambda item: item[0]):
        if value in segments:
            value = next(number for number in itertools.count(value) if number not in taken)
            taken.add(value)
        segments[value] = segment
    return segments
