"""Floats whose border is above a level of 0 or less, such as distances, are solid below it."""

import dask.array
import numpy as np
import pytest
from skimage.measure import marching_cubes

import mcubes_gpu as mc
from mcubes_gpu import compat
from tests.oracle import assert_same_mesh, signed_volume

POINTS = np.indices((20, 21, 22)) - 9.7
DISTANCES = np.linalg.norm(POINTS, axis=0) - 6
BALL = pytest.approx(4 / 3 * np.pi * 6**3, rel=0.03)
BAND = np.where(abs(DISTANCES) < 2.5, DISTANCES, np.nan)
ORBITAL = POINTS[0] * np.exp(-((DISTANCES + 6) ** 2) / 12)


def with_sample(place, value):
    data = DISTANCES.copy()
    data[place] = value
    return data


@pytest.mark.parametrize("level", [None, 0])
@pytest.mark.parametrize(
    "source",
    [
        DISTANCES,
        DISTANCES.astype(np.float32),
        DISTANCES.clip(-2, 2).astype(np.float16),
        np.where(DISTANCES > 2, np.inf, DISTANCES),
        mc.Volume((-100 * DISTANCES).astype(np.int16), scale=-0.01),
        dask.array.from_array(DISTANCES, 7),
    ],
)
def test_signed_distances_give_their_solid(source, level):
    assert signed_volume(mc.extract(source, level, closed=True)) == BALL


@pytest.mark.parametrize("level", [None, 0])
@pytest.mark.parametrize("source", [BAND, BAND.astype("f2").T, dask.array.from_array(BAND, 7)])
def test_a_narrow_band_of_distances_gives_its_solid(source, level):
    assert signed_volume(mc.extract(source, level)) == BALL


def test_a_file_that_is_meshed_in_bricks_gives_the_same_solid(tmp_path, cut_above):
    cut_above(1000)
    np.save(tmp_path / "a.npy", DISTANCES)
    assert signed_volume(mc.extract(np.load(tmp_path / "a.npy", mmap_mode="r"), brick=8)) == BALL


def test_a_negative_level_of_an_orbital_gives_its_negative_lobe():
    lobe = mc.extract(ORBITAL, -0.3, closed=True)
    assert signed_volume(lobe) > 0 and lobe.vertices[:, 0].max() < 9.7


@pytest.mark.parametrize(
    ("data", "level"),
    [
        (DISTANCES, 0.01),
        (DISTANCES.round().astype(np.int8), -0.5),
        (with_sample((19, 5, 5), 0), 0),
        (with_sample((5, 20, 5), -1), 0),
        (with_sample((5, 5, 21), np.nan), 0),
        (with_sample((0, 0, 0), np.nan), 0),
        (-BAND, 0),
        (BAND + 3, 0),
        (np.where(abs(ORBITAL) > 0.2, ORBITAL, np.nan), -0.3),
        (dask.array.from_array(with_sample((5, 5, 21), np.nan), 7), 0),
    ],
)
def test_anything_else_is_solid_above_the_level(data, level):
    assert_same_mesh(mc.extract(data, level), mc.extract(data, level, inside="above"))


@pytest.mark.parametrize("data", [with_sample((9, 9, 9), 99), DISTANCES + 7])
def test_the_default_level_is_0_only_with_both_signs_and_the_largest_value_on_the_border(data):
    with mc.Isosurface(data) as surface:
        assert surface.level > 1


def test_the_side_that_is_asked_for_is_obeyed():
    assert -signed_volume(mc.extract(DISTANCES, 0, inside="above")) == BALL


def test_compat_winds_distances_as_scikit_image_does():
    ours, theirs = (cubes(DISTANCES, 0)[:2] for cubes in (compat.marching_cubes, marching_cubes))
    volumes = [np.linalg.det(vertices[faces]).sum() for vertices, faces in (ours, theirs)]
    assert volumes[0] == pytest.approx(volumes[1], rel=1e-3)


@pytest.mark.parametrize(("first", "then", "sign"), [(0, 1, 1), (1, 0, -1)])
def test_an_open_isosurface_keeps_its_side(first, then, sign):
    with mc.Isosurface(DISTANCES, first) as surface:
        surface.level = then
        assert np.sign(signed_volume(surface.mesh())) == sign
        surface.update(with_sample((0, 0, 0), -0.01).astype(np.float32))
        assert np.sign(signed_volume(surface.mesh())) == sign
