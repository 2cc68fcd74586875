"""Slices show real values at the right places, with the surface's outline."""

import numpy as np
import pytest
import zarr
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.gl import shared_device
from mcubes_gpu.sources import subsampling
from tests.pictures import ball, box_around, frames_of, picture, save_beating
from tests.slices import FORMULA, TURN, affine_from, cube, is_grey, ramp, volume_of

SIDE = 120
CLEAR = (0, 0, 255)


def from_above(source, level, position=None, **options):
    """See a slice across z with no perspective, and with the surface itself left clear."""
    options["surfaces"] = [(level, "red", 0)]
    plane = "z" if position is None else f"z:{position}"
    view = {"camera": (-90, 90, 1), "orthographic": True, "background": "blue"}
    return picture(source, (SIDE, SIDE), slices=[plane], **view, **options)


def world_of(corners):
    """Each pixel's x and y. At a zoom of 1, a perspective view would just hold the grid's ball."""
    centre = corners.mean(axis=0)
    reach = np.linalg.norm(corners - centre, axis=1).max() / np.cos(np.radians(15))
    steps = (np.arange(SIDE) + 0.5 - SIDE / 2) * 2 * reach / SIDE
    return np.meshgrid(centre[0] + steps, centre[1] - steps)


def is_outline(seen):
    return seen[..., 0] > seen[..., 1:].max(axis=2) + 60


KINDS = ["plain", "float64", "scaled", "permuted", "oblique", "rectilinear"]


def assert_shows(seen, expected, window, least=0.15):
    greys = 255 * np.clip((expected - window[0]) / (window[1] - window[0]), 0, 1)
    assert is_grey(seen).mean() > least
    assert abs(seen[..., 0] - greys)[is_grey(seen)].max() < 2


@pytest.mark.parametrize("kind", KINDS)
def test_each_pixel_has_the_real_value_of_its_place(kind):
    volume, corners = volume_of(kind, ramp)
    seen = from_above(volume, 4, 2.3, window=(-20, 50))
    assert_shows(seen, ramp(*world_of(corners), 2.3), (-20, 50))


@pytest.mark.parametrize("kind", KINDS)
def test_the_outline_is_where_the_surface_meets_the_plane(kind):
    volume, corners = volume_of(kind, lambda x, y, z: 9 - np.sqrt((x - 1) ** 2 + y**2 + z**2))
    x, y = world_of(corners)
    for level in (2, 4):
        outline = is_outline(from_above(volume, level, 3))
        radii = np.hypot(x - 1, y)[outline]
        np.testing.assert_allclose(radii, np.sqrt((9 - level) ** 2 - 9), atol=0.6)
        assert np.histogram(np.arctan2(y, x - 1)[outline], 24, (-np.pi, np.pi))[0].all()


def test_a_lazy_volume_that_is_drawn_subsampled_keeps_its_values(monkeypatch):
    monkeypatch.setattr(subsampling, "MAX_DRAWN_BYTES", 10_000)
    data = ramp(*np.indices((21, 21, 21), "f4"))
    with pytest.warns(UserWarning, match="subsampled"):
        seen = from_above(zarr.array(data, chunks=(8, 8, 8)), 60, 7.3, window=(0, 100))
    assert_shows(seen, ramp(*world_of(cube(0, 20)), 7.3), (0, 100))


def test_a_stack_of_shifted_slices_is_sampled_where_they_lie():
    volume, shifts = mc.Volume(np.zeros((21, 21, 5), "f4")), np.zeros((5, 3))
    shifts[1:4, 0], shifts[2, 2] = (3, 6, 1), 0.4
    volume._layers = Layers.of_slices(volume.data.shape, shifts)
    volume.data[...] = ramp(*np.indices((21, 21, 5)) + shifts.T[:, None, None])
    seen, (x, y) = from_above(volume, 20, 2.4, window=(-30, 90)), world_of(cube(0, (20, 20, 4)))
    assert_shows(np.where((x > 6.2)[..., None], seen, CLEAR), ramp(x, y, 2.4), (-30, 90))
    assert not is_grey(seen)[x < 5].any()


