"""Samples with no header, x fastest, described by the file's name or by the user."""

import re
from pathlib import Path

import numpy as np

from mcubes_gpu.geometry import Volume

from .blocks import Block, read_block
from .options import ReadOptions

_SHAPE = re.compile(r"(\d+)[x×](\d+)[x×](\d+)")
_TYPE = re.compile(r"(?:u?int(?:8|16|32|64)|float(?:16|32|64))(?!\d)")


def read(path: Path, options: ReadOptions) -> Volume:
    shapes, types = _SHAPE.findall(path.stem.lower()), _TYPE.findall(path.stem.lower())
    if (options.shape is None and not shapes) or (options.dtype is None and not types):
        raise ValueError(
            "its shape and type are unknown. Name it as in scan_98x34x34_uint8.raw, give --shape "
            "and --dtype, or open the header that goes with it"
        )
    shape = tuple(map(int, shapes[-1] if options.shape is None else options.shape))
    dtype = np.dtype(types[-1]).newbyteorder("<") if options.dtype is None else options.dtype
    block = Block(shape, np.dtype(dtype))
    if block.dtype.kind not in "biuf":
        raise ValueError(f"its samples must be real numbers, not {block.dtype}")
    if (held := path.stat().st_size) != block.size:
        raise ValueError(
            f"it holds {held:,} bytes, but {block} needs {block.size:,}. Check --shape and --dtype"
        )
    return options.volume(read_block(path, block))
