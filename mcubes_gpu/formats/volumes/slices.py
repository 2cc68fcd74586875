"""A folder with an image for each slice, in the order that a person would read their names."""

import collections
import re
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mcubes_gpu.core import Array, Volume, dimensions, track
from mcubes_gpu.formats.volumes import SLICE_SUFFIXES, tiff
from mcubes_gpu.formats.volumes.blocks import allocate
from mcubes_gpu.formats.volumes.options import COLOUR, ReadOptions


def read(folder: Path, options: ReadOptions) -> Volume:
    files = _slice_files(folder)
    first = _read_slice(files[0])
    data = allocate((*first.shape, len(files)), first.dtype)
    for index in track(range(len(files)), "Reading"):
        image = _read_slice(files[index])
        if (image.shape, image.dtype) != (first.shape, first.dtype):
            raise ValueError(
                f"{files[index].name} is {dimensions(image.shape)} {image.dtype}, but "
                f"{files[0].name} is {dimensions(first.shape)} {first.dtype}"
            )
        data[:, :, index] = image
    if _kind(files[0]) != ".tif":
        return options.volume(data)
    with tiff.opened(files[0]) as opened:
        return options.volume(data, **tiff.placement(opened))


def _kind(file: Path) -> str:
    return {".tiff": ".tif", ".jpeg": ".jpg"}.get(file.suffix.lower(), file.suffix.lower())


def _slice_files(folder: Path) -> list[Path]:
    """The images of the commonest kind. Where most are numbered, one that is not is a stray."""
    images = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in SLICE_SUFFIXES and not file.name.startswith(".")
    ]
    numbered = [file for file in images if re.search(r"\d", file.stem)]
    images = numbered if len(numbered) > max(len(images) / 2, 1) else images
    if not images:
        raise ValueError("it holds no images")
    commonest = collections.Counter(map(_kind, images)).most_common(1)[0][0]
    return sorted((file for file in images if _kind(file) == commonest), key=_natural)


def _natural(file: Path) -> list[Any]:
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _read_slice(file: Path) -> Array:
    """With x along a row."""
    try:
        pixels = _pixels(file)
        if pixels.ndim == 3:  # grey is often saved as colour, or with alpha
            colours = pixels[:, :, : 3 if pixels.shape[2] > 2 else 1]
            if (colours != pixels[:, :, :1]).any():
                raise ValueError(COLOUR.format(pixels.shape[2]))
            pixels = pixels[:, :, 0]
    except Exception as error:
        raise ValueError(f"{file.name}: {error}") from error
    return pixels.T


def _pixels(file: Path) -> Array:
    if _kind(file) == ".tif":
        with tiff.opened(file) as opened:
            if opened.series[0].axes not in ("YX", "YXS"):
                raise ValueError("it is a stack, not a slice. Open it by its own name")
            return opened.asarray()
    with Image.open(file) as image:
        if image.mode == "P":  # a palette of greys stands for values, one of colours for labels
            colours = np.asarray(image.convert("RGB"))
            return colours if (colours == colours[:, :, :1]).all() else np.asarray(image)
        return np.asarray(image)
