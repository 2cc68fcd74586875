import numpy as np

from mcubes_gpu.geometry.hilbert import hilbert_order


def test_each_point_of_a_lattice_is_followed_by_a_neighbour():
    points = np.random.default_rng(0).permutation(np.indices((16, 16, 16)).reshape(3, -1).T)
    steps = np.diff(points[hilbert_order(0.3 * points - 7)], axis=0)
    assert (abs(steps).sum(axis=1) == 1).all()
