"""Which of a labelled array's axes are space, time and channels."""

import itertools
import json

import h5py
import numpy as np
import pytest
import xarray as xr

import mcubes_gpu as mc
from tests.formats.labelled import AXES, FILES, HOLDERS, PLACE, model, netcdf, tagged
from tests.formats.shapes import assert_ellipsoid, ellipsoid

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


@pytest.mark.parametrize("order", list(itertools.permutations("xyz")))
def test_the_axes_may_come_in_any_order(order):
    assert_ellipsoid(model().transpose(*order), **PLACE)


@pytest.mark.parametrize(
    "names",
    [
        "Z Y X",
        "depth lat lon",
        "level latitude longitude",
        "bottom_top south_north west_east_stag",
        "s_rho eta_rho xi_rho",
        "zt yc xu",
        "nz ny nx",
        "dim_z YDim x_1",
        "plane row col",
        "odd y x",
        "zpos yCoord xaxis_1",
        "zz yy xx",
        "depth height width",
        "D H W",
        "x3 x2 x1",
    ],
)
def test_the_names_of_common_programs_are_known(names):
    assert_ellipsoid(model(names.split()), **PLACE)


def test_a_coordinates_attributes_or_name_say_which_axis_it_is():
    array = model(("a", "b", "d"))
    array.a.attrs["positive"], array.b.attrs["axis"] = "up", "Y"
    array.d.attrs["standard_name"] = "projection_x_coordinate"
    assert_ellipsoid(netcdf(array.transpose("b", "d", "a")), **PLACE)
    along = {name: (dim, AXES[name]) for name, dim in zip("zyx", "pqr", strict=True)}
    assert_ellipsoid(
        netcdf(xr.DataArray(model().values, along, [*"pqr"], "v"), name="b.nc"), **PLACE
    )


@pytest.mark.parametrize("holder", FILES)
def test_time_and_channels_are_chosen_wherever_they_lie(holder, refused):
    times = {"time": np.arange(3).astype("M8[D]").astype("M8[ns]"), "band": [0, 1]}
    chosen = xr.DataArray([[0, 0], [0, 1], [0, 0]], times)
    array = (model() * chosen).transpose("time", "z", "band", "y", "x").rename("q")
    path = HOLDERS[holder](array)
    assert_ellipsoid(mc.Volume.load(path, timepoint=1, channel=1), **PLACE)
    refused(path, "--channel")


def test_an_ensembles_member_is_a_channel_and_a_third_such_axis_is_refused(refused):
    chosen = xr.DataArray([[0, 0], [0, 0], [1, 0]], dims=["member", "time"])
    path = netcdf(array := (chosen * model()).rename("q"))
    assert_ellipsoid(mc.Volume.load(path, channel=2), **PLACE)
    refused(netcdf(array.expand_dims(run=2), name="b.nc"), "only time and one other")


def test_in_memory_the_first_time_is_taken_and_a_channel_must_be_selected():
    with pytest.warns(UserWarning, match="holds 2 volumes, and the first"):
        assert_ellipsoid(xr.concat([model(), -model()], "time"), **PLACE)
    colors = xr.concat([model(), -model()], xr.Variable("channel", ["dapi", "gfp"]))
    with pytest.raises(mc.Error, match=r"select one first.*dapi.*gfp"):
        mc.extract(colors)
    assert_ellipsoid(mc.Volume.load(netcdf(colors), channel="dapi"), **PLACE)
    with pytest.raises(mc.Error, match=r"select one first.*u, v"):
        mc.extract(xr.Dataset({"u": model(), "v": model()}))


@pytest.mark.parametrize("holder", ["netcdf 4", "netcdf 3", "zarr 3"])
def test_a_files_only_volume_needs_no_choosing(holder, refused):
    flat = model().rename(z="time").drop_vars("time")
    path = HOLDERS[holder](xr.Dataset({"pressure": flat, "q": model()}))
    assert_ellipsoid(path, **PLACE)
    refused(path, "time, y, x, so it is 2D in space.*--axes", series="pressure")
    with pytest.warns(UserWarning, match="no coordinates for z"):
        assert mc.Volume.load(path, series="pressure", axes="zyx").data.shape == (24, 24, 28)


def test_ilastiks_axis_tags_are_obeyed(refused):
    assert_ellipsoid(tagged(ellipsoid()[..., None], "zyxc"))
    stack = np.zeros((3, 16, 24, 28, 2), np.float32)
    stack[1, ..., 1] = ellipsoid()
    assert_ellipsoid(mc.Volume.load(tagged(stack, "tzyxc"), timepoint=1, channel=1))
    units = json.dumps(dict.fromkeys("xyz", "nm"))
    path = tagged(ellipsoid(), "zyx", (3, 2, 1), axis_units=units)
    assert assert_ellipsoid(path, 0, (15, 22, 21), (10, 14, 12)).unit == "nm"
    refused(tagged(ellipsoid().T, "yxc"), "y, x, c, so it is 2D in space")


@pytest.mark.parametrize("axes", ["zyx", "z:y:x", "z, y, x", [b"z", b"y", b"x"]])
def test_names_may_be_listed_in_an_attribute(axes):
    assert_ellipsoid(tagged(ellipsoid(), "", axes=axes))


def test_a_bare_variable_of_xarrays_has_names():
    assert_ellipsoid(xr.Variable([*"zyx"], ellipsoid()))


def test_a_group_may_name_a_datasets_axes_or_state_its_steps():
    with h5py.File("a.h5", "w") as file:
        group = file.create_group("entry")
        group.update(AXES | {"counts": model().values})
        group.attrs["axes"] = [*"zyx"]
        file["image/point/q"], file["image"].attrs["Spacing"] = ellipsoid(), (1, 1, 2)
    assert_ellipsoid(mc.Volume.load("a.h5", series="entry/counts"), **PLACE)
    with pytest.warns(UserWarning, match="attribute Spacing of image/point/q is not used"):
        mc.Volume.load("a.h5", series="image/point/q")
