"""A sampled volume and its place in the world."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.errors import InputError, dimensions, finite, one_of
from mcubes_gpu.geometry.grid import Floats, Grid, placing, triple


class Volume:
    """A 3D array with a place in the world. The array is neither copied nor changed.

    Index (i, j, k) is at `origin + (i, j, k) * spacing`, or at `affine @ (i, j, k, 1)`.
    With `axes="zyx"` the array's first axis is z; `spacing` and `origin` are still x, y, z.
    A sample's real value is `data * scale + offset`.
    """

    def __init__(
        self,
        data: ArrayLike,
        spacing: ArrayLike | None = None,
        origin: ArrayLike | None = None,
        *,
        affine: ArrayLike | None = None,
        axes: str = "xyz",
        space: str | None = None,
        unit: str | None = None,
        scale: float = 1.0,
        offset: float = 0.0,
    ) -> None:
        self.data = _samples(data)
        one_of("axes", axes, ("xyz", "xzy", "yxz", "yzx", "zxy", "zyx"))
        if affine is None:
            affine = placing(
                triple("spacing", 1.0 if spacing is None else spacing),
                triple("origin", 0.0 if origin is None else origin),
            )
        elif spacing is not None or origin is not None:
            raise InputError("Give either an affine, or a spacing and an origin, not both.")
        self.affine = _invertible(affine)[:, [*map("xyz".index, axes), 3]]
        self.space, self.unit = space, unit
        self.scale, self.offset = finite("scale", scale), finite("offset", offset)
        if self.scale == 0:
            raise InputError("scale must not be 0.")
        self._slice_shifts: Floats | None = None

    @property
    def spacing(self) -> Floats:
        """The distance between neighbouring samples along each of the array's axes."""
        lengths: Floats = np.linalg.norm(self.affine[:3, :3], axis=0)
        return lengths

    @property
    def origin(self) -> Floats:
        """Where the first sample is."""
        return self.affine[:3, 3]

    def __repr__(self) -> str:
        return f"<Volume of {dimensions(self.data.shape)} {self.data.dtype.name}>"


def grid_of(volume: Volume) -> Grid:
    i, j, k = volume.data.shape
    return Grid((i, j, k), _invertible(volume.affine), volume._slice_shifts)


def _samples(data: Any) -> NDArray[Any]:
    try:
        array = np.asarray(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"A volume must be a 3D array of numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"A volume's samples must be real numbers or bools, not {array.dtype}.")
    if array.ndim != 3 or min(array.shape) < 2:
        raise InputError(
            f"A volume must be 3D, with at least 2 samples a side, but its shape is {array.shape}."
        )
    if np.ma.is_masked(data):  # what is masked is missing, as NaN is
        return np.where(np.ma.getmaskarray(data), np.nan, array)
    return array


def _invertible(affine: Any) -> Floats:
    try:
        matrix = np.array(affine, dtype=np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise InputError("An affine must be a 4x4 matrix of finite numbers.")
    if not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise InputError(f"An affine's last row must be 0 0 0 1, not {matrix[3]}. Transpose it?")
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    if not lengths.all() or abs(np.linalg.det(matrix[:3, :3] / lengths)) < 1e-6:
        raise InputError(
            f"The affine is singular: a spacing is zero, or the axes lie in a plane "
            f"({matrix[:3, :3].T.tolist()})."
        )
    return matrix