def test_an_oblique_slice_ends_where_the_grid_does():
    volume, corners = volume_of("oblique", ramp)
    x, y = world_of(corners)
    points = np.stack([x, y, np.full_like(x, 6)], axis=-1)
    indices = (points - volume.origin) @ np.linalg.inv(volume.affine[:3, :3]).T
    beyond = np.maximum(-indices, indices - np.subtract(volume.data.shape, 1)).max(axis=-1)
    is_clear = (from_above(volume, 4, 6) == CLEAR).all(axis=2)
    assert is_clear[beyond > 0.4].all() and not is_clear[beyond < 0].any()


def distance(x, y, z):
    return np.sqrt(x**2 + y**2 + z**2) - 0.6


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (FORMULA, {}),
        (FORMULA, {"lipschitz": 1}),
        (FORMULA, {"blur": 2}),
        (FORMULA, {"lipschitz": 1, "blur": 1}),
        (FORMULA, {"smooth": 3}),
        (f"{FORMULA} + a * (t - 2)", {"time": 2, "params": {"a": 1}, "sharp": True}),
        (distance, {}),
        (distance, {"lipschitz": 1}),
        (distance, {"blur": 2}),
    ],
)
def test_a_field_shows_its_own_values_whatever_the_surface_is_made_from(source, options):
    seen = from_above(source, 0.1, 0.3, window=(-0.5, 1), resolution=48, **options)
    x, y = world_of(cube(-1, 1))
    assert_shows(seen, distance(x, y, 0.3), (-0.5, 1))
    radii = np.hypot(x, y)[is_outline(seen)]
    assert len(radii) > 100
    np.testing.assert_allclose(radii, np.sqrt(0.7**2 - 0.3**2), atol=0.065)


def test_the_outline_is_that_of_the_blurred_or_the_filtered_surface():
    data = np.zeros((31, 31, 31), "u1")
    data[4:16, 4:27, 4:27] = data[24, 15, 15] = 200
    x, _ = world_of(cube(0, 30))
    plain, blurred = (from_above(data, 100, 15, blur=blur) for blur in (0, 1.5))
    assert is_outline(plain)[x > 20].any() and not is_outline(blurred)[x > 20].any()
    assert blurred[x > 20][is_grey(blurred)[x > 20]].max() > 150  # the speck is still in the data


def test_a_piece_that_is_dropped_has_no_outline(render):
    np.save("two.npy", np.pad([[[1.0] * 9] * 9] * 6 + [[[0.0] * 9] * 9] * 4 + [[[1.0] * 9] * 9], 3))
    words = ["two.npy", "--surface", "0.5:red:0", "--slice", "z", "--camera", "-90,90,1"]
    whole, largest = (box_around(is_outline(render(*words, *more))) for more in ([], ["--largest"]))
    assert abs(whole - largest)[[0, 1, 3]].max() <= 2 and largest[2] < whole[2] - 50


@pytest.mark.parametrize("options", [{}, {"label": 40}, {"label": 40, "smooth": 2}])
def test_labels_are_shown_as_they_are_and_are_not_blended(options):
    data = np.zeros((12, 12, 12), "u1")
    data[1:4, 1:11, 1:11], data[4:7, 1:11, 1:11], data[9:11, 1:11, 1:3] = 100, 200, 40
    view = {"camera": (-90, 90, 1), "orthographic": True, "clip": "z:0", "window": (0, 255)}
    seen = picture(data, (SIDE, SIDE), slices="z:5.5", background="blue", **view, **options)
    values, counts = np.unique(seen[is_grey(seen), 0], return_counts=True)
    is_label = np.isin(values, [0, 100, 200])
    assert counts[is_label].min() > 500
    assert (
        counts[~is_label].sum() < 0.1 * counts.sum()
    )  # edges are antialiased; blending gives half


@pytest.mark.parametrize("size", [1e-60, 1e60])
def test_values_beyond_float32_are_shown_too(size):
    volume, corners = volume_of("float64", lambda *point: size * ramp(*point))
    seen = from_above(volume, 4 * size, 2.3, window=(-20 * size, 50 * size))
    assert_shows(seen, ramp(*world_of(corners), 2.3), (-20, 50))
    assert is_outline(seen).sum() > 50


