"""A sampled volume and its place in the world."""

import copy
import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from mcubes_gpu.core import Array, Floats, InputError, dimensions, finite, one_of
from mcubes_gpu.core.arrays import as_array, finite_array
from mcubes_gpu.core.tensors import is_narrow_float
from mcubes_gpu.geometry.atoms import Atoms
from mcubes_gpu.geometry.cropping import block_holding, crop_corners, part_of, slanted_cut
from mcubes_gpu.geometry.grid import MAX_COORDINATE, Grid, affine_of, triple
from mcubes_gpu.geometry.layers import Layers, rectilinear
from mcubes_gpu.geometry.libraries import library_of
from mcubes_gpu.storage.store import is_lazy, window

if TYPE_CHECKING:
    from mcubes_gpu.geometry.segments import Segment

Values = TypeVar("Values", float, Array)

AXIS_ORDERS = ("xyz", "xzy", "yxz", "yzx", "zxy", "zyx")


@dataclass
class Provenance:
    """The files that a volume was read from, and their other contents, which `info` lists."""

    files: tuple[Path, ...] = ()
    contents: dict[str, str] = field(default_factory=dict)
    timepoints: int = 1  # the number that can be played as an animation


class Volume:
    """A 3D array with a place in the world. The array is neither copied nor changed.

    It may be lazy, as Zarr, HDF5 and Dask arrays are: anything with `shape`, `dtype` and slicing.
    Index (i, j, k) is at `origin + (i, j, k) * spacing`, or at `affine @ (i, j, k, 1)`, or with
    `coordinates=(x, y, z)` at `(x[i], y[j], z[k])`, where each rises or falls at any steps.
    With `axes="zyx"` the array's first axis is z; the other arguments are still x, y, z.
    A sample's real value is `data * scale + offset`.

    An array that has a geometry of its own, as xarray's and VTK's do, keeps it if none is given.
    A labelled array's packed values are unpacked, unless `scale` or `offset` is given.
    """

    data: Any
    affine: Floats
    unit: str | None
    scale: float
    offset: float

    def __init__(
        self,
        data: Any,
        spacing: ArrayLike | None = None,
        origin: ArrayLike | None = None,
        *,
        affine: ArrayLike | None = None,
        coordinates: Sequence[ArrayLike] | None = None,
        axes: str = "xyz",
        space: str | None = None,
        unit: str | None = None,
        scale: float = 1.0,
        offset: float = 0.0,
    ) -> None:
        self._layers: Layers | None = None
        self._up: str | None = None  # set if the file says which way is up
        ways = (spacing if origin is None else origin, affine, coordinates)
        if (placings := sum(way is not None for way in ways)) > 1:
            raise InputError("Give only one of an affine, coordinates, or a spacing and an origin.")
        has_steps = any(way is not None for way in (spacing, affine, coordinates))
        if (own := _own_volume(data, placings > 0 or axes != "xyz", has_steps)) is not None:
            data, unit, self._layers, self._up = own.data, unit or own.unit, own._layers, own._up
            affine = affine if placings else own.affine
            scale, offset = (
                (own.scale, own.offset) if (scale, offset) == (1, 0) else (scale, offset)
            )
        self.data = as_samples(data)
        one_of("axes", axes, AXIS_ORDERS)
        if coordinates is not None:
            spacing, origin, self._layers = rectilinear(coordinates, axes, self.data.shape)
        if spacing is not None or origin is not None:
            affine = affine_of(
                triple("spacing", 1.0 if spacing is None else spacing),
                triple("origin", 0.0 if origin is None else origin),
            )
        affine = np.eye(4) if affine is None else affine
        self.affine = _invertible(affine).take([*map("xyz".index, axes), 3], axis=1)
        self.space, self.unit = space, unit
        self.scale, self.offset = finite("scale", scale), finite("offset", offset)
        if self.scale == 0:
            raise InputError("scale must not be 0.")
        self._cut: Floats | None = None
        self._segments: Mapping[float, Segment] = {}  # keyed by label
        self._atoms: Atoms | None = None  # those that a chemist's file lists
        self._provenance = Provenance()

    @staticmethod
    def load(
        path: str | os.PathLike[str],
        *,
        timepoint: int = 0,
        series: str | int | None = None,
        spacing: ArrayLike | None = None,
        shape: Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        axes: str | None = None,
        channel: str | int | None = None,
    ) -> "Volume":
        """Read a volume file, or a folder of DICOM or image slices, into its own world frame.

        Args:
            timepoint: which volume of a 4D file, from 0.
            series: which DICOM series, image or named array, where there are several.
            channel: which channel, echo or component, by its name or its number from 0.
            spacing: x, y and z, in place of the file's spacing. Its directions and origin stay.
            shape, dtype: a raw file's shape, x first, and sample type.
            axes: the order of an array's axes, such as "zyx", in place of any names they have.
        """
        from mcubes_gpu.formats.volumes import read_volume
        from mcubes_gpu.formats.volumes.options import ReadOptions

        options = ReadOptions(timepoint, series, spacing, shape, dtype, axes, channel)
        return read_volume(Path(os.path.expanduser(path)), options)

    def crop(self, low: ArrayLike, high: ArrayLike) -> "Volume":
        """Return the smallest block of samples that holds the box between two world positions.

        Samples keep their positions. None is read or copied, so a lazy volume stays lazy.
        If the grid is oblique, the block is larger than the box, and its surfaces end at the box.
        """
        box = block_holding(grid := grid_of(self), low, high)
        if grid.cut is not None:
            low, high = np.clip(crop_corners(low, high), *grid.cut)
        part, other = part_of(grid, box), copy.copy(self)
        other.data, other.affine = window(self.data, box), part.affine
        other._layers, other._cut = part.layers, slanted_cut(part, low, high)
        other._segments = {label: one.within(box) for label, one in self._segments.items()}
        other._atoms = self._atoms and self._atoms.within(*crop_corners(low, high))
        return other

    def resampled(self, spacing: ArrayLike | str) -> "Volume":
        """Return the volume at another spacing: one length, or three for x, y and z.

        Values follow a monotone cubic, which does not ring. A label map or a mask keeps its values.
        """
        from mcubes_gpu.samples.resampling import resampled

        return resampled(self, spacing)

    @property
    def spacing(self) -> Floats:
        """The distance between neighbouring samples along each of the array's axes, or its mean."""
        lengths: Floats = np.linalg.norm(self.affine[:3, :3], axis=0)
        return lengths

    @property
    def origin(self) -> Floats:
        """The world position of the first sample."""
        return self.affine[:3, 3]

    def __repr__(self) -> str:
        return f"<Volume of {dimensions(self.data.shape)} {np.dtype(self.data.dtype).name}>"


