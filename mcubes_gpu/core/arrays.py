"""Short names for NumPy's array types, and conversion of user input to arrays."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.errors import InputError
from mcubes_gpu.core.tensors import on_host

Array = NDArray[Any]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Faces = NDArray[np.int32]
_MAX_FLOAT32 = float(np.finfo(np.float32).max)


def as_array(name: str, given: Any, dtype: Any = None) -> Array:
    given = on_host(given)
    try:
        return np.asarray(given, dtype)
    except (RuntimeError, TypeError, ValueError) as error:  # a list may hold tensors
        raise InputError(f"{name} must be an array of numbers: {error}") from error


def clamp32(value: float) -> float:
    """Return the nearest number that a float32 uniform can hold."""
    return math.copysign(min(abs(value), _MAX_FLOAT32), value)


def by_columns(given: Any) -> Any:
    """Convert PyGLM matrices to lists of columns, pyrr's layout. NumPy would transpose them."""
    if isinstance(given, list | tuple):
        return [by_columns(one) for one in given]
    if type(given).__module__ in ("glm", "pyglm.glm") and hasattr(given, "to_list"):
        return by_columns(given.to_list())
    return given


def runs(sizes: Array) -> tuple[Indices, Indices]:
    """Return each element's run and its offset in that run, for consecutive runs of `sizes`."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def components(count: int, starts: Array, ends: Array) -> NDArray[np.int32]:
    """Label the connected components of a graph of `count` vertices with these edges."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    labels: NDArray[np.int32] = csgraph.connected_components(graph, directed=False)[1]
    return labels


def finite_array(given: Any, shapes: Collection[tuple[int, ...]], complaint: str) -> Floats:
    """Return a finite float64 copy with one of `shapes`, or raise `complaint`."""
    try:
        array = np.array(on_host(given), np.float64)
    except (RuntimeError, TypeError, ValueError):
        raise InputError(complaint) from None
    if array.shape not in shapes or not np.isfinite(array).all():
        raise InputError(complaint)
    return array
