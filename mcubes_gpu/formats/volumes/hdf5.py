"""A dataset in an HDF5 file, which is read as it is needed. A netCDF-4 file is one too."""

import posixpath
from collections import ChainMap
from pathlib import Path
from typing import Any

from mcubes_gpu.core import import_extra
from mcubes_gpu.geometry import Volume

from .labelled import Labelled, chosen_array, labelled_volume
from .labelled.values import NETCDF_FILL
from .options import ReadOptions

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
    """Label a dataset by its dimension scales, which are netCDF's coordinates."""
    array = _labelled(dataset)
    scales = [
        _labelled(scale)._replace(name=dim, dims=[dim])
        for dim, scale in zip(array.dims, _scales(dataset), strict=True)
        if scale is not None and scale.ndim == 1
    ]
    others = [dataset.parent.get(name) for name in array.text("coordinates").split()]
    coordinates = scales + [_labelled(one) for one in others if getattr(one, "ndim", 0)]
    real = [one for one in coordinates if not one.text("NAME").startswith(_NO_COORDINATES)]
    return array._replace(coordinates=real)


def _labelled(dataset: Any) -> Labelled:
    dims = [
        dim.label or ("" if scale is None else posixpath.basename(scale.name or ""))
        for dim, scale in zip(dataset.dims, _scales(dataset), strict=True)
    ]
    is_prefilled = dataset.dtype.kind == "f" and dataset.fillvalue == NETCDF_FILL
    attributes = ChainMap(dataset.attrs, {"_FillValue": NETCDF_FILL} if is_prefilled else {})
    return Labelled(posixpath.basename(dataset.name or "the dataset"), dataset, dims, attributes)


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