def is_scaled(volume: Volume) -> bool:
    return (volume.scale, volume.offset) != (1, 0)


def real_values(volume: Volume, stored: Values) -> Values:
    """Apply the volume's scale and offset. Unscaled integers stay exact."""
    return stored * float(volume.scale) + volume.offset if is_scaled(volume) else stored


def grid_of(volume: Volume) -> Grid:
    i, j, k = map(int, volume.data.shape)
    return Grid((i, j, k), _invertible(volume.affine), volume._layers, volume._cut)


def with_data(volume: Volume, data: Any) -> Volume:
    other = copy.copy(volume)
    other.data, other._segments, other._provenance = data, {}, Provenance()
    return other


def _own_volume(data: Any, is_placed: bool, has_steps: bool) -> Volume | None:
    """Return another library's array with its real values, and its geometry unless `is_placed`."""
    if (library := library_of(data)) is None or (library == "SimpleITK" and has_steps):
        return None
    if library in ("nibabel", "SimpleITK") or (library == "VTK" and is_placed):
        raise InputError(
            "Volume would lose this image's geometry. As a source, use the image itself. For "
            "another geometry, give Volume its array, as from get_fdata or GetArrayFromImage."
        )
    from mcubes_gpu.formats.volumes.images import image_volume

    return image_volume(data, values_only=is_placed)


def as_samples(data: Any) -> Any:
    if hasattr(data, "keys") and not hasattr(data, "shape"):
        raise InputError(f"This {type(data).__name__} holds arrays by name: pick one of them.")
    stays_lazy = is_lazy(data) and not is_narrow_float(data.dtype)
    array = data if stays_lazy else as_array("A volume", data)
    if np.dtype(array.dtype).kind not in "biuf":
        raise InputError(f"A volume's samples must be real numbers or bools, not {array.dtype}.")
    if not all(isinstance(count, int | np.integer) for count in array.shape):
        raise InputError(f"A volume's shape must be known, but it is {array.shape}.")
    if len(array.shape) != 3 or min(array.shape) < 2:
        raise InputError(
            f"A volume must be 3D, with at least 2 samples a side, but its shape is {array.shape}."
        )
    if isinstance(data, np.ndarray) and np.ma.is_masked(data):
        return np.where(np.ma.getmaskarray(data), np.nan, array)  # NaN marks missing samples
    return array


def _invertible(affine: Any) -> Floats:
    matrix = finite_array(affine, [(4, 4)], "An affine must be a 4x4 matrix of finite numbers.")
    _check_affine(matrix.tobytes())
    return matrix


@functools.lru_cache  # uncached, this is a tenth of the time to mesh a small array
def _check_affine(numbers: bytes) -> None:
    matrix = np.frombuffer(numbers).reshape(4, 4)
    if abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-6:
        raise InputError(f"An affine's last row must be 0 0 0 1, not {matrix[3]}. Transpose it?")
    if abs(matrix[:3, :3]).max() > MAX_COORDINATE:
        raise InputError(f"A spacing may be {MAX_COORDINATE:g} at most.")
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    if not lengths.all() or abs(np.linalg.det(matrix[:3, :3] / lengths)) < 1e-6:
        raise InputError(
            f"The affine is singular: a spacing is zero, or the axes lie in a plane "
            f"({matrix[:3, :3].T.tolist()})."
        )
