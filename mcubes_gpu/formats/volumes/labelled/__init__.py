"""The one rule for labelled arrays, whether they come from xarray, netCDF, HDF5 or Zarr.

Axes go by their names, geometry by their coordinates, and values by the CF conventions. An array
that has none of these is bare, and its first axis is x.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mcubes_gpu.core import one_of
from mcubes_gpu.formats.volumes.choices import array_choice
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Volume
from mcubes_gpu.geometry.volume import AXIS_ORDERS
from mcubes_gpu.storage.lazy import LazyView, mapping_of

from .axes import axis_order, coordinate_of, named_roles, spatial_axes, with_tagged_dims
from .placing import placement, rises_downwards, states_steps
from .record import Labelled as Labelled
from .values import PACKING, decoding_of, scaling_of


def chosen_array(arrays: Sequence[Labelled], options: ReadOptions, noun: str) -> Labelled:
    """Choose among a file's arrays of three axes or more, other than those that place the rest."""
    arrays = without_coordinates(arrays)
    choices = [
        array_choice(one.name, one.array.shape, one.array.dtype, f"/{one.name}") for one in arrays
    ]
    default = only_volume(arrays) if options.series is None else None
    return arrays[options.series_index(choices, noun, default)]


def without_coordinates(arrays: Sequence[Labelled]) -> list[Labelled]:
    coordinates = [own for one in arrays for own in one.coordinates]
    helpers = {name for one in coordinates for name in (one.name, one.text("bounds"))}
    return [one for one in arrays if one.name.rpartition("/")[2] not in helpers]


def only_volume(arrays: Sequence[Labelled]) -> int | None:
    """Return the one array that is 3D in space, if the others are 2D at several times, say."""
    roles = (named_roles(with_tagged_dims(one)) for one in arrays)
    volumes = [at for at, own in enumerate(roles) if sum(one not in ("t", "c") for one in own) > 2]
    return volumes[0] if len(volumes) == 1 else None


def is_bare(array: Labelled) -> bool:
    is_packed = any(name in array.attributes for name in PACKING)
    return not (is_packed or any(with_tagged_dims(array).dims) or states_steps(array))


def unplaced(array: Labelled) -> Labelled:
    """Leave out the names and the geometry, and keep what says how the values are stored."""
    kept = {name: array.attributes[name] for name in PACKING if name in array.attributes}
    return Labelled(array.name, array.array, [""] * len(array.dims), kept)


def labelled_volume(array: Labelled, options: ReadOptions, where: str) -> Volume:
    """Make a volume without reading its samples. `where` names the array if that fails later."""
    array = with_tagged_dims(array)
    roles = named_roles(array)
    spatial = spatial_axes(array, roles, options)
    if options.axes is None:
        order = axis_order(array, spatial, roles)
    else:
        order = one_of("axes", options.axes, AXIS_ORDERS)
    if any(array.dims):
        options.facts.contents["axes"] = ", ".join(
            dim + (f" ({order[spatial.index(axis)]})" if axis in spatial else "")
            for axis, dim in enumerate(array.dims)
        )
    data = _samples(array, _chosen_indices(array, roles, spatial, options), where)
    axes = dict(zip(order, spatial, strict=True))
    placed = placement(array, axes, options) if min(data.shape) > 1 else {}
    options.applied.add("axes")
    volume = options.volume(data, axes=order, **placed, **scaling_of(array))
    volume._up = "-z" if rises_downwards(array, axes["z"]) else None
    return volume


def _chosen_indices(
    array: Labelled, roles: Sequence[str], spatial: Sequence[int], options: ReadOptions
) -> dict[int, int]:
    """Choose an index along each axis that is not space. One with no role takes either option."""
    shape = array.array.shape
    chosen = {axis: 0 for axis in range(len(shape)) if axis not in spatial}
    several = [axis for axis in chosen if shape[axis] > 1]
    if len(several) > 2:
        raise ValueError(
            f"its axes are {', '.join(array.dims)}, and besides space only time and one other "
            f"can be chosen"
        )
    spare_roles = (role for role in "tc" if role not in [roles[axis] for axis in several])
    for axis in several:
        if len(several) == 1 and not roles[axis]:
            holds_components = axis > spatial[-1] and not array.dims[axis]
            choose = options.component if holds_components else options.list_index
            chosen[axis] = choose(shape[axis])
        elif (roles[axis] or next(spare_roles)) == "t":
            chosen[axis] = options.time_index(shape[axis])
        else:
            chosen[axis] = options.channel_index(_channel_names(array, axis))
    return chosen


def _channel_names(array: Labelled, axis: int) -> list[str]:
    coordinate = coordinate_of(array, axis)
    names = np.asarray(() if coordinate is None else coordinate.array[...])
    if names.dtype.kind not in "SUOT":
        return [""] * array.array.shape[axis]
    return [name.decode() if isinstance(name, bytes) else str(name) for name in names.tolist()]


def _samples(array: Labelled, chosen: Mapping[int, int], where: str) -> Any:
    stored, decoding = array.array, decoding_of(array)
    index = tuple(chosen.get(axis, slice(None)) for axis in range(len(array.dims)))
    if hasattr(stored, "dask"):
        picked = stored[index]
        return picked.map_blocks(decoding.apply, dtype=decoding.dtype) if decoding else picked
    if isinstance(stored, np.ndarray) and not (decoding and mapping_of(stored) is not None):
        return decoding.apply(stored[index]) if decoding else stored[index]
    return LazyView(stored, chosen, where, decoding=decoding)