def test_a_slice_far_from_the_origin_is_as_exact():
    near, _ = volume_of("oblique", ramp)
    affine = near.affine.copy()
    affine[:3, 3] += (500000, 5400000, 100)
    for options in ({}, {"smooth": 1}):
        far = from_above(mc.Volume(near.data, affine=affine), 4, 102.3, **options)
        assert (abs(far - from_above(near, 4, 2.3, **options)).max(axis=2) > 2).mean() < 0.002


def test_missing_samples_have_a_colour_of_their_own_and_a_thresholded_map_keeps_its_outline():
    volume, corners = volume_of("plain", lambda x, y, z: 9 - np.sqrt(x**2 + y**2 + z**2))
    volume.data[volume.data < 3] = np.nan
    seen, radii = from_above(volume, 2, 0), np.hypot(*world_of(corners))
    beyond = seen[(radii > 7.5) & (radii < 9.5)]
    assert len(np.unique(beyond, axis=0)) == 1 and np.ptp(beyond[0]) > 20
    assert is_outline(seen).sum() > 150
    np.testing.assert_allclose(radii[is_outline(seen)], 6, atol=1)
    np.testing.assert_allclose(radii[is_outline(from_above(volume, 6, 0))], 3, atol=0.5)


@pytest.mark.parametrize("level", [99.9, 100])
def test_values_that_come_close_to_the_level_but_never_cross_it_have_no_outline(level):
    data = np.where(np.random.default_rng(0).random((20, 20, 3)) < 0.3, 200, 100).astype("u1")
    with pytest.warns(UserWarning, match="no surface"):
        assert not is_outline(
            from_above(mc.Volume(data, affine=affine_from(TURN, data.shape)), level)
        ).any()


def test_the_outline_of_a_fine_mask_is_unbroken_in_a_small_picture():
    mask = np.linalg.norm(np.indices((400, 400, 2))[:2] - 199.5, axis=0) < 150
    x, y = world_of(cube(0, (399, 399, 1)))
    outline = is_outline(from_above(mask, 0.5))
    assert np.histogram(np.arctan2(y - 199.5, x - 199.5)[outline], 120, (-np.pi, np.pi))[0].all()


def test_particles_have_slices_too():
    options = {"bounds": (-1, 1), "resolution": 40, "window": (-0.6, 0.04)}
    seen = from_above(mc.Particles([[0, 0, 0]], 0.6), 0, 0.3, **options)
    x, y = world_of(cube(-1, 1))
    assert_shows(seen, distance(x, y, 0.3), (-0.6, 0.04))
    np.testing.assert_allclose(np.hypot(x, y)[is_outline(seen)], 0.52, atol=0.05)


@pytest.mark.one_driver
def test_a_slice_that_no_texture_could_hold_says_what_to_do():
    length = shared_device().capabilities.texture_3d_side + 1000
    far_apart = mc.Particles([[0, 0, 0], [length, 0, 0]], 1)
    with pytest.raises(mc.Error, match=r"A slice may be .* samples long"):
        picture(far_apart, slices="z")


def test_slices_are_unlit_and_are_framed():
    data = np.full((20, 20, 20), 100, "u1")
    data[8:12, 8:12, 14:18] = 250
    options = {"level": 200, "window": (0, 200), "background": "blue"}
    seen = picture(data, (200, 200), slices=["x:3", "y:16", "z:4"], **options)
    values, counts = np.unique(seen[is_grey(seen), 0], return_counts=True)
    assert values[counts.argmax()] in (127, 128) and counts.max() > 0.99 * counts.sum() > 5000
    left, top, right, bottom = box_around((seen != CLEAR).any(axis=2))
    assert min(left, top) > 5 and 185 < max(right, bottom) < 195


