"""Where a labelled array's samples lie."""

import h5py
import numpy as np
import pytest
import xarray as xr

import mcubes_gpu as mc
from tests.formats.labelled import AXES, HOLDERS, PLACE, model, netcdf, tagged
from tests.formats.shapes import assert_ellipsoid, ellipsoid

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


@pytest.mark.parametrize("keys", ["", "xyz"])
def test_fijis_element_size_is_z_first_and_in_microns(keys):
    data = ellipsoid().T if keys else ellipsoid()
    path = tagged(data, keys, element_size_um=np.float32([2, 0.5, 0.25]))
    assert assert_ellipsoid(path, 0, (3.75, 5.5, 14), (2.5, 3.5, 8)).unit == "um"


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


def test_info_gives_bounds_that_can_be_cropped_by_at_map_coordinates(info):
    assert "5000012" in info(netcdf(model().assign_coords(y=AXES["y"] + 5e6)))["bounds"]
