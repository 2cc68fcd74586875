"""What a volume's values say as a whole: their range, and the level to use when none is given.

That follows Otsu, "A threshold selection method from gray-level histograms" (1979).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import Volume, real_values
from mcubes_gpu.geometry.segments import is_label_map
from mcubes_gpu.storage import store

_CHUNK = 1 << 18  # samples at a time, so that temporaries stay in the cache
_BINS = 256
_LOBE_SHARE = 0.75


def value_range(volume: Volume) -> tuple[float, float]:
    """The least and greatest finite values, or NaN if there are none."""
    low, high = sorted(real_values(volume, end) for end in _stored_range(volume.data))
    return low, high


def summary(volume: Volume) -> tuple[float, float, float, float]:
    """The range, the mean and the standard deviation of the finite values, in one pass."""
    rows = [_moments(chunk) for chunk in _finite_chunks(volume.data)]
    if not rows:
        return (np.nan,) * 4
    lows, highs, *others = zip(*rows, strict=True)
    counts, means, variances = np.array(others)
    with np.errstate(all="ignore"):
        mean = float(np.average(means, weights=counts))
        deviation = float(np.average(variances + (means - mean) ** 2, weights=counts)) ** 0.5
    low, high = sorted(real_values(volume, end) for end in (min(lows), max(highs)))
    return low, high, real_values(volume, mean), deviation * abs(volume.scale)


def _moments(chunk: Array) -> tuple[float, ...]:
    with np.errstate(all="ignore"):
        wide = chunk.astype(np.float64)
        return chunk.min().item(), chunk.max().item(), len(chunk), wide.mean(), wide.var()


def default_level(volume: Volume) -> float:
    """Midway for two-valued data, below every segment, else Otsu's threshold."""
    if len(volume._segments) > 1 and is_label_map(volume) and min(volume._segments) > 0:
        return min(volume._segments) / 2
    dtype = store.stored_type(volume.data)
    if dtype.kind in "iu" and dtype.itemsize <= 2:  # one pass can count every value
        low: float = int(np.iinfo(dtype).min)
        counts = _counts(volume.data, low, 256**dtype.itemsize, None)
        used = np.flatnonzero(counts).tolist()
        counts, high, low = counts[used[0] : used[-1] + 1], low + used[-1], low + used[0]
        if len(used) > 2:
            return real_values(volume, low + _otsu(counts) + 0.5)
    else:
        low, high = _stored_range(volume.data)
        if any(((chunk != low) & (chunk != high)).any() for chunk in _finite_chunks(volume.data)):
            return real_values(volume, _threshold(volume.data, low, high))
    if not low < high:  # an empty mask has nothing inside
        return real_values(volume, (low or 0.5) if low == high else 0.0)
    far_out = isinstance(low, int) and abs(low) > 2**52  # where floats skip integers
    return real_values(volume, (low + high + 1) // 2 if far_out else low / 2 + high / 2)


def lobe_level(volume: Volume) -> float:
    """To two digits, the size of value whose lobes hold most of the sum of the squares.

    For an orbital, that sum is the chance of finding the electron.
    """
    if not (peak := float(np.abs(value_range(volume)).max())) > 0:
        return 1.0
    edges = np.geomspace(1e-8, 1, 4 * _BINS + 1)
    sums = np.zeros(len(edges) - 1)
    for chunk in _finite_chunks(volume.data):
        sizes = abs(real_values(volume, chunk.astype(np.float64))) / peak
        sums += np.histogram(sizes, edges, weights=sizes**2)[0]
    first = np.searchsorted(np.cumsum(sums), (1 - _LOBE_SHARE) * sums.sum())
    return float(f"{peak * min(edges[first], 0.5):.2g}")  # half, for a field of flat tops


def _threshold(data: Any, low: float, high: float) -> float:
    # Integers get a bin for each value, so that the level falls between two of them.
    if isinstance(low, int) and high - low < 1 << 16:
        return low + _otsu(_counts(data, low, int(high - low) + 1, None)) + 0.5
    width = high / _BINS - low / _BINS
    return low + (_otsu(_counts(data, low, _BINS, width)) + 1) * width


def _counts(data: Any, low: float, bins: int, width: float | None) -> NDArray[np.int64]:
    counts = np.zeros(bins, np.int64)
    for chunk in _finite_chunks(data):
        if width is None:  # the difference may wrap, but its low bits are right
            index = np.subtract(chunk, chunk.dtype.type(low)).view(f"u{chunk.itemsize}")
        else:
            index = np.minimum(chunk / np.float64(width) - low / width, bins - 1)
        counts += np.bincount(index.astype(np.intp), minlength=bins)
    return counts


def _otsu(counts: NDArray[np.int64]) -> int:
    """The last bin of the lower class, in the split with the most variance between the classes."""
    weight = np.cumsum(counts, dtype=np.float64)
    moment = np.cumsum(counts * np.arange(len(counts)), dtype=np.float64)
    spread = (moment[-1] * weight[:-1] - weight[-1] * moment[:-1]) ** 2
    return int(np.argmax(spread / np.maximum(weight[:-1] * (weight[-1] - weight[:-1]), 1)))


def _stored_range(data: Any) -> tuple[float, float]:
    number = float if store.stored_type(data).kind == "f" else int
    ends = [number(end) for chunk in _finite_chunks(data) for end in (chunk.min(), chunk.max())]
    return (min(ends), max(ends)) if ends else (np.nan, np.nan)


def _finite_chunks(data: Any) -> Iterator[Array]:
    """The finite samples, in flat chunks."""
    for _, block in store.blocks(data, "Measuring"):
        native = np.dtype(np.uint8) if block.dtype == bool else block.dtype.newbyteorder("=")
        flags: Any = ["external_loop", "buffered"]
        chunks: Any = np.nditer(block, flags, op_dtypes=[native], buffersize=_CHUNK)
        for chunk in chunks:
            if native.kind == "f" and not (finite := np.isfinite(chunk)).all():
                chunk = chunk[finite]
            if chunk.size:
                yield chunk
