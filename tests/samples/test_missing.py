"""A volume's missing samples: gaps that are like its border, or weak values that are outside."""

import dask.array
import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from mcubes_gpu.compat import marching_cubes
from mcubes_gpu.marching_cubes import MODE_NAMES, classifier
from tests import oracle
from tests.meshing.test_lazy import Counted
from tests.oracle import assert_same_surface, in_order, is_closed, noise, signed_volume, welded
from tests.pictures import FRONT, picture

PLACES = np.indices((30, 31, 40)) - np.reshape((14.3, 15.1, 23.6), (3, 1, 1, 1))
DISTANCES = (np.linalg.norm(PLACES, axis=0) - 10).astype(np.float32)
BAND = np.where(abs(DISTANCES) > 3, np.nan, DISTANCES)
HALF = np.where(PLACES[0] > 0, np.nan, DISTANCES)
NOISE = noise((9, 10, 70)) - 0.5
HOLED = np.where(noise(NOISE.shape, 1) < 0.1, np.nan, NOISE)


def in_known_cells(mesh, data):
    """The triangles of `mesh` that lie in cells of `data` with no missing corner."""
    windows = np.lib.stride_tricks.sliding_window_view(np.isnan(data), (2, 2, 2))
    corners = mesh.vertices[mesh.faces]
    return corners[~windows.any(axis=(3, 4, 5))[tuple(corners.mean(axis=1).astype(int).T)]]


@pytest.mark.parametrize("inside", ["above", "below"])
@pytest.mark.parametrize("kind", ["float32", "float64", "masked", "fortran", "positive", "scaled"])
def test_a_band_of_distances_gives_the_surface_of_the_whole_field(kind, inside):
    band, whole = {
        "float32": (BAND, DISTANCES),
        "float64": (BAND.astype(float), DISTANCES),
        "masked": (
            np.ma.array(rounded := (1000 * DISTANCES).astype("i2"), mask=BAND != BAND),
            rounded,
        ),
        "fortran": (np.asfortranarray(BAND), DISTANCES),
        "positive": (mc.Volume(BAND + 5), mc.Volume(DISTANCES + 5)),
        "scaled": (mc.Volume(BAND + 5, scale=2, offset=-10), DISTANCES),
    }[kind]
    level = 5 if kind == "positive" else 0
    found, expected = (mc.extract(data, level, inside=inside) for data in (band, whole))
    assert_same_surface(found, expected, tolerance=1e-4)


@pytest.mark.parametrize("topology", ["separate", "trilinear"])
@pytest.mark.parametrize("inside", ["above", "below"])
def test_only_cells_with_no_missing_corner_make_faces(inside, topology):
    options = {"level": 0, "inside": inside, "topology": topology}
    mesh, expected = (
        mc.extract(HOLED, **options),
        in_known_cells(mc.extract(NOISE, **options), HOLED),
    )
    np.testing.assert_array_equal(in_order(mesh.vertices[mesh.faces]), in_order(expected))
    assert len(np.unique(mesh.faces)) == len(mesh.vertices)
    assert_same_surface(mc.extract(HOLED, brick=8, **options), mesh)

    capped = mc.extract(HOLED, closed=True, **options)
    assert is_closed(welded(capped))
    assert np.linalg.norm(oracle.face_normals(capped), axis=1).min() > 0
    assert set(map(tuple, mesh.vertices)) <= set(map(tuple, capped.vertices))
    assert_same_surface(mc.extract(HOLED, closed=True, brick=8, **options), capped)


@pytest.mark.parametrize(
    "options", [{}, {"closed": True}, {"blur": 1}, {"smooth": 5}, {"smooth": 5, "closed": True}]
)
def test_a_missing_half_is_like_a_half_that_was_cut_off(options):
    found, cut = (mc.extract(data, 0, inside="below", **options) for data in (HALF, HALF[:15]))
    assert_same_surface(found, cut, tolerance=2e-3)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", "f8"])
@pytest.mark.parametrize("layout", ["C", "F", "strided"])
def test_one_missing_sample_is_found_at_the_end_of_a_large_array(dtype, layout):
    data = {
        "C": np.empty((90, 110, 113), dtype),
        "F": np.empty((90, 110, 113), dtype, order="F"),
        "strided": np.empty((90, 110, 226), dtype)[..., ::2],
    }[layout]
    data[...] = np.arange(113) - 111.5
    data[-1, -1, -1] = np.nan
    assert len(mc.extract(data, 0, inside="above").faces) == 2 * (89 * 109 - 1)


def test_a_sample_that_is_in_no_whole_cell_gets_no_cap():
    strays = HALF.copy()
    strays[20, 5, 31] = strays[24, 3:9, 3:9] = strays[15:18, 15, 23] = -1
    found, plain = (mc.extract(data, 0, inside="below", closed=True) for data in (strays, HALF))
    np.testing.assert_array_equal(found.vertices, plain.vertices)


