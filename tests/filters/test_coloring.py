import pickle

import numpy as np
import pytest
import trimesh
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from scipy import ndimage
from scipy.spatial.transform import Rotation

import mcubes_gpu as mc
from mcubes_gpu.geometry import grid_of
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.storage import store
from tests.oracle import noise
from tests.pictures import ball

SLOPE = np.array([2.0, -3.0, 0.5])


def ramp(shape=(9, 10, 11), turn=0, **frame):
    """SLOPE times the place, on a mirrored and perhaps oblique grid around the unit ball."""
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec([turn, 2 * turn, 0]).as_matrix() * (-0.5, 0.4, 0.45)
    affine[:3, 3] = -affine[:3, :3] @ (np.array(shape) - 1) / 2
    places = np.moveaxis(np.indices(shape), 0, -1) @ affine[:3, :3].T + affine[:3, 3]
    return mc.Volume(places @ SLOPE, affine=affine, **frame)


def colors_in(mesh, path):
    mesh.save(path)
    return trimesh.load_mesh(path, process=False).visual.vertex_colors


@pytest.mark.parametrize("turn", [0, 0.4])
def test_a_volume_is_sampled_in_the_world_whatever_its_grid(turn):
    mesh = ball().colored_by(ramp(turn=turn))
    np.testing.assert_allclose(mesh.values, mesh.vertices @ SLOPE, atol=1e-6)


def test_it_is_trilinear_in_real_values_and_a_lazy_volume_is_read_in_blocks(monkeypatch):
    class Lazy:
        data, reads = (noise((40, 41, 42)) * 200).astype(">i2"), []
        shape, dtype, chunks = data.shape, data.dtype, (16, 16, 16)

        def __getitem__(self, box):
            self.reads.append(self.data[box].size)
            return self.data[box]

    monkeypatch.setattr(store, "_BLOCK", 16**3)
    mesh = ball(18, (20, 20, 20)).colored_by(mc.Volume(Lazy(), scale=-0.5, offset=7))
    expected = ndimage.map_coordinates(Lazy.data.astype(float), mesh.vertices.T, order=1)
    np.testing.assert_allclose(mesh.values, 7 - 0.5 * expected, atol=1e-9)
    assert max(Lazy.reads) <= 17**3


def test_uneven_slices_are_sampled_where_they_are():
    volume = mc.Volume(np.zeros((8, 9, 10)), 0.5, -2)
    volume._layers = Layers.of_slices(volume.data.shape, 0.4 * noise((10, 3)).astype(float))
    places = grid_of(volume).to_world(np.indices((8, 9, 10)).reshape(3, -1).T)
    volume.data[...] = (places @ SLOPE).reshape(8, 9, 10)
    mesh = ball().colored_by(volume)
    np.testing.assert_allclose(mesh.values, mesh.vertices @ SLOPE, atol=1e-6)


@pytest.mark.parametrize("field", ["2*x - 3*y + z/2", lambda x, y, z: 2 * x - 3 * y + z / 2])
def test_a_field_is_evaluated_however_far_out(field):
    mesh = ball(30, (100, 0, -50)).colored_by(field)
    np.testing.assert_allclose(mesh.values, mesh.vertices @ SLOPE, rtol=1e-5)


@pytest.mark.parametrize(
    ("own", "other", "signs"),
    [
        ("RAS", "LPS", (-1, -1, 1)),
        ("LPS", "RAS", (-1, -1, 1)),
        ("LPS", "LPS", 1),
        (None, "RAS", 1),
        ("RAS", None, 1),
    ],
)
def test_ras_and_lps_are_converted(own, other, signs):
    mesh = ball()
    mesh.space, mesh.unit = own, "mm"
    colored = mesh.colored_by(ramp(space=other, unit="millimetre"))
    np.testing.assert_allclose(colored.values, mesh.vertices * signs @ SLOPE, atol=1e-6)
    assert (colored.space, mesh.values) == (own, None)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (ramp(space="LAS"), {}, "frame is RAS .* is LAS"),
        (ramp(unit="angstrom"), {}, "in bohr .* in angstrom"),
        (ramp(), {"colormap": "virdis"}, "Did you mean viridis"),
        (ramp(), {"limits": (2, 1)}, "the lower first"),
        (ramp(), {"limits": (0, np.nan)}, "finite"),
        ("a * x", {}, "write a as a number"),
        ("gone.nii", {}, "does not exist"),
        (mc.Particles(np.eye(3)), {}, "no values"),
    ],
)
def test_what_cannot_colour_is_named(source, options, message):
    mesh = ball()
    mesh.space, mesh.unit = "RAS", "bohr"
    with pytest.raises(mc.Error, match=message):
        mesh.colored_by(source, **options)


