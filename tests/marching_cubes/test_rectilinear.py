"""Rectilinear grids, whose steps along each axis are uneven."""

import csv

import numpy as np
import pytest
import xarray as xr
from scipy.interpolate import RegularGridInterpolator

import mcubes_gpu as mc
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.sources import subsampling
from tests import oracle

RADIUS = 0.8


def steps(count, seed, low=-1, high=1):
    """Coordinates whose neighbouring steps differ by up to ten times."""
    places = np.cumsum([0, *np.random.default_rng(seed).uniform(0.1, 1, count - 1)])
    return low + (high - low) * places / places[-1]


AXES = steps(24, 0), steps(29, 1)[::-1], steps(21, 2)


def ball(axes=AXES):
    x, y, z = np.meshgrid(*axes, indexing="ij")
    return mc.Volume(RADIUS**2 - (x * x + y * y + z * z), coordinates=axes)


def placed(indices, axes=AXES):
    return np.column_stack(
        [np.interp(i, range(len(at)), at) for i, at in zip(indices.T, axes, strict=True)]
    )


@pytest.mark.parametrize("topology", ["separate", "trilinear"])
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("brick", [None, 9])
def test_each_vertex_lies_between_its_samples_coordinates(topology, closed, brick):
    data = oracle.noise([len(at) for at in AXES])
    options = {"closed": closed, "topology": topology, "brick": brick}
    mesh = mc.extract(mc.Volume(data, coordinates=AXES), 0.5, **options)
    plain = mc.extract(data, 0.5, **options)
    np.testing.assert_allclose(mesh.vertices, placed(plain.vertices), atol=2e-6)
    assert mesh.is_watertight == closed
    assert not closed or mesh.volume > 0


@pytest.mark.parametrize("mode", MODE_NAMES)
def test_every_mode_draws_the_same_triangles(mode):
    with mc.Isosurface(ball(), 0) as surface:
        corners = surface.triangles(mode)
    mesh = mc.extract(ball(), 0)
    assert len(corners) == len(mesh.faces)
    np.testing.assert_array_equal(
        np.unique(corners.reshape(-1, 3), axis=0), np.unique(mesh.vertices, axis=0)
    )


@pytest.mark.parametrize("brick", [None, 8])
def test_normals_are_exact_for_a_quadratic_field(brick):
    mesh = mc.extract(ball(), 0, brick=brick)
    true = mesh.vertices / np.linalg.norm(mesh.vertices, axis=1, keepdims=True)
    errors = np.degrees(np.linalg.norm(mesh.normals - true, axis=1))
    assert np.quantile(errors, 0.99) < 0.01
    assert errors.max() < 4  # a normal that runs almost along its edge is tilted outwards


def test_a_planes_normal_is_exact_at_the_border_and_beside_missing_samples():
    x, y, z = np.meshgrid(*AXES, indexing="ij")
    data = np.where(oracle.noise(x.shape) < 0.02, np.nan, 2 * x + 3 * y - 6 * z)
    mesh = mc.extract(mc.Volume(data, coordinates=AXES), 0.01, inside="below")
    errors = abs(mesh.normals - np.divide((2, 3, -6), 7)).max(axis=1)
    assert np.quantile(errors, 0.97) < 1e-4


def test_the_axes_may_come_in_any_order():
    turned = mc.Volume(ball().data.transpose(2, 0, 1), coordinates=AXES, axes="zxy")
    mesh = mc.extract(turned, 0)
    oracle.assert_same_points(mesh.vertices, mc.extract(ball(), 0).vertices, 1e-6)
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.03)


@pytest.mark.parametrize("falling", [False, True])
def test_cells_may_shrink_a_billion_times_towards_zero(falling):
    heights = np.geomspace(1e-9, 1, 60)[:: -1 if falling else 1]
    volume = mc.Volume(np.broadcast_to(heights, (2, 2, 60)), coordinates=([0, 1], [0, 1], heights))
    for level in (3e-9, 2e-5, 0.9):
        mesh = mc.extract(volume, level)
        np.testing.assert_allclose(mesh.vertices[:, 2], level, rtol=1e-5)
        np.testing.assert_allclose(mesh.normals, [(0, 0, -1)] * 4, atol=1e-6)


def test_at_map_coordinates_ties_leave_every_face_an_area():
    axes = steps(9, 3, 5e5, 5e5 + 4), steps(9, 4, 5.4e6, 5.4e6 + 4), steps(9, 5, 0, 4)
    data = np.floor(3 * oracle.noise((9, 9, 9)))
    mesh = mc.extract(mc.Volume(data, coordinates=axes), 1, closed=True)
    assert oracle.face_normals(mesh).any(axis=1).all()
    plain = mc.extract(data, 1, closed=True)
    np.testing.assert_allclose(mesh.vertices, placed(plain.vertices, axes), atol=1e-5, rtol=0)