def test_every_mode_follows_new_levels_and_new_samples(device, monkeypatch):
    monkeypatch.setattr(classifier, "MIN_WORDS_TO_SKIP", 0)
    with mc.Isosurface(DISTANCES, 0, device.ctx, inside="below") as surface:
        for data, level in [(DISTANCES, 0), (HALF, 0), (HALF, 1), (BAND, 1)]:
            if level == 0 or data is BAND:
                surface.update(data)
            surface.level = level
            expected = in_known_cells(mc.extract(DISTANCES, level, inside="below"), data)
            for mode in MODE_NAMES:
                np.testing.assert_array_equal(in_order(surface.triangles(mode)), in_order(expected))


def test_a_clipped_surface_has_a_cut_face_unless_a_gap_opens_it():
    def middle(data):
        return picture(data, level=0, inside="below", camera=FRONT, clip="-y:0.5")[55:65, 55:65]

    np.testing.assert_array_equal(middle(BAND), middle(DISTANCES))
    red, _, blue = middle(np.where(PLACES[0] > 7, np.nan, DISTANCES))[5, 5]
    assert blue > red


@pytest.mark.parametrize(
    ("data", "flags", "is_open"), [(BAND, [], False), (HALF, [], True), (HALF, ["--closed"], False)]
)
def test_export_says_whether_a_gap_leaves_the_surface_open(command, data, flags, is_open):
    np.save("a.npy", data)
    words = ["a.npy", "--level", 0, "--inside", "below", "--brick", 16, *flags, "-o", "a.ply"]
    status, out, _ = command("export", *words)
    assert (status, "not watertight" in out) == (0, is_open)


@pytest.mark.parametrize("band", [BAND, np.ma.array(DISTANCES, mask=np.isnan(BAND))])
@pytest.mark.parametrize("mask", [None, np.isfinite(BAND)])
def test_the_drop_in_gives_one_piece_for_a_band(band, mask):
    found, expected = marching_cubes(band, 0, mask=mask), marching_cubes(DISTANCES, 0)
    np.testing.assert_array_equal(found[0], expected[0])
    np.testing.assert_array_equal(found[1], expected[1])
    assert is_closed(marching_cubes(band, mask=mask)[1])


def thresholded(sigma, is_two_sided):
    field = ndimage.gaussian_filter(
        np.random.default_rng(0).normal(size=(30, 30, 30)), sigma, mode="wrap"
    )
    field = np.pad(field / field.std(), 1)
    return np.where((abs(field) if is_two_sided else field) < 2.3, np.nan, field)


@pytest.mark.parametrize("is_two_sided", [False, True])
@pytest.mark.parametrize("sigma", [0, 1, 2.5])
def test_a_thresholded_map_keeps_its_closed_blobs_in_bricks_too(sigma, is_two_sided):
    data = thresholded(sigma, is_two_sided)
    for level, inside in [(2, "above"), (2.5, "above"), (-2.5, "below")][: 2 + is_two_sided]:
        mesh = mc.extract(data, level, inside=inside, brick=16)
        oracle.assert_same_points(mesh.vertices, oracle.crossings(data, level, inside))
        assert is_closed(mesh.faces)


@pytest.mark.parametrize("seed", range(12))
def test_a_map_with_few_samples_over_its_threshold_keeps_them_closed(seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=DISTANCES.shape), 3)
    peaks = np.where(DISTANCES < 0, field, -np.inf)  # the edge of a brain mask cuts some blobs
    threshold, level = np.sort(peaks, axis=None)[[-30, -20]]
    data = np.where(peaks < threshold, np.nan, field)
    oracle.assert_same_points(mc.extract(data, level).vertices, oracle.crossings(data, level))


def test_masks_whose_background_is_missing_keep_their_outlines():
    data = np.where(DISTANCES < 0, 1, np.nan)
    data[1:4, 1:4, 1:4] = 5
    data[15:] *= 2
    for level in (0.5, 1, 1.5, 3):
        mesh = mc.extract(data, level)
        oracle.assert_same_points(mesh.vertices, oracle.crossings(data, level))
        assert signed_volume(mesh) > 0


def test_a_function_is_outside_where_it_is_nan():
    def half_ball(x, y, z):
        return np.where(x > 0, np.nan, x * x + y * y + z * z - 0.5)

    assert is_closed(mc.extract(half_ball, resolution=20, brick=12).faces)


def test_a_lazy_volume_is_read_again_only_if_it_has_missing_samples():
    expected = mc.extract(whole := Counted(DISTANCES, (8, 8, 8)), 0, inside="below", brick=16)
    assert whole.reads[2:].max() == 1
    for lazy in (band := Counted(BAND, (8, 8, 8)), dask.array.from_array(BAND, 16)):
        assert_same_surface(mc.extract(lazy, 0, inside="below", brick=16), expected)
    assert band.reads[2:].max() == 2
