"""Labelled arrays as sources, whether xarray, netCDF, HDF5 or Zarr holds them."""

import pickle
import sys
import tracemalloc
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr
import zarr

import mcubes_gpu as mc
from mcubes_gpu.storage.portable import portable
from tests.formats.labelled import AXES, HOLDERS, PACKED, PLACE, model, netcdf, tagged
from tests.formats.shapes import assert_ellipsoid, ellipsoid

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


@pytest.mark.parametrize("holder", HOLDERS)
def test_names_coordinates_and_packing_are_obeyed_whatever_holds_them(holder):
    array = model().where(model() > -0.6) + 35
    array.name, array.encoding = "q", dict(PACKED)
    for name, unit in zip("xyz", ("km", "kilometres", "m"), strict=True):
        array[name] = (name, AXES[name] * (1000 if unit == "m" else 1), {"units": unit})
    source = HOLDERS[holder](array)
    for brick in (None, 12):
        assert assert_ellipsoid(source, 35, **PLACE, brick=brick).unit == "km"


def test_names_alone_need_no_xarray_but_missing_values_do(monkeypatch, refused):
    monkeypatch.setitem(sys.modules, "xarray", None)
    zarr.create_array("a.zarr", data=ellipsoid(), dimension_names=[*"zyx"])
    assert_ellipsoid("a.zarr")
    with h5py.File(tagged(ellipsoid(), ""), "a") as file:
        for dim, label in zip(file["data"].dims, "zyx", strict=True):
            dim.label = label
    assert_ellipsoid("a.h5")
    refused(tagged(ellipsoid(), "", _FillValue=-9), r'pip install "\.\[xarray\]"')


@pytest.mark.parametrize("holder", ["netcdf 4", "netcdf 3", "zarr 3", "unloaded"])
def test_loading_reads_no_samples_and_a_worker_is_sent_none(holder):
    array = xr.DataArray(np.zeros((100, 100, 100), np.float32), dims=[*"zyx"], name="q")
    array.encoding = dict(PACKED)
    source = HOLDERS[holder](array)
    load = mc.Volume.load if isinstance(source, str) else mc.Volume
    load(source)  # for the imports
    tracemalloc.start()
    volume, (_, peak) = load(source), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    sent = pickle.dumps(portable(volume.data))
    assert max(peak, len(sent)) < 300_000
    corner = pickle.loads(sent)[:2, :2, :2]
    np.testing.assert_allclose(corner * volume.scale + volume.offset, 0, atol=1e-5)


def test_a_labelled_array_colours_a_mesh_and_is_drawn(info):
    mesh = mc.extract(model(), 0.2).colored_by(model() * 0 + model().x)
    np.testing.assert_allclose(mesh.values, mesh.vertices[:, 0], rtol=1e-6)
    assert mc.render(model().to_dataset(), level=0, size=(32, 32), transparent=True).getbbox()
    assert info(netcdf(model(("lev", "lat", "lon"))))["axes"] == "lev (z), lat (y), lon (x)"


def test_netcdf_that_cannot_be_read_says_why(refused):
    path = Path(netcdf(model(), "NETCDF3_CLASSIC"))
    path.write_bytes(path.read_bytes()[:-400])
    refused(path, "cut short")
    netCDF4.Dataset("b.nc", "w", format="NETCDF3_64BIT_DATA").close()
    refused("b.nc", "CDF-5.*nccopy")


def test_attributes_that_mean_something_else_do_no_harm():
    assert_ellipsoid(tagged(ellipsoid().T, "", axes=3, axistags="?", missing_value="N/A"))
