"""TIFF stacks, with the spacing that ImageJ or OME metadata give."""

import contextlib
import logging
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from mcubes_gpu.core import Volume, affine_of, missing_extra
from mcubes_gpu.formats.units import in_first_unit, unit_named
from mcubes_gpu.formats.volumes.blocks import check_claim
from mcubes_gpu.formats.volumes.options import COLOUR, ReadOptions

_LOST_DATA = re.compile(r"page offset|corrupt|missing|zeroed|failed to re|invalid shape|not match")


def read(path: Path, options: ReadOptions) -> Volume:
    with opened(path) as tiff:
        data, axes = _stack(tiff, options)
        placed = placement(tiff)

    lengths = dict(zip(axes, data.shape, strict=True))
    if lengths.get("S", 1) > 1:
        raise ValueError(COLOUR.format(lengths["S"]))
    across = [axis for axis in axes if axis not in "YX" and lengths[axis] > 1]
    chosen = dict.fromkeys(axes, 0)
    # A lone axis beside Y and X is the slices', whatever the writer called it.
    if len(across) > 1 and "C" in across:
        channels = {str(channel): channel for channel in range(lengths["C"])}
        chosen["C"] = options.one_series(channels, "colour channels")
        across.remove("C")
    if len(across) > 2 or len(set(axes)) < len(axes):
        raise ValueError(f"its shape is {data.shape}, and it does not say which axes are space")
    if len(across) == 2:
        time = across.pop(across.index("T") if "T" in across else 0)
        chosen[time] = options.time_index(lengths[time])
    data = data[tuple(slice(None) if a in (*across, *"YX") else chosen[a] for a in axes)].T
    options.asked.add("series")
    return options.volume(data, **placed)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[tifffile.TiffFile]:
    """tifffile only logs that pages are lost, and fills in zeros. Here that is an error."""
    complaints: list[str] = []
    thread = threading.get_ident()

    def overhear(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            complaints.append(record.getMessage())
        return record.thread != thread

    logging.getLogger("tifffile").addFilter(overhear)
    try:
        with tifffile.TiffFile(path) as tiff:
            yield tiff
    except (ValueError, KeyError, ImportError) as error:
        if "imagecodecs" in str(error):
            raise missing_extra("a codec for its compression", "codecs") from error
        raise
    finally:
        logging.getLogger("tifffile").removeFilter(overhear)
    if lost := next(filter(_LOST_DATA.search, complaints), None):
        raise ValueError(f"it is cut short or damaged ({lost.split('> ')[-1]})")


def placement(tiff: tifffile.TiffFile) -> dict[str, Any]:
    """The affine and the unit. A plain TIFF's dots per inch are for printers."""
    if imagej := tiff.imagej_metadata:
        across, down = tiff.pages.first.resolution
        spacing = np.array([1 / (across or 1), 1 / (down or 1), imagej.get("spacing") or 1], float)
        units = [imagej.get(f"{axis}unit", imagej.get("unit")) for axis in "xyz"]
        first = [-imagej.get(f"{axis}origin", 0) for axis in "xyz"]
    elif tiff.ome_metadata and (pixels := re.search(r"<(?:\w+:)?Pixels\b[^>]*", tiff.ome_metadata)):
        given = dict(re.findall(r'PhysicalSize(\w+)="([^"]*)"', pixels[0].replace("&#181;", "u")))
        spacing = np.array([given.get(axis, 1) for axis in "XYZ"], float)
        units, first = [given.get(f"{axis}Unit", given and "um") for axis in "XYZ"], [0, 0, 0]
    else:
        return {}
    names = [unit_named(unit) for unit in units]
    spacing *= in_first_unit(names)
    return {"affine": affine_of(spacing, first * spacing), "unit": names[0]}


def _stack(tiff: tifffile.TiffFile, options: ReadOptions) -> tuple[Any, str]:
    every = tiff.series
    alike = {(series.shape, series.dtype) for series in every}
    if len(every) > 1 and len(alike) == 1 and every[0].ndim == 2:  # written a page at a time
        check_claim((len(every), *every[0].shape), every[0].dtype)
        return np.stack([series.asarray() for series in every]), "ZYX"
    stacks = [series for series in every if len(series.axes.strip("S")) > 2] or every[:1]
    numbered = {str(number): series for number, series in enumerate(stacks)}
    series = stacks[0] if len(stacks) == 1 else options.one_series(numbered, "stacks")
    check_claim(series.shape, series.dtype)
    return series.asarray(), series.axes
