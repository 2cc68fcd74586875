"""The size of a TIFF's samples, from its OME-XML, or else from ImageJ's description."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from tifffile import RESUNIT, TiffFile

from mcubes_gpu.core import some_of
from mcubes_gpu.formats.units import METRES, in_one_unit, unit_named
from mcubes_gpu.geometry import affine_of

from .ome import Element, plane_heights

Warn = Callable[[str], None]

_FINER_THAN_PRINT = 1000  # pixels per cm; a printer's or a screen's resolution is less


def placement(
    tiff: TiffFile, pixels: Element | None, warn: Warn, chosen: Mapping[str, int] | None = None
) -> dict[str, Any]:
    """Return `Volume`'s geometry and unit. `chosen` has a stack's timepoint and channel."""
    imagej = tiff.imagej_metadata or {}
    if pixels is not None and (_ome_size(pixels, "X") or (_ome_size(pixels, "Z") and not imagej)):
        return _from_ome(pixels, imagej, warn, chosen)
    if imagej:
        if chosen is None and "spacing" not in imagej and unit_named(imagej.get("unit")):
            warn(_lacking(["z"], unit_named(imagej["unit"])))
        return _from_imagej(tiff, imagej, warn)
    page = tiff.pages.first
    if page.resolutionunit == RESUNIT.CENTIMETER and page.resolution[0] > _FINER_THAN_PRINT:
        warn(
            f"{tiff.filename} has pixels of {1e4 / page.resolution[0]:.6g} um, but no step in z, "
            f"so its size is counted in samples. Give --spacing and --unit."
        )
    return {}


def _from_ome(
    pixels: Element, imagej: Mapping[str, Any], warn: Warn, chosen: Mapping[str, int] | None
) -> dict[str, Any]:
    sizes = [_ome_size(pixels, axis) for axis in "XYZ"]
    units = [pixels.get(f"PhysicalSize{axis}Unit", "um") for axis in "XYZ"]
    heights = None if sizes[2] or chosen is None else plane_heights(pixels, chosen)
    if heights is not None:
        sizes[2], units[2] = 1.0, "um"
        if pixels.find("{*}Plane[@PositionZUnit='reference frame']") is not None:
            warn("This image's z positions have no unit, and are taken as um. Or give --spacing.")
    elif not sizes[2] and imagej.get("spacing"):
        sizes[2], units[2] = abs(imagej["spacing"]), imagej.get("zunit", imagej.get("unit"))
    if lacking := [name for name, size in zip("xyz", sizes, strict=True) if not size]:
        warn(_lacking(lacking, "um"))
    unit, factors = in_one_unit(units, warn)
    steps = np.multiply([size or 1 for size in sizes], factors)
    if heights is None:
        return {"affine": affine_of(steps), "unit": unit}
    x, y = (np.arange(int(pixels.attrib[f"Size{axis}"])) for axis in "XY")
    return {"coordinates": (x * steps[0], y * steps[1], heights * steps[2]), "unit": unit}


def _from_imagej(tiff: TiffFile, imagej: Mapping[str, Any], warn: Warn) -> dict[str, Any]:
    """Follow ImageJ, which ignores the sign of `spacing`, and leaves it out if it is 1."""
    page, units = tiff.pages.first, [imagej.get(f"{a}unit", imagej.get("unit")) for a in "xyz"]
    across, down = (1 / (count or 1) for count in page.resolution)
    spacing = np.array([across, down, abs(imagej.get("spacing") or 1)], float)
    if page.resolutionunit == RESUNIT.CENTIMETER:
        spacing[:2] *= _per_centimetre(units[0], page.resolution[0], warn)
    unit, factors = in_one_unit(units, warn)
    spacing *= factors
    first = [-imagej.get(f"{axis}origin", 0) for axis in "xyz"]
    return {"affine": affine_of(spacing, first * spacing), "unit": unit}


def _per_centimetre(stated: Any, resolution: float, warn: Warn) -> float:
    """Return the factor into the description's unit, for a TIFF whose resolution is per cm.

    ImageJ converts it only for "um", which is what Micro-Manager writes.
    """
    if (unit := unit_named(stated)) not in METRES or unit == "cm":
        return 1.0
    if stated == "um" or resolution > _FINER_THAN_PRINT:
        return METRES["cm"] / METRES[unit]
    warn(
        f"This TIFF's resolution is {resolution:g} pixels per cm by its tag, but per {unit} by its "
        f"description, which is followed. If that is wrong, give --spacing."
    )
    return 1.0


def _ome_size(pixels: Element, axis: str) -> float:
    return abs(float(pixels.get(f"PhysicalSize{axis}") or 0))


def _lacking(axes: list[str], unit: str | None) -> str:
    return (
        f"This image states no step in {some_of(axes)}, so that is taken to be 1 {unit}. For its "
        f"true proportions, give --spacing."
    )
