"""The labelled arrays of xarray and of the netCDF4 library, which a caller has opened."""

from typing import Any

from mcubes_gpu.core import Array

from .record import Labelled
from .values import PACKING, VALID_RANGE


def of_xarray(array: Any) -> Labelled:
    """Label a `DataArray`, or a `Variable`, which has neither a name nor coordinates."""

    def labelled(name: object, variable: Any) -> Labelled:
        attributes = dict(variable.attrs)
        # xarray keeps a valid range through unpacking and arithmetic, which both outdate it.
        was_packed = "scale_factor" in variable.encoding or "add_offset" in variable.encoding
        if was_packed or "source" not in variable.encoding:
            attributes = {key: attributes[key] for key in attributes.keys() - VALID_RANGE}
        return Labelled(str(name), _samples(variable), list(map(str, variable.dims)), attributes)

    held = getattr(array, "coords", {})
    own = labelled(getattr(array, "name", None) or "the array", getattr(array, "variable", array))
    return own._replace(coordinates=[labelled(name, one.variable) for name, one in held.items()])


def of_netcdf4(variable: Any) -> Labelled:
    def labelled(one: Any) -> Labelled:
        applied = PACKING if one.scale else ()  # by default the library unpacks what it reads
        names = (name for name in one.ncattrs() if name not in applied)
        attributes = {name: one.getncattr(name) for name in names}
        return Labelled(one.name, one, one.dimensions, attributes)

    held, group = dict[str, Any](), variable.group()
    while group is not None:
        held, group = {**group.variables, **held}, group.parent
    array = labelled(variable)
    coordinates = [labelled(held[name]) for name in array.coordinate_names if name in held]
    return array._replace(coordinates=coordinates)


def _samples(variable: Any) -> Any:
    if variable.chunks is not None:  # a Dask array
        return variable.data
    return variable.values if variable._in_memory else _Unloaded(variable)


class _Unloaded:
    """An xarray variable that is still in its file, as a lazy array."""

    def __init__(self, variable: Any) -> None:
        self._variable, self.shape, self.dtype = variable, variable.shape, variable.dtype
        stored = variable.encoding.get("preferred_chunks") or {}
        has_chunks = all(dim in stored for dim in variable.dims)
        self.chunks = tuple(stored[dim] for dim in variable.dims) if has_chunks else None

    def __getitem__(self, index: Any) -> Array:
        samples: Array = self._variable[index].values
        return samples
