"""A labelled array, and each kind of file or object that can hold it."""

import json

import h5py
import netCDF4
import numpy as np
import xarray as xr
import zarr

import mcubes_gpu as mc
from tests.formats.shapes import ellipsoid

PLACE = {"centre": (119, 2, 4), "radii": (12, 8, 2.5)}
AXES = {
    "x": np.linspace(100, 140, 28),
    "y": np.arange(12, -12, -1),
    "z": np.geomspace(1, 9, 24) - 0.5,
}
PACKED = {"dtype": "i2", "scale_factor": 0.001, "add_offset": 20.0, "_FillValue": 32767}


def model(names=("z", "y", "x")):
    array = xr.DataArray(ellipsoid(**AXES, **PLACE), AXES, [*"zyx"], name="q")
    return array.rename(dict(zip("zyx", names, strict=True)))


def netcdf(array, kind="NETCDF4", name="a.nc"):
    array.to_netcdf(name, format=kind)
    return name


def in_zarr(array, version):
    array.to_zarr("a.zarr", zarr_format=version)
    return "a.zarr"


HOLDERS = {
    "array": lambda array: array,
    "dataset": lambda array: array.to_dataset(),
    "volume": mc.Volume,
    "dask": lambda array: array.chunk(9),
    "netcdf 4": netcdf,
    "netcdf 3": lambda array: netcdf(array, "NETCDF3_CLASSIC"),
    "netcdf 3 of 64 bits": lambda array: netcdf(array, "NETCDF3_64BIT"),
    "hdf5": lambda array: netcdf(array, name="a.h5"),
    "zarr 2": lambda array: in_zarr(array, 2),
    "zarr 3": lambda array: in_zarr(array, 3),
    "zarr's own folder": lambda array: in_zarr(array, 3) + "/q",
    "unloaded": lambda array: xr.open_dataarray(netcdf(array)),
    "undecoded": lambda array: xr.open_dataarray(netcdf(array), decode_cf=False),
    "undecoded dask": lambda array: xr.open_dataarray(netcdf(array), decode_cf=False, chunks=9),
    "h5py": lambda array: h5py.File(netcdf(array))["q"],
    "netCDF4": lambda array: netCDF4.Dataset(netcdf(array))["q"],
    "zarr": lambda array: zarr.open_group(in_zarr(array, 2), mode="r")["q"],
}
FILES = [name for name in HOLDERS if name.startswith(("netcdf", "hdf5", "zarr "))]


def tagged(data, keys, resolutions=(0,) * 5, **attributes):
    tags = [{"key": key, "resolution": step} for key, step in zip(keys, resolutions, strict=False)]
    with h5py.File("a.h5", "w") as file:
        file["data"] = data
        file["data"].attrs.update(
            attributes | ({"axistags": json.dumps({"axes": tags})} if keys else {})
        )
    return "a.h5"
