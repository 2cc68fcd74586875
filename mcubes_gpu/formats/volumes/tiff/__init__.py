"""TIFF stacks: one of a file's images, at one timepoint and in one channel."""

import math
import threading
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from mcubes_gpu.core import Array, dimensions, warn
from mcubes_gpu.formats.volumes.blocks import Block, check_claim, check_length
from mcubes_gpu.formats.volumes.choices import Choice, numbered
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Volume

from .calibration import calibrated
from .ome import Ome, channel_names, ome_of
from .opening import Entry, check_slices, entry_of, opened, raising_lost_pages
from .placing import placement

_STAGE_AXES = "RM"  # tifffile's letters for stage positions and for a mosaic's tiles
_FEW_CHANNELS = 8  # more are surely slices that a writer mislabelled


def read(path: Path, options: ReadOptions) -> Volume:
    with raising_lost_pages():
        ome = ome_of(path)
    return read_from(entry_of(path, ome, options), ome, options)


def read_from(entry: Entry, ome: Ome | None, options: ReadOptions) -> Volume:
    path, overrides, pixels = entry
    with opened(path, **overrides) as tiff:
        number, shape, axes = _stack(tiff, options)
        check_slices(tiff)
        position = _position(tiff, axes, shape, options)
        if pixels is None and ome is not None:
            pixels = ome.image(position.get("R", number))
        names = channel_names(pixels)
        chosen = _chosen(axes, shape, position, names, options, path.name)
        index = tuple(chosen.get(axis, slice(None)) for axis in axes)
        data, scaling = calibrated(tiff, _samples(tiff, number, shape, index).T)
        placed = placement(tiff, pixels, options.warn_of_geometry, chosen)
    return options.volume(data, **placed, **scaling)


def _position(
    tiff: tifffile.TiffFile, axes: str, shape: tuple[int, ...], options: ReadOptions
) -> dict[str, int]:
    """Choose among the stage positions or the tiles that one series holds, as series."""
    stages = _STAGE_AXES + "P" * tiff.is_lsm
    counts = {axis: n for axis, n in zip(axes, shape, strict=True) if axis in stages and n > 1}
    if not counts or "series" in options.applied:
        return {}
    count = math.prod(counts.values())
    summary = (tiff.micromanager_metadata or {}).get("Summary", {})
    listed = summary.get("StagePositions") or summary.get("InitialPositionList") or ()
    names = [str(one.get("Label") or one.get("label") or "") for one in listed]
    choices = numbered(names if len(names) == count else [""] * count)
    place = np.unravel_index(options.series_index(choices, "stage positions"), [*counts.values()])
    return dict(zip(counts, map(int, place), strict=True))


def _chosen(
    axes: str,
    shape: tuple[int, ...],
    position: dict[str, int],
    channels: list[str],
    options: ReadOptions,
    name: str,
) -> dict[str, int]:
    lengths = dict(zip(axes, shape, strict=True))
    across = [a for a, length in lengths.items() if a not in (*"YXS", *position) and length > 1]
    if len(lengths) < len(axes) or len({*across} - {"C"}) > 2:
        raise ValueError(f"its shape is {shape}, and it does not say which axes are space")
    chosen = {axis: 0 for axis in lengths if axis not in (*across, *"YX")} | position
    colors = lengths.get("S", 1)
    if len(across) + len(position) > 1 and "C" in across:
        names = channels if len(channels) == lengths["C"] * colors else [""] * lengths["C"] * colors
        chosen["C"], chosen["S"] = divmod(options.channel_index(names), colors)
        across.remove("C")
    else:
        chosen["S"] = options.component(colors)
    if len(across) == 2:
        time = "T" if "T" in across else across[0] if across[0] != "Z" else across[1]
        chosen[time] = options.time_index(lengths[time])
    elif across == ["T"] or (across == ["C"] and lengths["C"] <= _FEW_CHANNELS):
        called = "timepoints" if across == ["T"] else "channels"
        warn(f"{name} has no z axis, so its {lengths[across[0]]} {called} are taken as slices.")
    return chosen


def _stack(tiff: tifffile.TiffFile, options: ReadOptions) -> tuple[int, tuple[int, ...], str]:
    """Return the chosen stack's series number, shape and axes."""
    every = tiff.series
    alike = {(series.shape, series.dtype) for series in every}
    if len(every) > 1 and len(alike) == 1 and every[0].ndim == 2:  # written a page at a time
        return 0, (len(every), *every[0].shape), "ZYX"
    stacks = [at for at, series in enumerate(every) if len(series.axes.strip("S")) > 2] or [0]
    choices = [_choice(place, every[at]) for place, at in enumerate(stacks)]
    is_named = str(options.series) in choices[0].aliases
    number = stacks[options.series_index(choices, "stacks") if stacks[1:] or is_named else 0]
    return number, every[number].shape, every[number].axes


def _samples(tiff: tifffile.TiffFile, number: int, shape: tuple[int, ...], index: Any) -> Array:
    """Read the samples at `index`, decoding only the pages that it needs where possible."""
    series = tiff.series[number]
    page = series.keyframe.shape
    leading = shape[: len(shape) - len(page)]
    # Pages are decoded on a pool of threads, which Python shuts once its main thread has ended.
    workers = None if threading.main_thread().is_alive() else 1
    if leading[1:] and shape == (*leading, *page) and math.prod(leading) == len(series):
        pages = np.arange(len(series)).reshape(leading)[index[: len(leading)]]
        if all(series[at] is not None for at in pages.ravel().tolist()):
            check_claim((pages.size, *page), series.dtype)
            data = tiff.asarray(pages.ravel().tolist(), series=series, maxworkers=workers)
            return data.reshape(*pages.shape, *page)[(..., *index[len(leading) :])]
    if leading[1:] and series.is_truncated:  # ImageJ over 4 GB: one page, then raw samples
        stored, start = series.dtype.newbyteorder(tiff.byteorder), series.dataoffset or 0
        path = Path(tiff.filehandle.path)
        check_length(path, Block(shape[::-1], stored), start)
        mapped = np.memmap(path, stored, "r", start, shape)[index]
        check_claim(mapped.shape, stored)
        return np.array(mapped, series.dtype)
    check_claim(shape, series.dtype)
    if shape != series.shape:  # each page is a series
        return np.stack([one.asarray() for one in tiff.series])
    samples: Array = series.asarray(maxworkers=workers)[index]
    return samples


def _choice(place: int, series: Any) -> Choice:
    about = f"{series.name}, " if series.name else ""
    names = (series.name,) if series.name and not series.name.isdecimal() else ()
    return Choice(str(place), f"{about}{dimensions(series.shape)} as {series.axes}", names)
