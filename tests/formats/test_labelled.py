"""One rule for xarray's arrays, and for those of netCDF, HDF5 and Zarr."""

import itertools
import json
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
from tests.formats.shapes import assert_ellipsoid, ellipsoid

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")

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


@pytest.mark.parametrize("holder", HOLDERS)
def test_names_coordinates_and_packing_are_obeyed_whatever_holds_them(holder):
    array = model().where(model() > -0.6) + 35
    array.name, array.encoding = "q", dict(PACKED)
    for name, unit in zip("xyz", ("km", "kilometres", "m"), strict=True):
        array[name] = (name, AXES[name] * (1000 if unit == "m" else 1), {"units": unit})
    source = HOLDERS[holder](array)
    for brick in (None, 12):
        assert assert_ellipsoid(source, 35, **PLACE, brick=brick).unit == "km"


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


def tagged(data, keys, resolutions=(0,) * 5, **attributes):
    tags = [{"key": key, "resolution": step} for key, step in zip(keys, resolutions, strict=False)]
    with h5py.File("a.h5", "w") as file:
        file["data"] = data
        file["data"].attrs.update(
            attributes | ({"axistags": json.dumps({"axes": tags})} if keys else {})
        )
    return "a.h5"


def test_ilastiks_axis_tags_are_obeyed(refused):
    assert_ellipsoid(tagged(ellipsoid()[..., None], "zyxc"))
    stack = np.zeros((3, 16, 24, 28, 2), np.float32)
    stack[1, ..., 1] = ellipsoid()
    assert_ellipsoid(mc.Volume.load(tagged(stack, "tzyxc"), timepoint=1, channel=1))
    units = json.dumps(dict.fromkeys("xyz", "nm"))
    path = tagged(ellipsoid(), "zyx", (3, 2, 1), axis_units=units)
    assert assert_ellipsoid(path, 0, (15, 22, 21), (10, 14, 12)).unit == "nm"
    refused(tagged(ellipsoid().T, "yxc"), "y, x, c, so it is 2D in space")


@pytest.mark.parametrize("keys", ["", "xyz"])
def test_fijis_element_size_is_z_first_and_in_microns(keys):
    data = ellipsoid().T if keys else ellipsoid()
    path = tagged(data, keys, element_size_um=np.float32([2, 0.5, 0.25]))
    assert assert_ellipsoid(path, 0, (3.75, 5.5, 14), (2.5, 3.5, 8)).unit == "um"


def test_names_alone_need_no_xarray_but_missing_values_do(monkeypatch, refused):
    monkeypatch.setitem(sys.modules, "xarray", None)
    zarr.create_array("a.zarr", data=ellipsoid(), dimension_names=[*"zyx"])
    assert_ellipsoid("a.zarr")
    with h5py.File(tagged(ellipsoid(), ""), "a") as file:
        for dim, label in zip(file["data"].dims, "zyx", strict=True):
            dim.label = label
    assert_ellipsoid("a.h5")
    refused(tagged(ellipsoid(), "", _FillValue=-9), r'pip install "\.\[xarray\]"')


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


def with_attributes(name, **attributes):
    array = model()
    array[name].attrs.update(attributes)
    return array


CURVED = {"lon": (("y", "x"), np.zeros((24, 28))), "lat": (("y", "x"), np.zeros((24, 28)))}


@pytest.mark.parametrize("holder", ["array", "netcdf 4", "netcdf 3", "zarr 2"])
@pytest.mark.parametrize(
    ("array", "message"),
    [
        (with_attributes("x", units="degrees_east"), "degrees_east, none, none, which cannot be"),
        (with_attributes("z", formula_terms="sigma: z"), "follow the terrain"),
        (model().drop_vars(["x", "y"]).assign_coords(CURVED), "curvilinear.*l.., l.. vary"),
        (model().assign_coords(CURVED | {"x": range(28), "y": range(1, 25)}), "curvilinear"),
        (model().drop_vars("z"), "no coordinates for z"),
        (model(("r", "theta", "phi")), "r, theta, phi of q are taken for x, y, z"),
        (model().drop_vars([*"xyz"]).assign_attrs(resolution=[4, 4, 40]), "resolution of q is not"),
    ],
    ids=range(7),
)
def test_a_geometry_that_is_not_followed_is_told_of(holder, array, message):
    with pytest.warns(UserWarning, match=message):
        mc.extract(HOLDERS[holder](array), 0)


