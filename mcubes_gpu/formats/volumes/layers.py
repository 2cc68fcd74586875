"""One layer of a block, such as a timepoint, without ever holding the others."""

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np

from mcubes_gpu.core import Array, track
from mcubes_gpu.formats.volumes.blocks import (
    CHUNK,
    MAPPED_FROM,
    Block,
    allocate,
    check_claim,
    check_length,
    cut_short,
    decompressed,
    drain,
    read_blocks,
    streamed,
)
from mcubes_gpu.formats.volumes.options import ReaderCache


def read_layer(
    files: Sequence[tuple[Path, int]],
    block: Block,
    axis: int,
    index: int,
    cache: ReaderCache | None,
) -> Array:
    """What `read_blocks` gives, at `index` along `axis`."""
    count, is_slowest = block.shape[axis], math.prod(block.shape[axis + 1 :]) == 1
    layer = block._replace(shape=block.shape[:axis] + block.shape[axis + 1 :])
    if count > 0 and is_slowest and len(files) % count == 0:
        each = len(files) // count
        return read_blocks(files[index * each : (index + 1) * each], layer)
    is_mapped = block.encoding == "raw" and layer.size >= MAPPED_FROM
    is_one_run = len(files) == 1 and block.skip >= 0 and block.encoding not in ("text", "hex")
    if min(block.shape) < 1 or is_mapped or not is_one_run:
        return np.moveaxis(read_blocks(files, block), axis, 0)[index]  # type: ignore[no-any-return]

    path, start = files[0]
    if block.encoding == "raw":
        check_length(path, block, start + block.skip)
        block, start = block._replace(skip=start + block.skip), 0
    check_claim(layer.shape, layer.dtype)
    first = block.skip + index * layer.size * is_slowest
    with contextlib.nullcontext(cache) if cache else ReaderCache() as keeper:

        def opened() -> IO[bytes]:
            return keeper.enter_context(decompressed(path, block.encoding, start))

        if keeper.kept("stream", opened).tell() > first:
            keeper.close()
        stream = keeper.kept("stream", opened)
        if is_slowest:
            data = streamed(stream, layer._replace(skip=first))
        else:
            data = _picked(stream, block, layer, axis, index)
        if cache is None and block.encoding != "raw":  # else the first reading has done it
            drain(stream)
    return data


def _picked(stream: IO[bytes], block: Block, layer: Block, axis: int, index: int) -> Array:
    """Where the layers take turns, all of them must go by."""
    data, run = allocate(layer.shape, layer.dtype), math.prod(block.shape[:axis])
    rows, row_bytes = data.reshape(-1, order="F").reshape(-1, run), block.size * run // data.size
    stream.seek(block.skip)
    for first in track(range(0, len(rows), step := max(CHUNK // row_bytes, 1)), "Reading"):
        wanted = rows[first : first + step]
        if len(chunk := stream.read(len(wanted) * row_bytes)) < len(wanted) * row_bytes:
            raise cut_short("it", first * row_bytes + len(chunk), block)
        wanted[:] = np.frombuffer(chunk, block.dtype).reshape(len(wanted), -1, run)[:, index]
    return data
