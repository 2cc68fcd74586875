"""Spacing, channel names and value calibration from a TIFF's ImageJ or OME metadata."""

from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import numpy as np
from tifffile import TiffFile

from mcubes_gpu.core import Array, warn
from mcubes_gpu.formats.units import in_first_unit, unit_named
from mcubes_gpu.geometry import affine_of

_STRAIGHT, _UNCALIBRATED = 0, 20
_CURVES: dict[int, Callable[..., Any]] = {  # keyed by ImageJ's function numbers
    **dict.fromkeys(range(4), lambda x, *terms: np.polyval(terms[::-1], x)),
    4: lambda x, a, b: a * np.exp(b * x),
    5: lambda x, a, b: a * x**b,
    6: lambda x, a, b: a * np.log(b * x),
    7: lambda x, a, b, c, d: d + (a - d) / (1 + (x / c) ** b),
    8: lambda x, a, b, c, d: np.where(x > a, b * (x - a) ** c * np.exp((a - x) / d), 0),
    9: lambda x, a, b, c: a + b * np.log(x - c),
    10: lambda x, a, b, c, d: np.where((a < x) & (x < d), c * ((x - a) / (d - x)) ** (1 / b), 0),
    11: lambda x, a, b, c: a * np.exp(-b * x) + c,
    12: lambda x, a, b, c, d: a + (b - a) * np.exp(-(((x - c) / d) ** 2) / 2),
    13: lambda x, a, b, c: a * (1 - np.exp(-b * x)) + c,
    21: lambda x, *_: np.log10(255 / np.maximum(x, 0.5)),
}


def placement(tiff: TiffFile, number: int = 0) -> dict[str, Any]:
    """Return a series' affine and unit. A plain TIFF's dots per inch are ignored."""
    if imagej := tiff.imagej_metadata:
        across, down = tiff.pages.first.resolution
        spacing = np.array([1 / (across or 1), 1 / (down or 1), imagej.get("spacing") or 1], float)
        units = [imagej.get(f"{axis}unit", imagej.get("unit")) for axis in "xyz"]
        first = [-imagej.get(f"{axis}origin", 0) for axis in "xyz"]
    elif (pixels := _ome_pixels(tiff, number)) is not None:
        sizes = [pixels.get(f"PhysicalSize{axis}") for axis in "XYZ"]
        spacing, first = np.array([size or 1 for size in sizes], float), [0, 0, 0]
        usual = "um" if any(sizes) else None
        units = [pixels.get(f"PhysicalSize{axis}Unit", usual) for axis in "XYZ"]
    else:
        return {}
    names = [unit_named(unit) for unit in units]
    spacing *= in_first_unit(names)
    return {"affine": affine_of(spacing, first * spacing), "unit": names[0]}


def channel_names(tiff: TiffFile, number: int) -> list[str]:
    pixels = _ome_pixels(tiff, number)
    return [] if pixels is None else [one.get("Name", "") for one in pixels.findall("{*}Channel")]


def calibrated(tiff: TiffFile, data: Array) -> tuple[Array, dict[str, Any]]:
    """Return the samples with any linear scale and offset. Other curves are applied here."""
    imagej = tiff.imagej_metadata or {}
    curve, clipped = imagej.get("cf", _UNCALIBRATED), imagej.get("zeroclip", False)
    if curve == _UNCALIBRATED or data.dtype.kind not in "iu" or data.itemsize > 2:
        return data, {}
    terms = [float(imagej[f"c{at}"]) for at in range(6) if f"c{at}" in imagej]
    shift = 32768 if data.dtype == np.int16 else 0  # ImageJ holds every sample unsigned
    if curve not in _CURVES or not (terms or curve > _UNCALIBRATED):
        warn(f"{tiff.filename}'s calibration (cf={curve}) is not applied: values are as stored.")
        return data, {}
    if curve == _STRAIGHT and len(terms) == 2 and terms[1] and not clipped:
        return data, {"scale": terms[1], "offset": terms[0] + shift * terms[1]}
    # The cast wraps, so a negative sample indexes the table from its end.
    stored = np.arange(256**data.itemsize).astype(data.dtype)
    with np.errstate(all="ignore"):
        table = _CURVES[curve](stored + float(shift), *terms).astype(np.float32)
    return (np.maximum(table, 0) if clipped else table)[data], {}


def _ome_pixels(tiff: TiffFile, number: int) -> ElementTree.Element | None:
    """Return a series' OME Pixels element. tifffile numbers only the images that have data."""
    try:
        images = ElementTree.fromstring(tiff.ome_metadata or "").findall("{*}Image")
    except ElementTree.ParseError:
        return None
    every = [pixels for image in images for pixels in image.findall("{*}Pixels")]
    every = [pixels for pixels in every if pixels.find("{*}TiffData") is not None] or every
    return every[number] if number < len(every) else None
