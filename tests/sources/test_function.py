"""A function of an array of points."""

import functools

import numpy as np
import pytest

import mcubes_gpu as mc

CENTRE = np.array([0.3, 0.1, -0.2])


def ball(points, radius=0.5, centre=CENTRE):
    assert (points.dtype, points.shape[1:]) == (np.float64, (3,))
    return np.linalg.norm(points - centre, axis=1) - radius


def of_coordinates(x, y=0, z=0):
    return np.sqrt((x - 0.3) ** 2 + (y - 0.1) ** 2 + (z + 0.2) ** 2) - 0.5


class Network:
    def __call__(self, *inputs, **keywords):
        return self.forward(*inputs, **keywords)

    def forward(self, points):
        return ball(points).astype(np.float32)[:, None]


@pytest.mark.parametrize(
    "function",
    [
        ball,
        lambda points: ball(points)[:, None],
        functools.partial(ball, radius=0.5),
        Network(),
        of_coordinates,  # which has one required argument too, and has always got three
        lambda *coordinates: of_coordinates(*coordinates),
    ],
)
@pytest.mark.parametrize("options", [{}, {"brick": 9}, {"lipschitz": 1}, {"sharp": True}])
def test_it_gives_the_mesh_of_the_same_function_of_x_y_and_z(function, options):
    found = mc.extract(function, resolution=20, **options)
    expected = mc.extract(lambda x, y, z: of_coordinates(x, y, z), resolution=20, **options)
    np.testing.assert_array_equal(found.faces, expected.faces)
    np.testing.assert_allclose(np.linalg.norm(found.vertices - CENTRE, axis=1), 0.5, atol=0.004)


def test_it_may_be_a_mask_or_give_colours():
    mesh = mc.extract(lambda points: ball(points) < 0, resolution=48)
    assert mesh.volume == pytest.approx(np.pi / 6, rel=0.03)
    colored = mesh.colored_by(lambda points: points[:, 1])
    np.testing.assert_allclose(colored.values, mesh.vertices[:, 1])


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda p: p, r"shaped \(64,\) or \(64, 1\), but returned float64 shaped \(64, 3\)"),
        (lambda p: np.linalg.norm(p) - 1, r"returned float64 shaped \(\)"),
        (lambda p: p[:, :1].T, r"shaped \(1, 64\)"),
        (lambda p: None, "returned object"),
        (lambda p, a=1, b=2: p[:, :2], r"shaped \(64, 2\)"),
        (lambda *given: (lambda p: p[:, :2])(*given), r"shaped \(64, 2\)"),
        (lambda p: p.on_card(), r"\(N, 3\) NumPy array, but raised AttributeError"),
    ],
)
def test_a_wrong_result_gets_one_clear_message(function, words):
    with pytest.raises(mc.Error, match=words):
        mc.extract(function, resolution=4)
