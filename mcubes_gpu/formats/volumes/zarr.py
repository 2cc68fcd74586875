"""Zarr stores, which are read as they are needed."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcubes_gpu.core import Volume, dimensions, missing_extra
from mcubes_gpu.formats.volumes import ZARR_MARKS, ome_zarr
from mcubes_gpu.formats.volumes.choices import Choice, array_choice, find
from mcubes_gpu.formats.volumes.options import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    try:
        import zarr
    except ImportError:
        raise missing_extra("zarr", "zarr") from None
    path = path.parent if path.is_file() and path.suffix.lower() != ".zarr" else path
    _check_links(path)
    root: Any = zarr.open(path.resolve(), mode="r")
    if isinstance(root, zarr.Array):
        above = path.resolve().parent
        if any((above / mark).is_file() for mark in ("zarr.json", ".zgroup")):
            for image in ome_zarr.images_of(zarr.open_group(above, mode="r"), path.parent):
                if path.resolve().name in image.scales:
                    return image.volume(options, image.scales.index(path.resolve().name))
        return options.lazy_volume(root, str(path))

    nodes = list(_nodes(root, path))
    if images := [image for node in nodes for image in ome_zarr.images_of(node, path / node.path)]:
        return _chosen_image(images, options).volume(options)
    arrays = [node for node in nodes if getattr(node, "ndim", 0) >= 3]
    choices = [array_choice(array.path, array.shape, array.dtype) for array in arrays]
    chosen = arrays[options.series_index(choices, "3D arrays")]
    return options.lazy_volume(chosen, str(path / chosen.path))


def _chosen_image(images: list[ome_zarr.Image], options: ReadOptions) -> ome_zarr.Image:
    """By default the one at the root, or the only one, as bioformats2raw writes it."""
    choices = list[Choice]()
    for number, image in enumerate(images):
        name = image.group.path or image.name
        unusable = not name or any(name == other.name for other in choices)
        unusable |= name.isdecimal() and not image.group.path  # a number chooses its channel
        about = dimensions(getattr(image.group.get(image.scales[0]), "shape", ()))
        choices.append(Choice(f"image{number}" if unusable else name, about))
    default = 0 if len(images) == 1 or not images[0].group.path else None
    is_named = options.series is not None and find(choices, options.series) is not None
    if default is not None and not is_named and (options.series is not None or not images[1:]):
        return images[default]
    return images[options.series_index(choices, "images", default)]


def _nodes(node: Any, folder: Path) -> Iterator[Any]:
    """Those that the folders hold. Zarr's own listing warns of every stray file."""
    yield node
    for inner in () if hasattr(node, "shape") else sorted(folder.iterdir()):
        marked = any((inner / mark).is_file() for mark in ZARR_MARKS)
        if marked and (member := node.get(inner.name)) is not None:
            yield from _nodes(member, inner)


def _check_links(folder: Path | str) -> None:
    """A chunk that was never fetched, as git-annex leaves it, would pass for an absent one."""
    for entry in list(os.scandir(folder)):
        if entry.is_symlink() and not os.path.exists(entry.path):
            raise ValueError(f"{entry.path} is a link to a file that is missing")
        if entry.is_dir(follow_symlinks=False):
            _check_links(entry.path)
