"""NumPy's .npy and .npz. Nothing is ever unpickled."""

import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from mcubes_gpu.geometry import Volume

from .blocks import Block, check_claim, read_block
from .choices import array_choice
from .options import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    if path.suffix.lower() == ".npy":
        with path.open("rb") as file:
            shape, first_fastest, dtype = _header(file)
            start = file.tell()
        if dtype.hasobject:
            raise ValueError("it holds pickled Python objects, which are never loaded")
        data = read_block(path, Block(shape if first_fastest else shape[::-1], dtype), start)
        return _bare(data if first_fastest else data.T, options)

    with zipfile.ZipFile(path) as archive:
        headers = {}
        for name in (name for name in archive.namelist() if name.endswith(".npy")):
            with archive.open(name) as member:
                headers[name] = _header(member)
        names = [name for name, (shape, _, _) in headers.items() if len(shape) >= 3]
        choices = [array_choice(name[:-4], *headers[name][::2]) for name in names]
        chosen = names[options.series_index(choices, "3D arrays")]
        check_claim(headers[chosen][0], headers[chosen][2])
        with archive.open(chosen) as member:
            return _bare(npy.read_array(member, allow_pickle=False), options)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    try:
        version = npy.read_magic(file)
    except ValueError:
        raise ValueError("it does not start as a .npy file does") from None
    return (npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0)(file)


def _bare(data: Any, options: ReadOptions) -> Volume:
    return options.volume(data.squeeze() if data.ndim > 3 else data, axes=None)
