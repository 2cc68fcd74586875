"""A mesh as a source of signed distances."""

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.marching_cubes import MODE_NAMES
from tests.oracle import assert_same_surface
from tests.parts import ball, box, from_box, joined

SIDES = (2, 1.2, 0.7)


@pytest.mark.parametrize("level", [0, 0.9, -0.2])
def test_the_mesh_is_that_of_the_true_distances_on_the_same_grid(level):
    grid = {"resolution": (41, 37, 33), "bounds": (-2.03, 2.1)}
    expected = mc.extract(lambda points: from_box(points, SIDES), level, **grid)
    found = mc.extract(box(SIDES), level, **grid)
    np.testing.assert_array_equal(found.faces, expected.faces)
    np.testing.assert_allclose(found.vertices, expected.vertices, atol=2e-5)


@pytest.mark.parametrize("level", [None, 0.1, 7])
@pytest.mark.parametrize("resolution", [30, (40, 20, 25)])
def test_the_default_grid_holds_the_whole_surface(level, resolution):
    mesh = mc.extract(box(SIDES), level, resolution=resolution)
    assert mesh.is_watertight
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), np.add(SIDES, 2 * (level or 0)), 0.01)


def test_the_result_has_the_meshs_unit_frame_and_way_up():
    mesh = mc.extract(box(unit="cm", space="LPS", up="y"), resolution=12)
    assert (mesh.unit, mesh.space, mesh.up) == ("cm", "LPS", "y")


@pytest.mark.parametrize("options", [{}, {"blur": 1}, {"topology": "trilinear"}])
def test_bricks_give_the_same_surface(options):
    parts = joined(ball(), box(centre=(1, 0.2, 0.3)))
    whole = mc.extract(parts, -0.1, resolution=50, **options)
    assert_same_surface(mc.extract(parts, -0.1, resolution=50, brick=19, **options), whole)


def test_sharp_rebuilds_the_edges_of_a_remeshed_part():
    parts = joined(box(), box((1, 1, 3)))
    assert mc.extract(parts, 0, resolution=30, sharp=True).volume == pytest.approx(9, rel=1e-4)


def test_a_deep_level_of_a_fine_sphere_is_a_small_ball():
    mesh = mc.extract(ball(subdivisions=7), -0.99, resolution=12, bounds=(-0.013, 0.013))
    np.testing.assert_allclose(np.linalg.norm(mesh.vertices, axis=1), 0.01, atol=1.5e-4)


def test_a_live_surface_gets_more_room_when_its_level_outgrows_its_grid(device):
    with mc.Isosurface(ball(), ctx=device.ctx, resolution=30) as surface:
        surface.level = 1
        mesh = surface.mesh()
        assert mesh.is_watertight and mesh.volume == pytest.approx(32 * np.pi / 3, rel=0.02)
        assert {len(surface.triangles(mode)) for mode in MODE_NAMES} == {len(mesh.faces)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lipschitz": 3}, "slope of 1"),
        ({"label": 1}, "label is for"),
        ({"level": "2sigma"}, "sigmas"),
        ({"params": {"a": 1}}, "no parameter"),
    ],
)
def test_an_option_that_a_mesh_lacks_is_refused(options, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(box(), resolution=8, **options)
