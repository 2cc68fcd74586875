"""Sharp edges do not depend on ties: creases that pass through samples, or the order of bricks."""

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.oracle import assert_same_surface
from tests.solids import random_csg

pytestmark = pytest.mark.one_driver
ROOT_HALF = 0.5**0.5


def most(*terms):
    return np.max(terms, axis=0)


def least(*terms):
    return np.min(terms, axis=0)


def block(x, y, z):
    return most(abs(x) - 6, abs(y) - 5, abs(z) - 6)


# Each is in cells, has samples on its creases and corners, and comes with its volume.
SOLIDS = {
    "notch": (lambda x, y, z: most(block(x, y, z), least(x, y, z)), 1440 - 180),
    "pocket": (lambda x, y, z: most(block(x, y, z), least(2 - abs(x), 2 - abs(y), z)), 1440 - 96),
    "cross": (
        lambda x, y, z: least(
            most(abs(x) - 6, abs(y) - 2, abs(z) - 2), most(abs(x) - 3, abs(y) - 6, abs(z) - 5)
        ),
        720 + 96,
    ),
    "pit": (
        lambda x, y, z: most(block(x, y, z), (z - 3 - most(abs(x), abs(y))) * ROOT_HALF),
        1440 - 36,
    ),
    "diamond": (
        lambda x, y, z: most(block(x, y, z), (3 - abs(x) - abs(y)) * ROOT_HALF),
        1440 - 216,
    ),
}


@pytest.mark.parametrize("resolution", [9, 11, 21, 33])
def test_an_inner_corner_on_a_sample_has_no_dent(resolution):
    formula = "max(abs(x)-0.8, abs(y)-0.5, abs(z)-0.8, min(x,z))"
    mesh = mc.extract(formula, resolution=resolution, sharp=True).simplify(
        tolerance=0.02 / resolution
    )
    assert len(mesh.faces) == 20
    assert mesh.volume == pytest.approx(3 * 0.8**2, rel=2e-3)


@pytest.mark.parametrize("inside", ["below", "above"])  # a tied sample is outside, or inside
@pytest.mark.parametrize("name", SOLIDS)
def test_creases_and_corners_through_samples_are_rebuilt(name, inside):
    field, volume = SOLIDS[name]
    sign = 1 if inside == "below" else -1
    options = {"bounds": (-8, 8), "resolution": 17, "level": 0, "inside": inside}
    mesh = mc.extract(lambda *p: sign * field(*p), sharp=True, **options)
    assert abs(field(*mesh.vertices[mesh.faces].mean(axis=1).T)).max() < 0.01
    assert mesh.volume == pytest.approx(volume, rel=1e-3)


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 40))]
)
def test_bricks_give_the_same_mesh_as_the_whole(seed):
    field, options = random_csg(seed)
    whole, bricked = (mc.extract(field, sharp=True, brick=side, **options) for side in (None, 13))
    assert_same_surface(bricked, whole)
