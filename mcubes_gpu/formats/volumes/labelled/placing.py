"""Where a labelled array's samples lie: at its coordinates, or at the steps that it states."""

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, some_of
from mcubes_gpu.formats.units import METRES, in_one_unit, unit_named
from mcubes_gpu.formats.volumes.options import ReadOptions

from .axes import axis_tags, coordinate_of, only_counts, spatial_role
from .record import Labelled
from .values import real_numbers

# Programs disagree on these attributes' order of axes, and most give no unit.
_UNCLEAR_STEPS = (
    "resolution",
    "voxel_size",
    "pixel_size",
    "pixelResolution",
    "spacing",
    "Spacing",
    "gridSpacing",
)
STEP_ATTRIBUTES = ("element_size_um", *_UNCLEAR_STEPS)
_LONGITUDE = re.compile(r"degree|(?<![a-z])x?lon", re.IGNORECASE)
_DOWNWARDS = re.compile(r"depth|pressure|plev|isobaric", re.IGNORECASE)
_PRESSURES = ("pa", "hpa", "kpa", "mb", "mbar", "millibar", "millibars", "bar", "dbar")


def states_steps(array: Labelled) -> bool:
    return any(name in array.attributes for name in STEP_ATTRIBUTES)


def placement(array: Labelled, axes: Mapping[str, int], options: ReadOptions) -> dict[str, Any]:
    """Return `Volume`'s coordinates and unit. `axes` has the array's axis for x, y and z."""
    found = [_along(array, axes[name], name) for name in "xyz"]
    _warn_of_unused(array, axes, [one is None for one in found], options)
    if not any(found):
        return {}
    counts = [array.array.shape[axes[name]] for name in "xyz"]
    given = [one or (np.arange(count), None) for one, count in zip(found, counts, strict=True)]
    unit, factors = in_one_unit([unit for _, unit in given], options.warn_of_geometry)
    coordinates = [
        values if factor == 1 else values.astype(np.float64) * factor
        for (values, _), factor in zip(given, factors, strict=True)
    ]
    return {"coordinates": coordinates, "unit": unit}


def rises_downwards(array: Labelled, axis: int) -> bool:
    """Say whether an axis's coordinates are depths or pressures."""
    if (coordinate := coordinate_of(array, axis)) is None:
        return False
    if (values := real_numbers(coordinate)).dtype.kind not in "iuf" or values.max() <= 0:
        return False  # negated depths are heights, though xarray keeps their attributes
    if way := coordinate.text("positive").lower():
        return way == "down"
    is_pressure = coordinate.text("units").lower() in _PRESSURES
    return is_pressure or (
        not only_counts(coordinate)
        and bool(_DOWNWARDS.search(coordinate.name + coordinate.text("standard_name")))
    )


def _along(array: Labelled, axis: int, name: str) -> tuple[Array, str | None] | None:
    """Return the coordinates along an axis, and their unit, if the array gives any."""
    indices, coordinate = np.arange(array.array.shape[axis]), coordinate_of(array, axis)
    if coordinate is not None and (values := real_numbers(coordinate)).dtype.kind in "iuf":
        unit = coordinate.text("units") or coordinate.text("unit")
        is_longitude = name == "x" and _LONGITUDE.search(f"{unit} {coordinate.name}")
        is_angle = is_longitude and unit_named(unit) not in METRES
        return _unwrapped(values) if is_angle else values, unit
    if "element_size_um" in array.attributes:
        sizes = np.ravel(array.attributes["element_size_um"]).astype(np.float64)
        if len(sizes) != 3:
            raise ValueError(f"its element_size_um has {len(sizes)} numbers, and not z, y and x")
        return indices * sizes["zyx".index(name)], "um"
    tags = axis_tags(array)
    if len(tags) == len(array.dims) and (step := tags[axis].get("resolution")):
        units = json.loads(array.text("axis_units") or "{}")
        return indices * float(str(step)), units.get(array.dims[axis])
    return None


def _unwrapped(longitudes: Array) -> Array:
    """Continue longitudes that start again at a meridian, so that 359, 0 becomes 359, 360."""
    degrees = longitudes.astype(np.float64)
    steps = np.diff(degrees)
    starts_again = steps.min() < 0 < steps.max() and abs(degrees).max() <= 360
    return np.unwrap(degrees, period=360) if starts_again else longitudes


def _warn_of_unused(
    array: Labelled, axes: Mapping[str, int], lacking: list[bool], options: ReadOptions
) -> None:
    """Warn of any geometry that the array states, but that is not applied."""
    warn, name = options.warn_of_geometry, array.name
    unplaced = [way for way, lacks in zip("xyz", lacking, strict=True) if lacks]
    own = {way: coordinate_of(array, axis) for way, axis in axes.items()}
    counted = [way for way in "xyz" if (one := own[way]) is None or only_counts(one)]
    dims = {array.dims[axes[way]] for way in counted}
    curved = [
        one.name
        for one in array.coordinates
        if len(one.dims) > 1 and dims & {*one.dims} and spatial_role(one) in (*counted, None)
    ]
    unclear = [one for one in _UNCLEAR_STEPS if one in array.attributes]
    if curved:
        warn(
            f"{name} is on a curvilinear grid, which cannot be followed: its coordinates "
            f"{some_of(curved)} vary along several axes. Indices stand for {some_of(counted)}."
        )
    elif unclear and unplaced:
        warn(
            f"The attribute {unclear[0]} of {name} is not used, as programs differ in its order "
            f"and its unit. Give --axes, and --spacing for x, y and z."
        )
    elif 0 < len(unplaced) < 3:
        warn(f"{name} has no coordinates for {some_of(unplaced)}, so indices stand for them.")
    if (height := own["z"]) is not None and height.text("formula_terms"):
        warn(
            f"The levels of {name} follow the terrain, by the formula_terms of {height.name}, "
            f"which are not applied. Each level is laid flat at its own number."
        )