def test_coordinates_that_turn_back_are_refused_unless_a_spacing_replaces_them(refused):
    path = netcdf(model().assign_coords(x=np.arange(350, 378) % 360, y=range(24), z=range(24)))
    refused(path, "x coordinates must only rise or only fall, but 0 follows 359")
    with pytest.warns(UserWarning, match="replaces uneven steps by even ones: those of x"):
        volume = mc.Volume.load(path, spacing=(1, 2, 3))
    assert (volume.origin.tolist(), volume.spacing.tolist()) == ([350, 0, 0], [3, 2, 1])


def test_depths_point_down():
    assert mc.extract(with_attributes("z", positive="down"), 0).up == "-z"
    assert mc.extract(with_attributes("z", positive="up"), 0).up == "z"
    assert mc.extract(model(("depth", "y", "x")), 0).up == "-z"
    heights = model().assign_coords(z=("z", -AXES["z"], {"positive": "down"}))
    assert mc.extract(heights, 0).up == "z"


def test_a_geometry_that_the_user_gives_replaces_the_arrays_own():
    assert_ellipsoid(mc.Volume(xr.DataArray(ellipsoid().T, dims=[*"zyx"]), spacing=1))
    assert_ellipsoid(mc.Volume.load(tagged(ellipsoid(), "xyz"), axes="zyx"))
    stored = np.where(ellipsoid() > -0.6, 1000 * ellipsoid(), 32767).astype("i2")
    packed = h5py.File(tagged(stored, "xyz", _FillValue=32767, add_offset=5))["data"]
    assert_ellipsoid(mc.Volume(packed, axes="zyx"), 5)
    assert_ellipsoid(mc.Volume(packed, 2, axes="zyx", offset=9), 9, (30, 22, 14), (20, 14, 8))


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


def test_longitudes_may_cross_the_meridian():
    array = xr.DataArray(
        ellipsoid(),
        {"lon": np.arange(350, 378) % 360, "lat": range(24), "z": range(16)},
        ["z", "lat", "lon"],
    )
    assert_ellipsoid(array, 0, (365, 11, 7))


@pytest.mark.parametrize("name", ["along_track", "lon"])
@pytest.mark.parametrize("attributes", [{"units": "m"}, {}])
def test_long_steps_are_not_taken_for_a_crossing_of_the_meridian(name, attributes):
    def volume(values):
        own = {name: (name, values, attributes | {"axis": "X"})}
        own |= {other: (other, range(3), attributes) for other in "yz"}
        return mc.Volume(xr.DataArray(np.zeros((3, 3, 3)), own, [name, "y", "z"]))

    assert volume([-250, 0, 250]).spacing.tolist() == [250, 1, 1]
    with pytest.raises(mc.Error, match="only rise or only fall"):
        volume([0, 1000, 750])


def test_the_numbers_of_the_levels_give_way_to_their_heights():
    heights = {"level": range(24), "height": ("level", AXES["z"])}
    assert_ellipsoid(netcdf(model(("level", "y", "x")).assign_coords(heights)), **PLACE)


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


@pytest.mark.parametrize("axes", ["zyx", "z:y:x", "z, y, x", [b"z", b"y", b"x"]])
def test_names_may_be_listed_in_an_attribute(axes):
    assert_ellipsoid(tagged(ellipsoid(), "", axes=axes))


def test_attributes_that_mean_something_else_do_no_harm():
    assert_ellipsoid(tagged(ellipsoid().T, "", axes=3, axistags="?", missing_value="N/A"))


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


def test_info_gives_bounds_that_can_be_cropped_by_at_map_coordinates(info):
    assert "5000012" in info(netcdf(model().assign_coords(y=AXES["y"] + 5e6)))["bounds"]
