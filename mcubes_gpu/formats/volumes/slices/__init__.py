"""A folder with an image for each slice."""

import collections
import contextlib
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mcubes_gpu.core import Array, dimensions, import_extra, some_of, track, warn
from mcubes_gpu.formats.volumes import SLICE_SUFFIXES, tiff
from mcubes_gpu.formats.volumes.blocks import allocate, naming
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.formats.volumes.tiff import opening
from mcubes_gpu.formats.volumes.tiff.calibration import calibrated
from mcubes_gpu.formats.volumes.tiff.ome import Ome, ome_of
from mcubes_gpu.formats.volumes.tiff.placing import placement
from mcubes_gpu.geometry import Volume
from mcubes_gpu.geometry.layers import Layers

from .names import in_order, one_volume
from .numbering import slice_shifts


def read(folder: Path, options: ReadOptions) -> Volume:
    images = _commonest_images(folder)
    if (ome := _ome_of(images[0])) is not None and len(images) > 1 and {*ome.files} == {*images}:
        options.facts.files += (ome.home, *images)
        return tiff.read_from(opening.whole_set(ome), ome, options)
    stack, strays = one_volume(images := _without_previews(images), options)
    files = [name.file for name in stack.names]
    options.facts.files += tuple(sorted({*images} - {*strays}))
    by_channel = options.channel is not None and "channel" not in options.applied
    palettes, scalings = {}, {}
    for at in track(range(len(files)), "Reading"):
        with naming(files[at]):
            pixels, palettes[at], scalings[at] = _read_slice(files[at])
            pixels = _one_value(pixels, options, by_channel)
        if at == 0:
            data = allocate((*pixels.shape, len(files)), pixels.dtype)
        if (pixels.shape, pixels.dtype) != (data.shape[:2], data.dtype):
            raise ValueError(
                f"{files[at].name} is {dimensions(pixels.shape)} {pixels.dtype}, but "
                f"{files[0].name} is {dimensions(data.shape[:2])} {data.dtype}"
            )
        data[:, :, at] = pixels
    _apply_palettes(data, {at: one for at, one in palettes.items() if one is not None}, files)
    if alike := [file.name for file in strays if _size(file) == data.shape[:2]]:
        warn(f"These are left out of {folder}, as their names fit no slice's: {some_of(alike)}.")
    data, scaling = _common_scale(data, list(scalings.values()))
    volume = options.volume(data, **_placement(files[0], options), **scaling)
    if (shifts := slice_shifts(stack)) is not None:
        volume._layers = Layers.of_slices(data.shape, shifts)
    return volume


def _ome_of(file: Path) -> Ome | None:
    with contextlib.suppress(Exception), opening.raising_lost_pages():  # a stray may be anything
        return ome_of(file)
    return None


def _placement(file: Path, options: ReadOptions) -> dict[str, Any]:
    if _kind(file) != ".tif":
        return {}
    if (ome := ome_of(file)) is not None:
        options.facts.files += (ome.home,)
        opening.warn_of_lost_metadata(file, ome, options)
    with opening.opened(file) as opened:
        return placement(opened, ome and ome.image_in(file), options.warn_of_geometry)


def _kind(file: Path) -> str:
    return {".tiff": ".tif", ".jpeg": ".jpg"}.get(file.suffix.lower(), file.suffix.lower())


def _commonest_images(folder: Path) -> list[Path]:
    images = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in SLICE_SUFFIXES and not file.name.startswith(".")
    ]
    if not images:
        raise ValueError("it holds no images")
    kinds = collections.Counter(map(_kind, images))
    (commonest, count), *others = kinds.most_common()
    if rivals := [kind for kind, theirs in others if theirs > 1 and 4 * theirs > count]:
        warn(f"The {commonest} files of {folder} are read, and not its {some_of(rivals)} files.")
    return [file for file in images if _kind(file) == commonest]


