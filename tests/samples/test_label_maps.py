"""With no level, a label map gives the surface around all its labels, and a scan does not."""

import json

import dask.array
import numpy as np
import pytest
from skimage.filters import threshold_otsu

import mcubes_gpu as mc
from mcubes_gpu.samples import label_maps
from tests import oracle
from tests.oracle import assert_same_mesh, assert_same_surface, noise

RADII = np.linalg.norm(np.indices((32, 32, 32)) - 15.5, axis=0)


def blocks(labels, dtype="u1", background=0, gap=0):
    data = np.full((len(labels) * (3 + gap) + 2, 6, 7), background, dtype)
    for number, label in enumerate(labels):
        data[1 + number * (3 + gap) :][:3, 1:-1, 1:-1] = label
    return data


def assert_is_the_surface_of(mask, mesh):
    oracle.assert_same_points(mesh.vertices, oracle.crossings(mask.astype(float), 0.5), 1e-5)
    assert oracle.signed_volume(mesh) > 0


@pytest.mark.parametrize("gap", [0, 2])
@pytest.mark.parametrize(
    ("labels", "dtype", "background"),
    [
        ([1, 2, 3, 40, 41], "u1", 0),
        ([1, 2, 3, 40, 41], ">i2", 0),
        ([1, 2, 3, 40, 41], "f4", 0),
        ([1, 2, 3, 40, 41], "f8", np.nan),
        ([7, 2035, 614_454_277], "u4", 0),
        ([1, 2**62, 2**62 + 1], "i8", 0),
        ([0, 1, 40], "i2", -1),
        ([2, 3, 40], "u1", 1),
        ([-5, 1, 40], "i1", 0),
        (range(1, 60), "u2", 0),
    ],
)
def test_every_label_is_inside_and_none_swells(labels, dtype, background, gap):
    data = blocks(labels, dtype, background, gap)
    assert_is_the_surface_of(np.isin(data, list(labels)), mc.extract(data))


def test_labels_may_be_nested_scaled_or_in_fortran_order():
    nested = np.asfortranarray((RADII < 14).astype(np.int16) + (RADII < 13) + 40 * (RADII < 6))
    assert_is_the_surface_of(
        RADII < 14, mc.extract(mc.Volume(4 * nested - 8, scale=0.25, offset=2))
    )


def test_labels_are_found_beyond_a_first_one_with_many_walls(monkeypatch):
    monkeypatch.setattr(label_maps, "_SLAB", 42)
    monkeypatch.setattr(label_maps, "_ENOUGH_WALLS", 40)
    data = blocks([1, 1, 1, 40, 41])
    assert_is_the_surface_of(data > 0, mc.extract(data))


def test_bricks_lazy_arrays_and_a_blur_treat_the_labels_as_their_mask():
    data = blocks([1, 2, 3, 40, 41])
    assert_same_surface(mc.extract(dask.array.from_array(data, 4), brick=4), mc.extract(data > 0))
    assert_same_surface(mc.extract(data, blur=1), mc.extract(data > 0, blur=1), 1e-5)


def test_an_isosurface_keeps_to_the_labels_until_it_is_given_a_level():
    data, other = blocks([1, 2, 3, 40, 41]), blocks([9, 0, 9, 1, 200])
    with mc.Isosurface(data) as surface:
        assert surface.level == 0.5
        assert_is_the_surface_of(data > 0, surface.mesh())
        surface.update(other)
        assert_is_the_surface_of(other > 0, surface.mesh())
        for surface.level in (0.5, 20):
            oracle.assert_same_points(
                surface.mesh().vertices, oracle.crossings(other.astype(float), surface.level)
            )


@pytest.mark.parametrize(
    "scan",
    [
        (RADII < 10) * 100 + (noise(RADII.shape) * 3).astype(int),
        (RADII < 10) * (90 + noise(RADII.shape) * 20),
        np.random.default_rng(0).poisson(0.1 + 5 * (RADII < 6)),
        255 * (12 - RADII).clip(0, 1),
        12 * np.exp(-((RADII / 9) ** 2)),
        (RADII - 8).round().clip(-3, 3),
        5 * np.indices(RADII.shape)[0],
        np.kron(noise((10, 10, 10)) * 60, np.ones((3, 3, 3))),
    ],
    ids=["quiet", "masked", "photons", "antialiased", "smooth", "distances", "ramp", "enlarged"],
)
def test_a_scan_of_integers_is_split_at_otsus_threshold(scan):
    scan = scan.astype(np.int16)
    assert_same_mesh(mc.extract(scan), mc.extract(scan, threshold_otsu(scan) + 0.5))


@pytest.mark.slow
def test_the_frog_is_the_only_label_map_among_the_public_volumes(volumes):
    paths = [volumes / name for name in json.loads((volumes / "expected.json").read_text())]
    found = [path.name for path in paths if label_maps.label_level(mc.Volume.load(path))]
    assert found == ["frogtissue.mhd"]
