"""Validation of the building blocks' input arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Array, InputError, as_array

MAX_ELEMENTS = 2**31 - 1


def real_array(name: str, given: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    array = as_array(name, given.filled(0) if isinstance(given, np.ma.MaskedArray) else given)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    if axes is not None and array.ndim not in axes:
        wanted = " or ".join(f"{count}D" for count in axes)
        raise InputError(f"{name} must be {wanted}, but its shape is {array.shape}.")
    if array.size > MAX_ELEMENTS:
        raise InputError(f"{name} has {array.size:,} elements, and the limit is {MAX_ELEMENTS:,}.")
    return array


def whole_numbers(name: str, given: ArrayLike, axes: Sequence[int], end: int) -> Array:
    """Return `given` as integers, which must be at least 0 and below `end`."""
    array = real_array(name, given, axes)
    if array.dtype.kind == "f" and not (array == np.floor(array)).all():
        raise InputError(f"{name} must be whole numbers.")
    low, high = (array.min().item(), array.max().item()) if array.size else (0, -1)
    if low < 0:
        raise InputError(f"{name} must not be negative, but one is {low}.")
    if high >= end:
        raise InputError(f"{name} must be in the range 0 to {end - 1:,}, but one is {high:,}.")
    return array if array.dtype.kind in "iu" else array.astype(np.int64)


def nonzero_bytes(mask: Array) -> NDArray[np.uint8]:
    """Return a byte for each element, in C order: 1 if it is non-zero, else 0."""
    numbers = mask.view(np.uint8) if mask.dtype == bool else mask
    return np.not_equal(numbers, 0, order="C").view("u1")
