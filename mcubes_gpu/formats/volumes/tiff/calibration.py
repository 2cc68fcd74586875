"""The calibration of a TIFF's values, from ImageJ's description."""

from collections.abc import Callable
from typing import Any

import numpy as np
from tifffile import TiffFile

from mcubes_gpu.core import Array, warn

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
