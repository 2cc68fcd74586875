"""Zarr stores, which are read as they are needed."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcubes_gpu.core import dimensions, import_extra
from mcubes_gpu.formats.volumes import ZARR_MARKS
from mcubes_gpu.formats.volumes.choices import Choice, array_choice, find
from mcubes_gpu.formats.volumes.labelled import labelled_volume, only_volume, without_coordinates
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Volume

from . import ome
from .arrays import of_array


def read(path: Path, options: ReadOptions) -> Volume:
    zarr = import_extra("zarr", "zarr", "zarr")
    path = path.parent if path.is_file() and path.suffix.lower() != ".zarr" else path
    _check_links(path)
    root = zarr.open(path.resolve(), mode="r")
    if isinstance(root, zarr.Array):
        above = path.resolve().parent
        if any((above / mark).is_file() for mark in ("zarr.json", ".zgroup")):
            for image in ome.images_of(zarr.open_group(above, mode="r"), path.parent):
                if path.resolve().name in image.scales:
                    return image.volume(options, image.scales.index(path.resolve().name))
        return labelled_volume(of_array(root), options, str(path))

    nodes = list(_nodes(root, path))
    images = [image for node in nodes for image in ome.images_of(node, path / node.path)]
    scales = {image.folder / scale for image in images for scale in image.scales}
    plain = [n for n in nodes if getattr(n, "ndim", 0) >= 3 and path / n.path not in scales]
    arrays = without_coordinates([of_array(one)._replace(name=one.path) for one in plain])
    choices = _image_choices(images)
    choices += [array_choice(one.name, one.array.shape, one.array.dtype) for one in arrays]
    # The default is the image at the root, or the only one, as bioformats2raw writes it.
    default = 0 if len(images) == 1 or (images and not images[0].group.path) else None
    is_named = options.series is not None and find(choices, options.series) is not None
    is_channel = default is not None and options.series is not None and images[default].has_channels
    if default is not None and not is_named and (is_channel or not choices[1:]):
        return images[default].volume(options)  # `series` may choose its channel
    default = default if images else only_volume(arrays)
    chosen = options.series_index(choices, "images" if images else "3D arrays", default)
    if chosen < len(images):
        return images[chosen].volume(options)
    array = arrays[chosen - len(images)]
    return labelled_volume(array, options, str(path / array.name))


def _image_choices(images: list[ome.Image]) -> list[Choice]:
    choices = list[Choice]()
    for number, image in enumerate(images):
        own = "" if image.name.isdecimal() else image.name  # a number would choose a channel
        name = image.group.path or own
        is_taken = not name or any(name == other.name for other in choices)
        shape = dimensions(getattr(image.group.get(image.scales[0]), "shape", ()))
        about = f"{own}, {shape}" if own not in ("", name) else shape
        choices.append(
            Choice(f"image{number}" if is_taken else name, about, (own, name.rpartition("/")[2]))
        )
    return choices


def _nodes(node: Any, folder: Path) -> Iterator[Any]:
    """Yield every group and array by walking the folders. Zarr's listing warns of stray files."""
    yield node
    for inner in () if hasattr(node, "shape") else sorted(folder.iterdir()):
        marked = any((inner / mark).is_file() for mark in ZARR_MARKS)
        if marked and (member := node.get(inner.name)) is not None:
            yield from _nodes(member, inner)


def _check_links(folder: Path | str) -> None:
    """Raise on a broken link, as git-annex leaves, which Zarr would read as an empty chunk."""
    for entry in list(os.scandir(folder)):
        if entry.is_symlink() and not os.path.exists(entry.path):
            raise ValueError(f"{entry.path} is a link to a file that is missing")
        if entry.is_dir(follow_symlinks=False):
            _check_links(entry.path)
