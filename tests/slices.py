"""Volumes of known values on every kind of grid, for the tests of slices."""

import numpy as np
from scipy.spatial.transform import Rotation

import mcubes_gpu as mc

FORMULA = "sqrt(x^2 + y^2 + z^2) - 0.6"
TURN = Rotation.from_rotvec([0.3, -0.5, 0.4]).as_matrix()


def cube(low, high):
    return np.where(np.indices((2, 2, 2)).reshape(3, -1).T, high, low).astype(float)


def is_grey(seen):
    return np.ptp(seen, axis=2) == 0


def ramp(x, y, z):
    return 3 * x - 2 * y + 5 * z


def sampled(function, affine, shape):
    points = np.moveaxis(np.indices(shape), 0, -1) @ affine[:3, :3].T + affine[:3, 3]
    corners = cube(0, np.subtract(shape, 1)) @ affine[:3, :3].T + affine[:3, 3]
    return function(*np.moveaxis(points, -1, 0)), corners


def affine_from(axes, shape, centre=(0, 0, 0)):
    affine = np.eye(4)
    affine[:3, :3] = axes
    affine[:3, 3] = centre - axes @ (np.subtract(shape, 1) / 2)
    return affine


def volume_of(kind, function):
    """A volume around the origin, of the function's values, and its corners."""
    shape = (21, 26, 17)
    if kind == "rectilinear":
        axes = [10 * np.sinh(np.linspace(-1.5, 1.5, n)) / np.sinh(1.5) for n in shape]
        axes[1] = axes[1][::-1]
        data = function(*np.meshgrid(*axes, indexing="ij"))
        return mc.Volume(data, coordinates=axes), cube(-10, 10)
    steps = {"oblique": TURN * (1, 0.8, 1.25), "permuted": np.diag((-1, 0.8, 1.25))[[2, 0, 1]]}
    affine = affine_from(steps.get(kind, np.diag((1, 0.8, 1.25))), shape)
    data, corners = sampled(function, affine, shape)
    if kind == "scaled":
        stored = np.rint((data - 7) / -0.01).astype(np.int16)
        return mc.Volume(stored, affine=affine, scale=-0.01, offset=7), corners
    return mc.Volume(data.astype("f8" if kind == "float64" else "f4"), affine=affine), corners