def test_slices_and_their_borders_do_not_shade_the_surface():
    options = {"camera": (-60, 25, 1.5), "resolution": 24}
    plain, cut = (picture(FORMULA, slices=planes, **options) for planes in (None, "z"))
    is_surface = (cut[..., 0] > cut[..., 2] + 30) & (cut[..., 2] > 0.45 * cut[..., 0])
    assert np.median(abs(plain - cut)[is_surface]) == 0 and is_surface.sum() > 500
    assert (abs(plain - cut).max(axis=2)[is_surface] > 2).mean() < 0.15  # the outline's edges


def test_a_label_maps_middle_slice_is_one_of_its_layers():
    data = np.zeros((12, 12, 12), "u1")
    data[2:10, 2:10, 2:6], data[2:6, 2:10, 6:10], data[6:10, 2:10, 6:10] = 1, 2, 40
    np.testing.assert_array_equal(*(picture(data, slices=at, label=2) for at in ("z", "z:6")))


def test_a_slice_shows_in_place_of_the_face_that_a_clip_leaves():
    seen = picture(FORMULA, clip="z:0.5", slices="z", window=(-1, 1), camera=(0, 70, 1))
    np.testing.assert_allclose(seen[60, 60], 51, atol=4)


def test_a_movie_keeps_one_window_and_each_frame_has_its_timepoint(command):
    save_beating("a.nii", [4, 8, 6])
    words = ["--surface", "0:red:0", "--slice", "z", "--camera", "-90,90,1", "--orthographic"]
    status, out, _ = command(
        "render", "a.nii", *words, "--size", "120x120", "-o", "{timepoint}.png"
    )
    (window,) = {line.split("window ")[1].split(",")[0] for line in out.splitlines()}
    assert status == 0
    radii = np.hypot(*(along - 12 for along in world_of(cube(0, 24))))
    for timepoint, radius in enumerate([4, 8, 6]):
        seen = np.asarray(Image.open(f"{timepoint}.png")).astype(int)
        np.testing.assert_allclose(radii[is_outline(seen)], radius, atol=0.6)
        seen[radii < 2] = CLEAR  # the cone's tip is between samples
        assert_shows(seen, radius - radii, list(map(float, window.split())))
    command("render", "a.nii", *words, "--size", "120x120", "--animate", "time", "-o", "a.gif")
    assert abs(frames_of("a.gif")[1] - np.asarray(Image.open("1.png"))).mean() < 1


def test_the_default_window_ignores_outliers_and_a_large_background():
    data = np.zeros((60, 60, 60), "f4")
    data[20:40, 20:40, 20:40] = np.linspace(10, 100, 20)[:, None, None]
    data[30, 30, 5] = 1e6
    seen = from_above(data, 5)
    assert np.unique(seen[is_grey(seen)]).size > 15 and seen[is_grey(seen)].max() > 230


def test_the_default_window_reaches_the_level_of_a_small_feature(command):
    data = np.random.default_rng(0).normal(size=(40, 40, 40))
    data[20, 20, 20] = 500
    np.save("a.npy", data)
    out = command(
        "render", "a.npy", "--level", 200, "--slice", "z", "--size", "9x9", "-o", "a.png"
    )[1]
    low, high = map(float, out.split("window ")[1].split(",")[0].split())
    assert -5 < low < -2 and 200 < high <= 500


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"slices": "z:1.5"}, "z = 1.5 misses the source, which reaches from -1 to 1"),
        ({"slices": "w"}, "A slice is x, y or z"),
        ({"slices": "z:nan"}, "A slice is x, y or z"),
        ({"slices": [3]}, "A slice is x, y or z"),
        ({"slices": [True, "z:0", "z:0.5"]}, "one --slice for each"),
        ({"slices": ["z"] * 33}, "may be 32 slices"),
        ({"slices": True, "window": (1, 1)}, "two finite numbers that differ"),
    ],
)
def test_what_cannot_be_shown_is_refused(options, words):
    with pytest.raises(mc.Error, match=words):
        picture(FORMULA, **options)


def test_meshes_have_no_slices_and_a_window_needs_one():
    with pytest.raises(mc.Error, match="which meshes lack"):
        picture(ball(), slices=True)
    with pytest.warns(UserWarning, match="--window is ignored"):
        picture(FORMULA, window=(0, 1), resolution=8)