def test_outside_the_volume_is_nan_and_grey_and_sets_no_limit(tmp_path):
    volume = ramp().crop((-9, -9, -9), (9, 9, 0))
    mesh = ball().colored_by(volume, colormap="Coolwarm")
    outside, colors = mesh.vertices[:, 2] > 1e-3, colors_in(mesh, tmp_path / "a.ply")
    np.testing.assert_array_equal(np.isnan(mesh.values), outside)
    assert (colors[outside] == (128, 128, 128, 255)).all()
    values = mesh.values[~outside]
    expected = colormaps["coolwarm"]((values - values.min()) / np.ptp(values))
    np.testing.assert_allclose(colors[~outside], 255 * expected, atol=0.51)
    with pytest.warns(UserWarning, match="all grey"):
        ball(1, (50, 0, 0)).colored_by(volume)


def test_the_share_of_a_surface_that_is_mostly_outside_is_given():
    volume = mc.Volume(np.zeros((4, 4, 4)), 1, (-1.5, -1.5, 0.5))
    with pytest.warns(UserWarning, match=r"7[3-7]% grey"):  # by Archimedes, three quarters
        ball().colored_by(volume)


@pytest.mark.parametrize("smooth", [0, 20, 500])
def test_a_surface_that_is_coloured_by_its_own_volume_is_nowhere_grey(smooth):
    box = np.pad(np.ones((8, 8, 8)), 1)
    field = ndimage.gaussian_filter(noise((16, 16, 16)), 1)
    thresholded = np.where(field > 0.5, field, np.nan)
    for data, level in ((box, 0.05), (thresholded, 0.5)):
        volume = mc.Volume(data, (0.25, 0.25, 2))
        values = mc.extract(volume, level, closed=True, smooth=smooth).colored_by(volume).values
        assert np.nanmin(data) - 1e-6 <= values.min() <= values.max() <= np.nanmax(data) + 1e-6


def test_a_surface_that_runs_deep_into_missing_samples_is_grey_there():
    data = np.ones((25, 25, 25))
    data[:, :, 18:] = np.nan
    mesh = ball().colored_by(mc.Volume(data, 0.1, -1.2))
    np.testing.assert_array_equal(np.isnan(mesh.values), mesh.vertices[:, 2] > 0.5001)


def test_caps_on_the_border_and_vertices_beside_nan_have_values():
    data = noise((6, 7, 8))
    other = mc.Volume(data.copy(), 0.3, (100.1, -7.7, 3))
    other.data[-1] = np.nan
    part = mc.Volume(data[:-1], 0.3, (100.1, -7.7, 3))
    assert np.isfinite(mc.extract(part, 0.5, closed=True).colored_by(other).values).all()


def test_limits_clamp_and_a_colour_map_may_be_an_object(tmp_path):
    mesh = ball().colored_by("z", colormap=ListedColormap(["red", "blue"]), limits=(0.2, 0.4))
    is_blue = colors_in(mesh, tmp_path / "a.ply")[:, 2] == 255
    np.testing.assert_array_equal(is_blue, mesh.vertices[:, 2] >= 0.3)


def test_one_value_everywhere_is_the_middle_colour(tmp_path):
    colors = colors_in(ball().colored_by("0 * x + 5", colormap="gray"), tmp_path / "a.ply")
    assert (colors[:, :3] == 128).all()


def test_values_and_style_follow_the_vertices_through_other_methods(tmp_path):
    pair = mc.extract("(abs(x) - 0.5)^2 + y^2 + z^2 = 0.1", resolution=24)
    mesh = pickle.loads(pickle.dumps(pair.colored_by("x").styled(name="n", opacity=0.5)))
    for other in (*mesh.split(), mesh.largest(), mesh.simplify(200), mesh.filled()):
        np.testing.assert_allclose(other.values, other.vertices[:, 0], atol=1e-6)
        assert (other.name, other.opacity) == ("n", 0.5)
    plain = mesh.styled(color="red")
    assert (colors_in(plain, tmp_path / "a.ply") == (255, 0, 0, 128)).all()
    assert plain.values is mesh.values
