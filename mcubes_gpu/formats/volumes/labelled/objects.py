"""The labelled arrays of xarray and of the netCDF4 library, which a caller has opened."""

from typing import Any

from mcubes_gpu.core import Array

from .record import Labelled
from .values import PACKING


def of_xarray(array: Any) -> Labelled:
    def labelled(one: Any, samples: Any) -> Labelled:
        return Labelled(str(one.name or "the array"), samples, list(map(str, one.dims)), one.attrs)

    coordinates = [labelled(one, _samples(one.variable)) for one in array.coords.values()]
    return labelled(array, _samples(array.variable))._replace(coordinates=coordinates)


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
