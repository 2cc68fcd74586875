"""NRRD, with the data attached or in files of their own."""

import itertools
import math
import re
from pathlib import Path
from typing import Any

import nrrd
import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.formats.text import header_lines
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.geometry import Volume, affine_of

from . import slicer
from .blocks import Block, data_files, read_blocks, read_layer
from .options import ReadOptions

Header = dict[str, Any]

_ENCODINGS = {"gz": "gzip", "bz2": "bzip2", "ascii": "text", "txt": "text"}
_BYTES = {"char": 1, "short": 2, "long": 8, "int8": 1, "int16": 2, "int64": 8}
_NOT_COMPONENTS = ("domain", "space", "time", "list", "stub", "scalar", "???", "none")
_ALIASES = {
    **{name.replace(" ", ""): name for name in ("data file", "line skip", "byte skip")},
    **{"axismins": "axis mins", "axismaxs": "axis maxs", "centers": "centerings"},
}


def read(path: Path, options: ReadOptions) -> Volume:
    header, keys, listed, end = _header(path)
    sizes = tuple(map(int, header["sizes"]))
    if len(sizes) != header["dimension"]:
        raise ValueError(f"its dimension is {header['dimension']}, but it has {len(sizes)} sizes")
    encoding = _ENCODINGS.get(header["encoding"].lower(), header["encoding"].lower())
    if encoding not in ("raw", "gzip", "bzip2", "text", "hex"):
        raise ValueError(f"its encoding, {encoding}, is not one that NRRD defines")
    spatial = _spatial_axes(header, sizes)
    others = [axis for axis in range(len(sizes)) if axis not in spatial]

    files = [(path, end)]
    if "data file" in header:
        files = [(file, 0) for file in data_files(path, header["data file"], listed)]
        options.facts.files += tuple(file for file, _ in files)
    files = [(file, _after_lines(file, start, header.get("line skip", 0))) for file, start in files]
    block = Block(sizes, _dtype(header, encoding), encoding, header.get("byte skip", 0))

    def layers() -> Array:
        data = read_blocks(files, block).transpose(*others, *spatial)
        return data.reshape(-1, *(sizes[axis] for axis in spatial))

    affine = _affine(header, spatial) if len(spatial) == 3 else np.eye(4)
    units = header.get("space units") or [header.get("units", [None] * 16)[spatial[0]]]
    frame: dict[str, Any] = {"space": _space(header.get("space", "")), "unit": unit_named(units[0])}
    if len(spatial) == 3 and slicer.is_segmentation(path, keys):
        return slicer.segmentation(layers(), keys, options, affine, frame)
    is_list = all(_kinds(header)[axis] in _NOT_COMPONENTS for axis in others if sizes[axis] > 1)
    choose = options.list_index if is_list else options.component
    index = choose(math.prod(sizes[axis] for axis in others))
    if len(others) != 1:
        return options.volume(layers()[index], affine, **frame)
    data = read_layer(files, block, others[0], index, options.cache)
    return options.volume(data, affine, **frame)


def _header(path: Path) -> tuple[Header, dict[str, str], list[str], int]:
    """Return the fields, the custom keys, the lines after `data file: LIST`, and the end offset."""
    with path.open("rb") as file:
        lines = header_lines(file)
        magic = next(lines)
        if not magic.startswith("NRRD"):
            raise ValueError("it does not start with NRRD")
        fields, keys, listed = [magic], {}, []
        for line in itertools.takewhile(bool, lines):
            name, colon, value = line.partition(":")
            if line.startswith("#"):
                continue
            if value.startswith("="):
                keys[name.strip()] = value[1:].strip().replace("\\n", " ").replace("\\\\", "\\")
                continue
            if not colon:
                raise ValueError(f"the header line {line[:60]!r} has no colon")
            name = _ALIASES.get(name.strip().lower(), name.strip().lower())
            if name.startswith("space"):  # pynrrd allows no space inside a vector
                value = re.sub(r"\([^)]*\)", lambda vector: "".join(vector[0].split()), value)
            fields.append(f"{name}: {value}")
            if name == "data file" and value.split()[:1] == ["LIST"]:
                listed = list(lines)
        return dict(nrrd.read_header(fields)), keys, listed, file.tell()


def _after_lines(path: Path, start: int, count: int) -> int:
    with path.open("rb") as file:
        file.seek(start)
        return start + sum(map(len, itertools.islice(file, count)))


def _dtype(header: Header, encoding: str) -> np.dtype[Any]:
    name = header["type"].lower()
    if name in ("float", "double"):
        dtype = np.dtype("f4" if name == "float" else "f8")
    elif re.search("char|short|long|int", name):
        size = next((size for word, size in _BYTES.items() if word in name), 4)
        dtype = np.dtype(f"{'u' if name.startswith('u') else 'i'}{size}")
    else:
        raise ValueError(f"its type, {name}, is not a number's")
    if dtype.itemsize == 1 or encoding == "text":
        return dtype
    if (endian := header["endian"].lower()) not in ("big", "little"):
        raise ValueError(f"its endian must be big or little, not {endian}")
    return dtype.newbyteorder(">" if endian == "big" else "<")


def _kinds(header: Header) -> list[str]:
    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * header["dimension"])]
    if len(kinds) != header["dimension"]:
        raise ValueError(f"its dimension is {header['dimension']}, but it has {len(kinds)} kinds")
    return kinds


def _spatial_axes(header: Header, sizes: tuple[int, ...]) -> list[int]:
    kinds = _kinds(header)
    if "space directions" in header:
        steps = header["space directions"]
        axes = [a for a, step in enumerate(steps) if step is not None and not np.isnan(step).all()]
    else:
        axes = list(range(len(sizes)))
    axes = [axis for axis in axes if kinds[axis] in _NOT_COMPONENTS]
    if len(axes) > 3:
        axes = [axis for axis in axes if kinds[axis] not in ("time", "list", "stub", "scalar")]
    if sum(size > 1 for axis, size in enumerate(sizes) if axis not in axes[:3]) > 1:
        raise ValueError(f"it has {len(sizes)} dimensions, and a series of volumes has 4")
    return axes[:3]


def _affine(header: Header, axes: list[int]) -> Floats:
    origin = np.nan_to_num(header.get("space origin", np.zeros(3)))[:3]
    if "space directions" in header:
        return affine_of([header["space directions"][axis][:3] for axis in axes], origin)

    def by_axis(field: str) -> Any:
        return np.asarray(header.get(field, np.full(header["dimension"], np.nan)))[axes]

    in_cells = by_axis("centerings").astype(str) != "node"
    intervals = np.where(in_cells, by_axis("sizes"), by_axis("sizes") - 1)
    spanned = (by_axis("axis maxs") - by_axis("axis mins")) / intervals
    spacing = np.where(np.isnan(by_axis("spacings")), spanned, by_axis("spacings"))
    spacing = np.nan_to_num(spacing, nan=1.0)
    first = by_axis("axis mins") + np.where(in_cells, spacing / 2, 0)
    return affine_of(spacing, origin + np.nan_to_num(first))


def _space(name: str) -> str | None:
    words = name.upper().split("-")
    short = words[0][:3] if len(words) == 1 else "".join(word[:1] for word in words[:3])
    return short if short in ("RAS", "LAS", "LPS") else name or None
