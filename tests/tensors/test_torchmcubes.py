"""The drop-in for torchmcubes, which has no wheel to compare with. Its conventions are pinned."""

import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from tests.oracle import assert_same_points, crossings, noise, signed_volume
from tests.tensors.devices import other_device

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.one_driver

from mcubes_gpu.compat.torchmcubes import grid_interp, marching_cubes  # noqa: E402


def test_a_tensor_is_z_y_x_and_a_vertex_is_x_y_z():
    data = noise((4, 6, 9))
    vertices, faces = marching_cubes(vol=torch.tensor(data, requires_grad=True), thresh=0.5)
    assert (vertices.dtype, faces.dtype) == (torch.float32, torch.int32)
    assert vertices.is_contiguous() and faces.is_contiguous()
    assert_same_points(vertices.numpy(), crossings(data, 0.5)[:, ::-1], 1e-6)


def test_faces_look_towards_the_high_values_and_a_tie_is_high():
    pit = torch.ones(3, 3, 3)
    pit[1, 1, 1] = 0
    assert signed_volume(mc.Mesh(*marching_cubes(pit, 0.5))) == pytest.approx(1 / 6)
    assert signed_volume(mc.Mesh(*marching_cubes(pit, 1))) == pytest.approx(4 / 3)
    assert [one.shape for one in marching_cubes(pit, 0)] == [(0, 3), (0, 3)]


@pytest.mark.parametrize("shape", [(3, 4, 6, 9), (1, 1, 2, 5)])
def test_grid_interp_is_trilinear_and_holds_the_borders_values_beyond_it(shape):
    data, points = noise(shape), 11 * noise((99, 3), 1) - 1
    found = grid_interp(torch.tensor(data, requires_grad=True), torch.tensor(points))
    expected = [ndimage.map_coordinates(c, points.T[::-1], order=1, mode="nearest") for c in data]
    np.testing.assert_allclose(found.numpy(), np.transpose(expected), atol=1e-5)
    assert grid_interp(torch.tensor(data), torch.empty(0, 3)).shape == (0, shape[0])


def test_the_results_are_on_the_tensors_device():
    data = torch.tensor(noise((4, 4, 4))).to(other_device())
    vertices, faces = marching_cubes(data, 0.5)
    values = grid_interp(data[None], vertices)
    assert vertices.device == faces.device == values.device == other_device()
    np.testing.assert_allclose(values.cpu(), 0.5, atol=1e-5)


def test_wrong_shapes_are_refused():
    with pytest.raises(mc.Error, match=r"\(z, y, x\), not \(1, 3, 3, 3\)"):
        marching_cubes(torch.zeros(1, 3, 3, 3), 0)
    with pytest.raises(mc.Error, match=r"\(N, 3\), not \(5, 2\)"):
        grid_interp(torch.zeros(1, 3, 3, 3), torch.zeros(5, 2))
