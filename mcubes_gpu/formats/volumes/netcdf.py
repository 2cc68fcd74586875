"""netCDF. Version 4 is HDF5, and the classic formats are mapped into memory."""

from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, quietly
from mcubes_gpu.geometry import Volume

from . import hdf5
from .blocks import MAPPED_FROM
from .labelled import Labelled, chosen_array, labelled_volume
from .labelled.values import NETCDF_FILL
from .options import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == b"CDF\x05":
        raise ValueError("it is in the CDF-5 format. Convert it with: nccopy -k nc4 IN OUT")
    if not signature.startswith(b"CDF"):
        return hdf5.read(path, options, extra="netcdf")
    held = _classic_variables(path)
    arrays = [
        one._replace(coordinates=[held[name] for name in one.coordinate_names if name in held])
        for one in held.values()
        if len(one.dims) >= 3
    ]
    array = chosen_array(arrays, options, "3D variables")
    volume = labelled_volume(array, options, f"{array.name} in {path}")
    if isinstance(volume.data, np.ndarray) and volume.data.nbytes < MAPPED_FROM:
        volume.data = np.array(volume.data)
    return volume


def _classic_variables(path: Path) -> dict[str, Labelled]:
    from scipy.io import netcdf_file

    with quietly():  # SciPy warns if it is closed while a failure still refers to its map
        try:
            with netcdf_file(path, mmap=True) as file:
                mapping = np.memmap(path, mode="r")
                return {name: _labelled(name, one, mapping) for name, one in file.variables.items()}
        except (ValueError, IndexError, KeyError, TypeError):
            pass
    raise ValueError("it is cut short or damaged")


def _labelled(name: str, variable: Any, mapping: Array) -> Labelled:
    """View a variable through our own map of the file, whose pages are given back once read."""
    own = whole = variable.data
    while isinstance(whole.base, np.ndarray):
        whole = whole.base
    start = own.ctypes.data - whole.ctypes.data
    data = np.ndarray(own.shape, own.dtype, mapping, start, own.strides) if own.size else own.copy()
    prefilled = {"_FillValue": NETCDF_FILL} if own.dtype.kind == "f" else {}
    return Labelled(name, data, variable.dimensions, prefilled | variable._attributes)
