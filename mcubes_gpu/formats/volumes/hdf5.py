"""A dataset in an HDF5 file, which is read as it is needed. A netCDF-4 file is one too."""

import posixpath
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcubes_gpu.core import import_extra
from mcubes_gpu.geometry import Volume

from .labelled import Labelled, chosen_array, labelled_volume
from .labelled.axes import with_tagged_dims
from .labelled.placing import STEP_ATTRIBUTES
from .labelled.values import NETCDF_FILL
from .options import ReadOptions

_OF_GROUPS = ("axes", "axisLabels", *STEP_ATTRIBUTES)
_NO_COORDINATES = "This is a netCDF dimension but not a netCDF variable"


def read(path: Path, options: ReadOptions, extra: str = "hdf5") -> Volume:
    h5py = import_extra("h5py", "h5py", extra)
    file, names = h5py.File(path, "r"), list[str]()
    file.visit_links(names.append)
    names = [name for name in names if getattr(file.get(name), "ndim", 0) >= 3]
    arrays = [of_dataset(file[name])._replace(name=name) for name in names]
    array = chosen_array(arrays, options, "3D datasets")
    _check_sources(array.array)
    return labelled_volume(array, options, f"{array.name} in {path}")


def of_dataset(dataset: Any) -> Labelled:
    """Label a dataset by its dimension scales, which are netCDF's coordinates, or by its tags."""
    array = with_tagged_dims(_labelled(dataset, _inherited(dataset)))
    coordinates = []
    for dim, scale, count in zip(array.dims, _scales(dataset), dataset.shape, strict=True):
        along = dataset.parent.get(dim) if scale is None and dim else scale  # as NeXus has them
        if getattr(along, "shape", None) == (count,):
            coordinates.append(_labelled(along)._replace(name=dim, dims=[dim]))
    others = [dataset.parent.get(name) for name in array.text("coordinates").split()]
    coordinates += [_labelled(one) for one in others if getattr(one, "ndim", 0)]
    real = [one for one in coordinates if not one.text("NAME").startswith(_NO_COORDINATES)]
    return array._replace(coordinates=real)


def _labelled(dataset: Any, inherited: Mapping[str, Any] = {}) -> Labelled:
    pairs = zip(dataset.dims, _scales(dataset), strict=True)
    dims = [dim.label or ("" if scale is None else _scale_name(scale)) for dim, scale in pairs]
    is_prefilled = dataset.dtype.kind == "f" and dataset.fillvalue == NETCDF_FILL
    implied = {**inherited, "_FillValue": NETCDF_FILL} if is_prefilled else dict(inherited)
    name = posixpath.basename(dataset.name or "the dataset")
    return Labelled(name, dataset, dims, ChainMap(dataset.attrs, implied))


def _inherited(dataset: Any) -> dict[str, Any]:
    """Return what the groups above a dataset say of its axes and its steps."""
    found, group = dict[str, Any](), dataset
    while group.name not in (None, "/"):
        group = group.parent
        found = {name: group.attrs[name] for name in _OF_GROUPS if name in group.attrs} | found
    return found


def _scale_name(scale: Any) -> str:
    given = Labelled("", scale, (), scale.attrs).text("NAME")
    is_named = given and not given.startswith(_NO_COORDINATES)
    return given if is_named else posixpath.basename(scale.name or "")


def _scales(dataset: Any) -> list[Any]:
    return [dim[0] if len(dim) else None for dim in dataset.dims]


def _check_sources(dataset: Any) -> None:
    """Raise if a virtual dataset's source file is missing. HDF5 would fill it in silently."""
    beside = Path(dataset.file.filename).parent
    for source in dataset.virtual_sources() if dataset.is_virtual else []:
        name = source.file_name
        places = (Path(name), beside / name, beside / Path(name).name)
        if name != "." and "%" not in name and not any(place.exists() for place in places):
            raise ValueError(f"part of it is in {name}, which is missing")
