"""A grid's tilt, shear and offset cost no precision."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import mcubes_gpu as mc
from tests.oracle import is_closed, noise, welded

MAP_ORIGIN = (500_000, 5_400_000, 100)


def turned(*degrees):
    return Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()


def meshes(axes, origin, data, level):
    """Return the mesh on this grid, its vertices as indices, and the mesh on a plain grid."""
    affine = np.eye(4)
    affine[:3, :3], affine[:3, 3] = axes, origin
    mesh = mc.extract(mc.Volume(data, affine=affine), level, closed=True)
    indices = np.linalg.solve(axes, (mesh.vertices - affine[:3, 3]).T).T
    return mesh, indices, mc.extract(data, level, closed=True)


@pytest.mark.parametrize(
    "axes",
    [
        turned(10, 10, 0) / 4,
        turned(10, 0, 0) / 4,
        turned(0.5, 0.5, 40) / 4,
        turned(35, 45, 60) * (0.25, 0.25, 2),
        np.array([[1, 0, 0], [0, 1, 0], [0.3, 0.3, 1]]) / 4,
    ],
)
def test_a_tilted_grid_at_map_coordinates_is_as_exact_as_a_plain_one(axes):
    _, indices, plain = meshes(axes, MAP_ORIGIN, noise((8, 8, 8)), 0.5)
    np.testing.assert_allclose(indices, plain.vertices, atol=1e-5)


@pytest.mark.parametrize("offset", 4.0 ** np.arange(2, 12))
def test_at_any_offset_ties_on_a_tilted_grid_leave_every_face_an_area(offset):
    data = np.floor(3 * noise((8, 8, 8)))
    mesh, indices, plain = meshes(turned(10, 10, 0) / 4, (0, offset, 1), data, 1)
    a, b, c = mesh.vertices[mesh.faces.T].astype(np.float64)
    assert np.cross(b - a, c - a).any(axis=1).all()
    assert is_closed(welded(mesh))
    np.testing.assert_allclose(indices, plain.vertices, atol=0.06)
