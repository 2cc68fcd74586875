"""Statistics of a volume's values, and its default level (isovalue).

See Otsu, "A threshold selection method from gray-level histograms" (1979).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import Volume, real_values
from mcubes_gpu.storage import store

_CHUNK = 1 << 18  # samples at a time, so that temporaries stay in the cache
_BINS = 256
_LOBE_SHARE = 0.75


def value_range(volume: Volume) -> tuple[float, float]:
    """Return the least and greatest finite values, or NaN if there are none."""
    low, high = sorted(real_values(volume, end) for end in _stored_range(volume.data))
    return low, high


def summary(volume: Volume) -> tuple[float, float, float, float]:
    """Return the minimum, maximum, mean and standard deviation of the finite values."""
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
    """Return the level midway between a volume's only two values, or else Otsu's threshold."""
    dtype = store.stored_type(volume.data)
    if dtype.kind in "iu" and dtype.itemsize <= 2:  # one pass can count every value
        low: float = int(np.iinfo(dtype).min)
        counts = _histogram(volume.data, low, 256**dtype.itemsize, None)
        used = np.flatnonzero(counts).tolist()
        counts, high, low = counts[used[0] : used[-1] + 1], low + used[-1], low + used[0]
        if len(used) > 2:
            return real_values(volume, low + _otsu_bin(counts) + 0.5)
    else:
        low, high = _stored_range(volume.data)
        if any(((chunk != low) & (chunk != high)).any() for chunk in _finite_chunks(volume.data)):
            return real_values(volume, _otsu_level(volume.data, low, high))
    if not low < high:  # an empty mask has nothing inside
        return real_values(volume, (low or 0.5) if low == high else 0.0)
    far_out = isinstance(low, int) and abs(low) > 2**52  # floats skip integers there
    return real_values(volume, (low + high + 1) // 2 if far_out else low / 2 + high / 2)


def lobe_level(volume: Volume) -> float:
    """Return, to two digits, the magnitude whose lobes hold `_LOBE_SHARE` of the sum of squares.

    For an orbital, that share is the chance of finding the electron inside.
    """
    if not (peak := float(np.abs(value_range(volume)).max())) > 0:
        return 1.0
    edges = np.geomspace(1e-8, 1, 4 * _BINS + 1)
    sums = np.zeros(len(edges) - 1)
    for chunk in _finite_chunks(volume.data):
        sizes = abs(real_values(volume, chunk.astype(np.float64))) / peak
        sums += np.histogram(sizes, edges, weights=sizes**2)[0]
    first = np.searchsorted(np.cumsum(sums), (1 - _LOBE_SHARE) * sums.sum())
    return float(f"{peak * min(edges[first], 0.5):.2g}")  # capped, for flat-topped fields


def _otsu_level(data: Any, low: float, high: float) -> float:
    # Integers get a bin for each value, so that the level falls between two of them.
    if isinstance(low, int) and high - low < 1 << 16:
        return low + _otsu_bin(_histogram(data, low, int(high - low) + 1, None)) + 0.5
    width = high / _BINS - low / _BINS
    return low + (_otsu_bin(_histogram(data, low, _BINS, width)) + 1) * width


def _histogram(data: Any, low: float, bins: int, width: float | None) -> NDArray[np.int64]:
    counts = np.zeros(bins, np.int64)
    for chunk in _finite_chunks(data):
        if width is None:  # the difference may wrap, but its low bits are right
            index = np.subtract(chunk, chunk.dtype.type(low)).view(f"u{chunk.itemsize}")
        else:
            index = np.minimum(chunk / np.float64(width) - low / width, bins - 1)
        counts += np.bincount(index.astype(np.intp), minlength=bins)
    return counts


def _otsu_bin(counts: NDArray[np.int64]) -> int:
    """Return the last bin of the lower class in the split that maximises between-class variance."""
    weight = np.cumsum(counts, dtype=np.float64)
    moment = np.cumsum(counts * np.arange(len(counts)), dtype=np.float64)
    spread = (moment[-1] * weight[:-1] - weight[-1] * moment[:-1]) ** 2
    return int(np.argmax(spread / np.maximum(weight[:-1] * (weight[-1] - weight[:-1]), 1)))


def _stored_range(data: Any) -> tuple[float, float]:
    number = float if store.stored_type(data).kind == "f" else int
    ends = [number(end) for chunk in _finite_chunks(data) for end in (chunk.min(), chunk.max())]
    return (min(ends), max(ends)) if ends else (np.nan, np.nan)


def _finite_chunks(data: Any) -> Iterator[Array]:
    for _, block in store.blocks(data, "Measuring"):
        native = np.dtype(np.uint8) if block.dtype == bool else block.dtype.newbyteorder("=")
        flags: Any = ["external_loop", "buffered"]
        chunks: Any = np.nditer(block, flags, op_dtypes=[native], buffersize=_CHUNK)
        for chunk in chunks:
            if native.kind == "f" and not (finite := np.isfinite(chunk)).all():
                chunk = chunk[finite]
            if chunk.size:
                yield chunk
