"""MetaImage: .mha with its data, .mhd beside them."""

from pathlib import Path

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.formats.text import header_lines
from mcubes_gpu.geometry import Volume, affine_of

from .blocks import Block, data_files, read_blocks, read_layer
from .options import ReadOptions

_SIZES = {"CHAR": 1, "SHORT": 2, "INT": 4, "LONG": 4, "LONG_LONG": 8}
_TYPES = {
    "MET_FLOAT": "f4",
    "MET_DOUBLE": "f8",
    **{f"MET_{name}": f"i{size}" for name, size in _SIZES.items()},
    **{f"MET_U{name}": f"u{size}" for name, size in _SIZES.items()},
}


class _Header:
    """A header of `Name = value` lines, the last of which is ElementDataFile."""

    def __init__(self, path: Path) -> None:
        self._fields: dict[str, str] = {}
        with path.open("rb") as file:
            lines = header_lines(file)
            for line in lines:
                name, sign, value = line.partition("=")
                if line and not sign and not line.startswith(("#", "//")):
                    raise ValueError(f"the header line {line[:40]!r} has no =")
                self._fields[name.strip().lower()] = value.strip()
                if "elementdatafile" in self._fields:
                    break
            self.end = file.tell()
            self.listed = list(lines) if self.text("ElementDataFile").startswith("LIST") else []

    def text(self, *synonyms: str, default: str | None = None) -> str:
        names = (name for name in map(str.lower, synonyms) if name in self._fields)
        found = next(map(self._fields.get, names), default)
        if found is None:
            raise KeyError(synonyms[0])
        return found

    def flag(self, *synonyms: str, default: str = "False") -> bool:
        return self.text(*synonyms, default=default)[:1] in ("T", "t", "1")

    def numbers(self, *synonyms: str, default: Floats) -> Floats:
        if not (text := self.text(*synonyms, default="")):
            return default
        try:
            return np.array(text.split(), np.float64).reshape(default.shape)
        except ValueError:
            raise ValueError(f"{synonyms[0]} must be {default.size} numbers, not {text}") from None


def read(path: Path, options: ReadOptions) -> Volume:
    header = _Header(path)
    shape = tuple(map(int, header.text("DimSize").split()))
    count = int(header.text("NDims", default=str(len(shape))))
    if count != len(shape) or count > 4:
        raise ValueError(f"NDims must be 3 or 4 and agree with DimSize, but is {count}")
    channels = max(int(header.text("ElementNumberOfChannels", default="1")), 1)
    channel = options.component(channels)
    if (kind := header.text("ElementType").upper().removesuffix("_ARRAY")) not in _TYPES:
        raise ValueError(f"its ElementType, {kind}, is not a number's")

    order = ">" if header.flag("BinaryDataByteOrderMSB", "ElementByteOrderMSB") else "<"
    skip, where = int(header.text("HeaderSize", default="0")), header.text("ElementDataFile")
    files, zipped = [(path, max(skip, header.end))], False
    if where.upper() != "LOCAL":
        detached = tuple(map(_or_zipped, data_files(path, where, header.listed)))
        options.facts.files += detached
        files = [(file, max(skip, 0)) for file in detached]
        zipped = any(file.suffix.lower() == ".gz" for file in detached)
    encoding = "raw" if header.flag("BinaryData", default="True") else "text"
    # CompressedDataSize is not read: writers get it wrong, and the stream knows its own end.
    encoding = "zlib" if zipped or header.flag("CompressedData") else encoding
    sizes = shape if channels == 1 else (channels, *shape)
    block = Block(sizes, np.dtype(order + _TYPES[kind]), encoding, min(skip, 0))
    if count == 4:
        timepoint = options.time_index(shape[3])
        data = read_layer(files, block, len(sizes) - 1, timepoint, options.cache)
    else:
        data = read_blocks(files, block)
    data = data if channels == 1 else data[channel]
    if count < 3:
        return options.volume(data)

    spacing = header.numbers("ElementSpacing", "ElementSize", default=np.ones(count))
    axes = header.numbers("TransformMatrix", "Rotation", "Orientation", default=np.eye(count))
    origin = header.numbers("Offset", "Origin", "Position", default=np.zeros(count))
    return options.volume(
        data,
        affine_of((axes * spacing[:, None])[:3, :3], origin[:3]),
        space="LPS" if header.text("AnatomicalOrientation", default="").isalpha() else None,
        scale=float(header.text("ElementToIntensityFunctionSlope", default="1")),
        offset=float(header.text("ElementToIntensityFunctionOffset", default="0")),
    )


def _or_zipped(file: Path) -> Path:
    """Fall back to a gzipped copy of a missing data file, as ITK does."""
    zipped = file.with_name(f"{file.name}.gz")
    return zipped if not file.exists() and zipped.exists() else file
