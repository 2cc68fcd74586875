"""The values on a volume's six faces, which show whether its solid lies below the level."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, track
from mcubes_gpu.core.box import box_of, tiles
from mcubes_gpu.geometry import Volume, real_values
from mcubes_gpu.storage import store
from mcubes_gpu.storage.lazy import mapping_of


def first_value(volume: Volume) -> float:
    return real_values(volume, float(store.read(volume.data, box_of((1, 1, 1))).item()))


def least_on_border(volume: Volume) -> float:
    """Return the least value on the border, which is NaN if any sample there is missing."""
    return _extreme(volume, np.minimum if volume.scale > 0 else np.maximum)


def greatest_on_border(volume: Volume) -> float:
    return _extreme(volume, np.maximum if volume.scale > 0 else np.minimum)


def _extreme(volume: Volume, pick: np.ufunc) -> float:
    ends = [pick.reduce(faces, axis=None) for faces in _faces(volume.data)]
    return real_values(volume, float(pick.reduce(ends)))


def _faces(data: Any) -> Iterator[Array]:
    """Yield the border in pieces. Data on disk are read a block at a time, and each block once."""
    i, j, k = (count - 1 for count in data.shape)
    if not store.is_lazy(data) and mapping_of(data) is None:
        yield from (data[::i], data[:, ::j], data[:, :, ::k])
        return
    for box in track(tiles(box_of(data.shape), store.block_shape(data)), "Measuring"):
        faces = [
            (axis, box[axis].index(end))
            for axis, last in enumerate((i, j, k))
            for end in (0, last)
            if end in box[axis]
        ]
        if faces:
            block = store.read(data, box)
            yield from (block.take(index, axis) for axis, index in faces)
