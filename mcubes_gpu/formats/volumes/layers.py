"""Reading one layer of a block, such as a timepoint, without loading the others."""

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
    """Return the layer at `index` along `axis` of the array that `read_blocks` would give."""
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
    first = block.skip + (index * layer.size if is_slowest else 0)
    with contextlib.nullcontext(cache) if cache else ReaderCache() as held:

        def opened() -> IO[bytes]:
            return held.enter_context(decompressed(path, block.encoding, start))

        if held.get("stream", opened).tell() > first:
            held.close()
        stream = held.get("stream", opened)
        if is_slowest:
            data = streamed(stream, layer._replace(skip=first))
        else:
            data = _deinterleaved(stream, block, layer, axis, index)
        if (
            cache is None and block.encoding != "raw"
        ):  # with a cache, an earlier read has checked it
            drain(stream)
    return data


def _deinterleaved(stream: IO[bytes], block: Block, layer: Block, axis: int, index: int) -> Array:
    data, run = allocate(layer.shape, layer.dtype), math.prod(block.shape[:axis])
    rows, row_bytes = data.reshape(-1, order="F").reshape(-1, run), block.size * run // data.size
    stream.seek(block.skip)
    for first in track(range(0, len(rows), step := max(CHUNK // row_bytes, 1)), "Reading"):
        wanted = rows[first : first + step]
        if len(chunk := stream.read(len(wanted) * row_bytes)) < len(wanted) * row_bytes:
            raise cut_short("it", first * row_bytes + len(chunk), block)
        wanted[:] = np.frombuffer(chunk, block.dtype).reshape(len(wanted), -1, run)[:, index]
    return data
