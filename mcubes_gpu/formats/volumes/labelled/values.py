"""A labelled array's real values, by the CF conventions: packed, unsigned or missing."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, import_extra, quietly
from mcubes_gpu.storage.lazy import Decoding

from .record import Labelled

VALID_RANGE = ("valid_range", "valid_min", "valid_max")
PACKING = ("scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned", *VALID_RANGE)
NETCDF_FILL = 9.969209968386869e36  # what netCDF leaves in floats that were never written


def scaling_of(array: Labelled) -> dict[str, Any]:
    """Return `Volume`'s scale and offset. Packed integers then stay exact, and small."""
    given = {
        "scale": array.attribute("scale_factor", 1),
        "offset": array.attribute("add_offset", 0),
    }
    return {name: float(number) for name, number in given.items()}


def decoding_of(array: Labelled) -> Decoding | None:
    """Return what makes missing samples NaN and unsigned ones unsigned, if any can be."""
    dtype = np.dtype(array.array.dtype).newbyteorder("=")
    if dtype.kind not in "iuf":
        return None
    attributes: dict[str, Any] = {}
    if dtype.kind == "i" and array.text("_Unsigned").lower() == "true":
        attributes["_Unsigned"] = "true"
    for name in ("_FillValue", "missing_value"):
        if len(markers := _markers(array.attribute(name, ()), dtype, "_Unsigned" in attributes)):
            attributes[name] = markers if len(markers) > 1 else markers[0]
    valid = None if "_Unsigned" in attributes else _valid_range(array, dtype)
    if not attributes and valid is None:
        return None
    import_extra("xarray", "xarray, to decode its missing values", "xarray")
    decode = functools.partial(_decoded, attributes, valid)
    return Decoding(decode, decode(np.zeros(1, dtype)).dtype)


def real_numbers(coordinate: Labelled) -> Array:
    """Read a small array, such as an axis's coordinates, and unpack it."""
    stored, scaling = np.asarray(coordinate.array[...]), scaling_of(coordinate)
    if stored.dtype.kind not in "iuf" or scaling == {"scale": 1, "offset": 0}:
        return stored
    return np.asarray(stored.astype(np.float64) * scaling["scale"] + scaling["offset"])


def _markers(given: Any, dtype: np.dtype[Any], is_unsigned: bool) -> Array:
    """Convert the values that mark missing samples, leaving out NaN and any that cannot occur."""
    numbers = np.ravel(() if given is None else given)
    if numbers.dtype.kind not in "iuf":  # some programs write the number as text, or write words
        try:
            numbers = numbers.astype(np.float64)
        except (TypeError, ValueError):
            numbers = np.empty(0)
    with np.errstate(invalid="ignore", over="ignore"):
        stored = numbers.astype(dtype)
    can_occur = ~np.isnan(numbers) if dtype.kind == "f" or is_unsigned else stored == numbers
    return stored.compress(can_occur)


def _valid_range(array: Labelled, dtype: np.dtype[Any]) -> tuple[Any, Any] | None:
    """Return the range of valid stored numbers. One of another kind is often of unpacked values."""
    ends = np.ravel(array.attribute("valid_range", ())).tolist()
    low, high = ends if len(ends) == 2 else map(array.attribute, VALID_RANGE[1:])
    stated = [np.asarray(end).dtype.kind for end in (low, high) if end is not None]
    if not stated or not all(kind in ("iuf" if dtype.kind == "f" else "iu") for kind in stated):
        return None
    return -np.inf if low is None else low, np.inf if high is None else high


def _decoded(attributes: Mapping[str, Any], valid: tuple[Any, Any] | None, stored: Array) -> Array:
    import xarray

    native = stored.astype(stored.dtype.newbyteorder("="), copy=False)
    dims = [f"axis{axis}" for axis in range(stored.ndim)]
    with quietly():  # xarray warns if two values mark missing samples
        decoded = xarray.decode_cf(xarray.Dataset({"samples": (dims, native, dict(attributes))}))
        samples = decoded["samples"]
        if valid is not None:  # xarray leaves this part of the conventions to its users
            samples = samples.where((native >= valid[0]) & (native <= valid[1]))
        return np.asarray(samples.values)
