"""A labelled array's real values, by the CF conventions: packed, unsigned or missing."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, import_extra, quietly
from mcubes_gpu.storage.lazy import Decoding

from .record import Labelled

PACKING = ("scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned")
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
    if not attributes:
        return None
    import_extra("xarray", "xarray, to decode its missing values", "xarray")
    decode = functools.partial(_decoded, attributes)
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
    numbers = numbers.astype(np.float64) if numbers.dtype.kind in "SUO" else numbers
    with np.errstate(invalid="ignore", over="ignore"):
        stored = numbers.astype(dtype)
    can_occur = ~np.isnan(numbers) if dtype.kind == "f" or is_unsigned else stored == numbers
    return stored.compress(can_occur)


def _decoded(attributes: Mapping[str, Any], stored: Array) -> Array:
    import xarray

    native = stored.astype(stored.dtype.newbyteorder("="), copy=False)
    dims = [f"axis{axis}" for axis in range(stored.ndim)]
    with quietly():  # xarray warns if two values mark missing samples
        decoded = xarray.decode_cf(xarray.Dataset({"samples": (dims, native, dict(attributes))}))
        return np.asarray(decoded["samples"].values)
