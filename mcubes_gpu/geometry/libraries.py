"""Recognising other libraries' volumes and labelled arrays, without importing those libraries."""

import sys

import numpy as np

# Each row has a library's name, a module of it, and a type in that module.
_TYPES = (
    ("nibabel", "nibabel.filebasedimages", "FileBasedImage"),
    ("SimpleITK", "SimpleITK", "Image"),
    ("VTK", "vtkmodules.vtkCommonDataModel", "vtkDataObject"),
    ("xarray", "xarray", "DataArray"),
    ("xarray", "xarray", "Dataset"),
    ("xarray", "xarray", "Variable"),
    ("h5py", "h5py", "Dataset"),
    ("netCDF4", "netCDF4", "Variable"),
    ("zarr", "zarr", "Array"),
)


def library_of(given: object) -> str | None:
    for library, module, kind in () if type(given) is np.ndarray else _TYPES:
        if isinstance(given, getattr(sys.modules.get(module), kind, ())):
            return library
    return None
