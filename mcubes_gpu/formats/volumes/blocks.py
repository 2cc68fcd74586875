"""Reading blocks of raw, compressed or text samples. A short block is an error, never padded."""

import bz2
import contextlib
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Array, check_memory, dimensions, quietly, track

from .choices import UnchosenError
from .options import ReaderCache

Files = Sequence[tuple[Path, int]]  # each path, and the byte where its data start

MAPPED_FROM = 256 << 20  # bytes; smaller blocks are copied, so cannot change under us
_CHUNK = 1 << 22


class Block(NamedTuple):
    """The layout of a block of samples in a file. Its first axis runs fastest."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    encoding: str = "raw"  # or gzip, bzip2, zlib, text, hex
    skip: int = 0  # decompressed bytes before the block, or -1 if the block ends the file

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def filled_with(self, values: Array) -> Array:
        if len(values) != (count := math.prod(self.shape)):
            raise ValueError(f"it holds {len(values):,} numbers, but {self} needs {count:,}")
        return values.astype(self.dtype, copy=False).reshape(self.shape, order="F")

    def __str__(self) -> str:
        return f"{dimensions(self.shape)} {self.dtype.name}"


def allocate(shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
    check_claim(shape, dtype)
    return np.zeros(shape, dtype, order="F")


def check_claim(shape: Sequence[int], dtype: np.dtype[Any]) -> None:
    size = math.prod(map(int, shape)) * dtype.itemsize
    check_memory(size, f"the {dimensions(shape)} {dtype.name} array that it claims")


def encoding_of(path: Path) -> str:
    return {".gz": "gzip", ".bz2": "bzip2"}.get(path.suffix.lower(), "raw")


@contextlib.contextmanager
def decompressed(path: Path, encoding: str, start: int = 0) -> Iterator[IO[bytes]]:
    openers: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "zlib": _ZlibFile}
    with path.open("rb") as file:
        file.seek(start)
        yield openers[encoding](file) if encoding in openers else file


class _ZlibFile:
    """A forward-only `gzip.GzipFile` that accepts a zlib header as well as a gzip one."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._inflater, self._position = file, zlib.decompressobj(47), 0

    def read(self, size: int = -1) -> bytes:
        out, inflater = bytearray(), self._inflater
        while not inflater.eof and len(out) != size:
            packed = inflater.unconsumed_tail or self._file.read(1 << 16)
            more = inflater.decompress(packed, max(size - len(out), 0))
            if not (packed or more or inflater.eof):
                raise EOFError
            out += more
        self._position += len(out)
        return bytes(out)

    def seek(self, position: int) -> None:
        while self._position < position and self.read(min(position - self._position, _CHUNK)):
            pass

    def tell(self) -> int:
        return self._position


@contextlib.contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except UnchosenError as error:
        error.args = (f"{file.name}: {error}",)
        raise
    except Exception as error:
        raise ValueError(f"{file.name}: {error}") from error


def read_block(path: Path, block: Block, start: int = 0) -> Array:
    if min(block.shape, default=0) < 1 or block.skip < -1:
        raise ValueError(f"its header gives an impossible shape or offset ({block})")
    if block.encoding == "raw":
        return _plain(path, block, start)
    check_claim(block.shape, block.dtype)
    with decompressed(path, block.encoding, start) as stream:
        if block.encoding == "text":
            stream.seek(max(block.skip, 0), io.SEEK_CUR)
            return block.filled_with(text_numbers(stream.read(), block.dtype))
        if block.encoding == "hex":
            return _streamed(io.BytesIO(bytes.fromhex(stream.read().decode("ascii"))), block)
        if block.skip == -1:
            return _streamed(io.BytesIO(stream.read()[-block.size :]), block)
        data = _streamed(stream, block)
        _drain(stream)
        return data


def read_blocks(files: Files, block: Block) -> Array:
    """Read a block that is split evenly over files."""
    if len(files) == 1:
        return read_block(files[0][0], block, files[0][1])
    if not files or math.prod(block.shape) % len(files):
        raise ValueError(f"{len(files)} data files cannot each hold an equal part of {block}")
    data = allocate(block.shape, block.dtype)
    parts = data.reshape(-1, order="F").reshape(len(files), -1)
    for index in track(range(len(files)), "Reading"):
        path, start = files[index]
        parts[index] = read_block(path, block._replace(shape=parts.shape[1:]), start)
    return data


