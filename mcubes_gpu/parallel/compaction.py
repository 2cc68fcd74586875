"""Lists whose length depends on the data: compaction, expansion and bins."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Array, Indices, InputError, whole
from mcubes_gpu.gl import Pass, shared_device
from mcubes_gpu.parallel.checks import nonzero_bytes, real_array, whole_numbers
from mcubes_gpu.parallel.outputs import read_rows
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid

_BUCKETS = 16  # buckets built at once; more bins take a round for each digit, as in a radix sort
_MAX_BINS = 1 << 24
_IN_NO_BUCKET = 255


def compact(mask: ArrayLike) -> Indices:
    """Return the (M, ndim) indices of a 1D, 2D or 3D array's non-zero elements, as `argwhere`."""
    return _bucket(nonzero_bytes(real_array("mask", mask, (1, 2, 3))), first=1, buckets=1)


def expand(counts: ArrayLike) -> tuple[Indices, Indices]:
    """Return `(source, rank)`, in which element i appears `counts[i]` times, ranked from 0."""
    array = real_array("counts", counts, (1,))
    if array.size and array.max().item() >= SATURATED:
        raise InputError(f"A count of {array.max():,} takes the total beyond 32 bits.")
    array = np.ascontiguousarray(whole_numbers("counts", array, (1,), SATURATED), np.uint32)
    device = shared_device()

    def work() -> Indices:
        with device.arena() as arena:
            pyramid, buffer = Pyramid(device, arena, len(array)), arena.buffer(array.nbytes)
            buffer.write(array)
            pyramid.build_from(buffer)
            return read_rows(device, pyramid, Pass("parallel/expand.pass.glsl"), {}, 2)

    source, rank = (device.call(work) if len(array) else np.empty((0, 2), np.intp)).T
    return source, rank


def bins(labels: ArrayLike, count: int) -> list[Indices]:
    """Return `compact(labels == n)` for each n below `count`. Every label must be such an n."""
    count = whole("count", count, _MAX_BINS)
    array = whole_numbers("labels", labels, (1, 2, 3), count)
    if count <= _BUCKETS:
        listed = _bucket(array.astype(np.uint8, order="C"), 0, _BUCKETS)
    else:
        listed = np.stack(np.unravel_index(_radix_sort(array.ravel(), count), array.shape), axis=1)
    starts = np.searchsorted(array[tuple(listed.T)], np.arange(1, count))
    return np.split(listed, starts)[:count]


def _radix_sort(labels: Array, count: int) -> Indices:
    """Return the stable order that sorts `labels`."""
    order, labels = np.arange(len(labels)), labels.astype(np.uint32)
    for shift in range(0, (count - 1).bit_length(), 4):
        digits = (labels[order] >> shift & 15).astype(np.uint8)
        order = order[_bucket(digits, 0, _BUCKETS)[:, 0]]
    return order


def _bucket(digits: NDArray[np.uint8], first: int, buckets: int) -> Indices:
    """Return the indices where the digit is `first`, then `first + 1`, for `buckets` digits."""
    device, words = shared_device(), -(-digits.size // 32)

    def work() -> Indices:
        with device.arena() as arena:
            inputs = {
                "digits": arena.array_of_bytes(digits, 2 * words, 4, _IN_NO_BUCKET),
                "word_count": words,
                "first_digit": first,
                "shape": (*digits.shape, 1, 1)[:3],
            }
            defines = {"BUCKETS": buckets}
            pyramid = Pyramid(device, arena, buckets * words)
            pyramid.build(Pass("parallel/count_digits.pass.glsl", defines), inputs)
            defines["DIMENSIONS"] = digits.ndim
            listing = Pass("parallel/list_digits.pass.glsl", defines)
            return read_rows(device, pyramid, listing, inputs, digits.ndim)

    return device.call(work) if words else np.empty((0, digits.ndim), np.intp)
