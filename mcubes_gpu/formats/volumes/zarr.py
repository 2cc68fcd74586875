"""Zarr and OME-Zarr, which are read as they are needed."""

import dataclasses
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Volume, affine_of, missing_extra
from mcubes_gpu.core.lazy import Selection
from mcubes_gpu.formats.units import in_first_unit, unit_named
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
            image = zarr.open_group(above, mode="r")
            scales = [one["path"] for one in (_multiscales(image) or [{}])[0].get("datasets", [])]
            if path.resolve().name in scales:
                return _image(image, str(path.parent), options, scales.index(path.resolve().name))
        return options.lazy_volume(root, str(path))
    if _multiscales(root):
        return _image(root, str(path), options)

    with warnings.catch_warnings(action="ignore"):  # of stray files
        members = dict(sorted(root.members(max_depth=None)))
    images = {name: member for name, member in members.items() if _multiscales(member)}
    if len(images) == 1 and str(options.series) not in images:  # as bioformats2raw writes one
        name, image = images.popitem()
        return _image(image, str(path / name), options)
    arrays = {name: member for name, member in members.items() if getattr(member, "ndim", 0) >= 3}
    chosen = options.one_series(images or arrays, "images" if images else "3D arrays")
    where, rest = str(path / chosen.path), dataclasses.replace(options, series=None)
    return _image(chosen, where, rest) if images else rest.lazy_volume(chosen, where)


def _check_links(folder: Path | str) -> None:
    """A chunk that was never fetched, as git-annex leaves it, would pass for an absent one."""
    for entry in list(os.scandir(folder)):
        if entry.is_symlink() and not os.path.exists(entry.path):
            raise ValueError(f"{entry.path} is a link to a file that is missing")
        if entry.is_dir(follow_symlinks=False):
            _check_links(entry.path)


def _multiscales(node: Any) -> Any:
    return node.attrs.get("ome", node.attrs).get("multiscales")


def _image(group: Any, where: str, options: ReadOptions, coarseness: int = 0) -> Volume:
    """An OME image at one of its scales."""
    described = _multiscales(group)[0]
    chosen = described["datasets"][coarseness]
    array = group[chosen["path"]]
    axes = described.get("axes") or list("tczyx"[-array.ndim :])
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in axes]
    names = [axis["name"].lower() for axis in axes]
    if len(names) != array.ndim or not {*"xyz"} <= {*names}:
        raise ValueError(f"its axes are {', '.join(names)}, and a volume has x, y and z")

    fixed = {}
    for at, (name, count) in enumerate(zip(names, array.shape, strict=True)):
        if name == "t" or axes[at].get("type") == "time":
            fixed[at] = options.time_index(count)
            if name != "t":  # such an image has always taken a series, though it has but one
                options.asked.add("series")
        elif name not in ("x", "y", "z"):
            fixed[at] = options.one_series({str(n): n for n in range(count)}, "channels")

    scale, shift = np.ones(array.ndim), np.zeros(array.ndim)
    for holder in (chosen, described):
        for change in holder.get("coordinateTransformations", []):
            if change["type"] == "scale":
                scale, shift = scale * change["scale"], shift * change["scale"]
            elif change["type"] == "translation":
                shift = shift + change["translation"]
            elif change["type"] != "identity":
                raise ValueError(f"it has a {change['type']} transformation, which is not read")

    spatial = [names.index(name) for name in "xyz"]
    units = [unit_named(axes[at].get("unit")) for at in spatial]
    to_x = in_first_unit(units)
    return options.volume(
        Selection(array, fixed, f"{where}/{chosen['path']}"),
        affine_of(scale[spatial] * to_x, shift[spatial] * to_x),
        unit=units[0],
        axes="".join(name for name in names if name in ("x", "y", "z")),
    )