def test_coordinates_that_are_even_but_for_rounding_make_an_even_grid():
    axes = [np.linspace(100, 103, 31, dtype=np.float32), range(4), (5, 3, 1)]
    volume = mc.Volume(np.zeros((31, 4, 3)), coordinates=axes)
    assert volume._layers is None
    np.testing.assert_allclose(
        volume.affine, mc.Volume(volume.data, (0.1, 1, -2), (100, 0, 5)).affine
    )


def test_it_colours_a_mesh_by_trilinear_values():
    data = oracle.noise([len(at) for at in AXES]).astype(float)
    mesh = mc.extract("sphere", resolution=20).colored_by(mc.Volume(data, coordinates=AXES))
    np.testing.assert_allclose(mesh.values, RegularGridInterpolator(AXES, data)(mesh.vertices))


def test_a_crop_is_the_smallest_block_and_moves_nothing():
    low, high = np.array([-0.5, -0.1, 0.2]), np.array([0.3, 0.9, 0.7])
    part = ball().crop(low, high)
    inner = [((at > a) & (at < b)).sum() + 2 for at, a, b in zip(AXES, low, high, strict=True)]
    assert list(part.data.shape) == inner
    whole, kept = mc.extract(ball(), 0).vertices, mc.extract(part, 0).vertices
    assert abs(kept[:, None] - whole).max(axis=2).min(axis=1).max() < 1e-6


@pytest.mark.parametrize("subsampled", [False, True])
def test_a_ball_is_round_in_a_picture(monkeypatch, subsampled, recwarn):
    axes = np.sinh(np.linspace(-2, 2, 61)) / 3, np.geomspace(1, 3.2, 61) - 2.1, steps(61, 2)
    if subsampled:
        monkeypatch.setattr(subsampling, "MAX_DRAWN_BYTES", 400_000)
    view = {"size": (128, 128), "camera": (0, 0), "orthographic": True, "transparent": True}
    covered = np.array(mc.render(ball(axes), level=0, **view).getchannel("A")) > 127
    rows, columns = np.nonzero(covered)
    assert np.ptp(rows) == pytest.approx(np.ptp(columns), abs=2)
    assert np.hypot(rows - rows.mean(), columns - columns.mean()).max() < np.ptp(rows) / 2 + 1.5
    assert any("subsampled" in str(one.message) for one in recwarn) == subsampled


def test_labels_are_measured_by_their_own_voxels_and_keep_their_walls(command):
    data = np.zeros([len(at) for at in AXES], "u1")
    data[3:9, 4:20, 5:15], data[9:20, 4:20, 5:15] = 1, 2
    xr.DataArray(data, dict(zip("xyz", AXES, strict=True)), name="a").to_netcdf("a.nc")
    assert command("export", "a.nc", "--all-labels", "--table", "a.csv", "-o", "a.glb")[::2] == (
        0,
        "",
    )
    with open("a.csv") as file:
        row = next(csv.DictReader(file))
    low, high = placed(np.array([[2.5, 3.5, 4.5], [8.5, 19.5, 14.5]]))
    sides = abs(high - low)
    assert float(row["voxel_volume"]) == pytest.approx(sides.prod())
    assert float(row["area"]) == pytest.approx(2 * sides @ np.roll(sides, 1), rel=0.01)
    assert [float(row[name]) for name in "xyz"] == pytest.approx((low + high) / 2, abs=0.02)
    one, other = mc.extract_labels("a.nc", smooth=5, shared_walls=True).values()
    assert len({*map(bytes, one.vertices)} & {*map(bytes, other.vertices)}) == 16 * 10


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"coordinates": ([0, 1], [0, 1, 2])}, "three arrays"),
        ({"coordinates": ([0, 1], [0, 1, 2], [0, 1])}, "z coordinates must be 4 numbers"),
        ({"coordinates": ([0, 1], [0, 2, 1], range(4))}, "only fall, but 1 follows 2 at index 2"),
        ({"coordinates": ([1, 1], [0, 1, 2], range(4))}, "x coordinates must only rise"),
        ({"coordinates": ([0, np.nan], [0, 1, 2], range(4))}, "finite"),
        ({"coordinates": (["a", "b"], [0, 1, 2], range(4))}, "must be 2 numbers"),
        ({"coordinates": ([0, 1], [0, 1, 2], range(4)), "origin": 1}, "only one of"),
    ],
)
def test_bad_coordinates_are_named(given, message):
    with pytest.raises(mc.Error, match=message):
        mc.Volume(np.zeros((2, 3, 4)), **given)