def _without_previews(files: list[Path]) -> list[Path]:
    """Drop a preview: a first or last file that is named like the slices but differs in size."""
    names, previews = in_order(files), []
    for three in (names[:3], names[:-4:-1]) if len(names) > 3 else ():
        if len({name.words for name in three}) == 1:
            end, *others = (_size(name.file) for name in three)
            if end is not None and end != others[0] == others[1]:
                previews.append(three[0].file)
                warn(f"{three[0].file.name} is left out: it is not of the slices' size.")
    return [file for file in files if file not in previews]


def _size(file: Path) -> tuple[int, ...] | None:
    with contextlib.suppress(Exception):  # a stray may be anything
        return _read_slice(file)[0].shape[:2]
    return None


def _read_slice(file: Path) -> tuple[Array, Array | None, dict[str, Any]]:
    """Return the stored values, indexed x first, with any palette, scale and offset."""
    if _kind(file) == ".tif":
        with opening.opened(file) as opened:
            if (axes := opened.series[0].axes) not in ("YX", "YXS", "SYX"):
                raise ValueError("it is a stack, not a slice. Open it by its own name")
            pixels = opened.asarray(maxworkers=1)
            pixels = pixels.T if axes == "SYX" else pixels.swapaxes(0, 1)
            pixels, scaling = calibrated(opened, pixels)
            return pixels, None, scaling
    with Image.open(file) as image:
        pixels = _as_stored(image, file).swapaxes(0, 1)
        palette = np.reshape(image.getpalette() or [0] * 3, (-1, 3)) if image.mode == "P" else None
        return pixels, palette, {}


def _as_stored(image: Any, file: Path) -> Array:
    """Return the stored values. Pillow stretches odd bit depths, and cuts 16-bit colour to 8."""
    codec, _, _, layout = image.tile[0]
    if image.format == "PNG" and layout.endswith(";16B") and len(image.getbands()) > 1:
        imagecodecs = import_extra("imagecodecs", "a codec for 16-bit colour", "codecs")
        return np.asarray(imagecodecs.png_decode(file.read_bytes()))
    pixels = np.asarray(image)
    if image.format == "PNG" and layout in ("L;2", "L;4"):
        return np.asarray(pixels // (85 if layout == "L;2" else 17))
    if codec in ("ppm", "ppm_plain") and image.mode != "1":
        stretch = (65535 if image.mode == "I" else 255) / layout[-1]
        return np.asarray(np.rint(pixels / stretch), pixels.dtype)
    return pixels


def _one_value(pixels: Array, options: ReadOptions, by_channel: bool) -> Array:
    """Reduce a slice to one channel. Grey is often saved as colour, or with alpha."""
    if pixels.ndim == 2:
        return pixels
    colors = pixels[:, :, : 3 if pixels.shape[2] > 2 else 1]
    if not by_channel and (colors == pixels[:, :, :1]).all():
        return pixels[:, :, 0]
    if options.channel is not None and not by_channel:
        raise ValueError("it is in colours, and --channel has chosen among the files")
    return pixels[:, :, options.component(pixels.shape[2])]


def _apply_palettes(data: Array, palettes: dict[int, Array], files: list[Path]) -> None:
    """Replace indices by their greys. If any palette has a colour, keep them as labels."""
    if all((palette == palette[:, :1]).all() for palette in palettes.values()):
        for at, palette in palettes.items():
            data[:, :, at] = palette[:, 0].take(data[:, :, at], mode="clip")
        return
    known: dict[int, tuple[list[int], int]] = {}
    for at, palette in palettes.items():
        for index in np.unique(data[:, :, at]).tolist():
            color = palette.take(index, axis=0, mode="clip").tolist()
            if (earlier := known.setdefault(index, (color, at)))[0] != color:
                raise ValueError(
                    f"index {index} has one colour in {files[earlier[1]].name} and another in "
                    f"{files[at].name}, so it is no label. Save the slices with one palette"
                )


def _common_scale(data: Array, scalings: list[dict[str, Any]]) -> tuple[Array, dict[str, Any]]:
    if all(scaling == scalings[0] for scaling in scalings):
        return data, scalings[0]
    pairs = [(one.get("scale", 1), one.get("offset", 0)) for one in scalings]
    scales, offsets = np.array(pairs, np.float32).T
    return data * scales + offsets, {}