def read_layer(
    files: Files, block: Block, axis: int, index: int, cache: ReaderCache | None
) -> Array:
    """Read one layer along `axis`, such as a timepoint, without loading the whole block."""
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
            data = _streamed(stream, layer._replace(skip=first))
        else:
            data = _deinterleaved(stream, block, layer, axis, index)
        if cache is None and block.encoding != "raw":  # with a cache, an earlier read checked it
            _drain(stream)
    return data


def _deinterleaved(stream: IO[bytes], block: Block, layer: Block, axis: int, index: int) -> Array:
    data, run = allocate(layer.shape, layer.dtype), math.prod(block.shape[:axis])
    rows, row_bytes = data.reshape(-1, order="F").reshape(-1, run), block.size * run // data.size
    stream.seek(block.skip)
    for first in track(range(0, len(rows), step := max(_CHUNK // row_bytes, 1)), "Reading"):
        wanted = rows[first : first + step]
        if len(chunk := stream.read(len(wanted) * row_bytes)) < len(wanted) * row_bytes:
            raise _cut_short("it", first * row_bytes + len(chunk), block)
        wanted[:] = np.frombuffer(chunk, block.dtype).reshape(len(wanted), -1, run)[:, index]
    return data


def data_files(header: Path, value: str, listed: Sequence[str]) -> list[Path]:
    """List a detached header's files: one, a LIST, or `slice%03d.raw FIRST LAST STEP`."""
    series = re.fullmatch(r"(.*%\d*d.*?)\s+(-?\d+)\s+(-?\d+)(?:\s+(-?\d+))?(?:\s+\d)?", value)
    if value.split()[:1] == ["LIST"]:
        names = [name.strip() for name in listed if name.strip()]
    elif series:
        first, last, step = int(series[2]), int(series[3]), int(series[4] or 1)
        numbers = range(first, last + (1 if step > 0 else -1), step)
        names = [series[1] % number for number in numbers[:100_000]]
    else:
        names = [value]
    return [header.parent / name.replace("\\", "/") for name in names]


def text_numbers(text: bytes, dtype: np.dtype[Any]) -> Array:
    wide = np.dtype(np.float64) if dtype.kind == "f" else dtype.newbyteorder("=")
    # Older NumPy stops at bad text with only a warning, and then the sentinel is missing.
    with contextlib.suppress(ValueError), quietly():
        values = np.fromstring(text.replace(b",", b" ") + b" 1 2 3 4", wide, sep=" ")
        if values[-4:].tolist() == [1, 2, 3, 4]:
            return values[:-4]
    raise ValueError(f"its data are not all {dtype.name} numbers")


def _plain(path: Path, block: Block, start: int) -> Array:
    start = max(start, path.stat().st_size - block.size) if block.skip == -1 else start + block.skip
    check_length(path, block, start)
    if block.size >= MAPPED_FROM:
        return np.memmap(path, block.dtype, "r", start, block.shape, "F")
    count = math.prod(block.shape)
    return np.fromfile(path, block.dtype, count, offset=start).reshape(block.shape, order="F")


def check_length(path: Path, block: Block, start: int) -> None:
    if (held := path.stat().st_size - start) < block.size:
        raise _cut_short(path.name, max(held, 0), block)


def _streamed(stream: IO[bytes], block: Block) -> Array:
    stream.seek(max(block.skip, 0))
    flat = np.empty(block.size, np.uint8)
    for start in track(range(0, block.size, _CHUNK), "Reading"):
        wanted = flat[start : start + _CHUNK]
        chunk = stream.read(len(wanted))
        if len(chunk) < len(wanted):
            raise _cut_short("it", start + len(chunk), block)
        wanted[:] = np.frombuffer(chunk, np.uint8)
    return flat.view(block.dtype).reshape(block.shape, order="F")


def _drain(stream: IO[bytes]) -> None:
    """Read to the end, so that the stream verifies its checksum."""
    try:
        while stream.read(_CHUNK):
            pass
    except gzip.BadGzipFile as error:
        if not str(error).startswith("Not a gzipped"):  # trailing bytes are harmless
            raise


def _cut_short(name: str, held: int, block: Block) -> ValueError:
    return ValueError(
        f"{name} is cut short: it holds {held:,} bytes of samples, but {block} needs {block.size:,}"
    )
