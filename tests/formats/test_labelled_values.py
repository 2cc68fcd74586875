"""Which of a labelled array's samples are missing."""

import netCDF4
import numpy as np
import pytest
import xarray as xr
import zarr

import mcubes_gpu as mc
from tests.formats.labelled import HOLDERS, PACKED, PLACE, model, netcdf, tagged
from tests.formats.shapes import assert_ellipsoid, ellipsoid

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


@pytest.mark.parametrize(
    ("dtype", "marker", "attributes"),
    [
        ("i2", 32767, {"_FillValue": 32767}),
        (">i2", 999, {"missing_value": [998, 999], "_FillValue": -1}),
        ("i1", -1, {"_Unsigned": "true", "_FillValue": -1}),
        ("f4", 9999.9, {"_FillValue": 9999.9}),
    ],
)
@pytest.mark.parametrize("store", ["a.h5", "a.zarr"])
def test_a_fill_value_is_missing_and_not_solid(dtype, marker, attributes, store):
    field = ellipsoid().T
    stored = np.where(field > -0.6, np.rint(128 + 100 * field), marker).astype(int).astype(dtype)
    stored[field <= -0.6] = marker
    attributes = attributes | {"scale_factor": 0.01, "add_offset": 33.72}
    if store == "a.h5":
        tagged(stored, "", **attributes)
    else:
        zarr.create_array(store, data=stored, attributes=attributes)
    assert_ellipsoid(store, 35)


def test_zarrs_default_fill_value_of_zero_is_a_value():
    attributes = {"_ARRAY_DIMENSIONS": [*"zyx"]}
    mask = (ellipsoid() > 0).astype("u1")
    zarr.create_array("a.zarr", data=mask, zarr_format=2, attributes=attributes)
    np.testing.assert_array_equal(mc.Volume.load("a.zarr").data, mask, strict=True)


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_samples_that_netcdf_never_had_written_are_missing(kind):
    with netCDF4.Dataset("a.nc", "w", format=kind) as file:
        for name, count in zip(("time", *"zyx"), (None, 16, 24, 28), strict=True):
            file.createDimension(name, count)
        file.createVariable("other", "f8", ("time",))[:] = 0, 1
        file.createVariable("q", "f4", ("time", *"zyx"))[1, :14] = ellipsoid()[:14]
    assert_ellipsoid(mc.Volume.load("a.nc", timepoint=1))


@pytest.mark.parametrize("holder", ["netcdf 4", "netcdf 3", "unloaded", "netCDF4"])
@pytest.mark.parametrize(
    "stated", [{"valid_range": np.float32([-9, 9])}, {"valid_max": np.float32(9)}]
)
def test_samples_outside_the_valid_range_are_missing(holder, stated):
    array = model().where(model() > -0.6, 1e20).assign_attrs(stated)
    assert_ellipsoid(HOLDERS[holder](array), **PLACE)


def test_a_valid_range_that_is_out_of_date_or_of_unpacked_values_is_not_applied():
    array = (model() + 35).assign_attrs(valid_range=np.float32([30, 40]))
    array.encoding = dict(PACKED)
    assert_ellipsoid(path := netcdf(array), 35, **PLACE)
    assert_ellipsoid(xr.open_dataarray(path) - 35, **PLACE)
