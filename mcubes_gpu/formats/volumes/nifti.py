"""NIfTI-1 and NIfTI-2, in one file or as a .hdr and .img pair."""

import io
import logging
import math
import re
from pathlib import Path
from typing import Any

import nibabel

from mcubes_gpu.core import Volume
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.formats.volumes.blocks import Block, decompressed, encoding_of, read_block
from mcubes_gpu.formats.volumes.options import COLOUR, ReadOptions

_HEADERS: dict[int, Any] = {348: nibabel.Nifti1Header, 540: nibabel.Nifti2Header}
_PAIRED = re.compile(r"\.(hdr|img)(\.gz)?$", re.IGNORECASE)
_UNITS = {1: "m", 2: "mm", 3: "um"}
_QUIET = logging.Logger("nifti", logging.CRITICAL + 1)  # what cannot be mended is raised


def read(path: Path, options: ReadOptions) -> Volume:
    header, samples = _header(_partner(path, "hdr")), _partner(path, "img")
    shape = (*map(int, header.get_data_shape()), 1, 1, 1)
    if math.prod(shape[4:]) > 1:
        raise ValueError(COLOUR.format(math.prod(shape[4:])))
    block = Block(shape[:3], header.get_data_dtype(), encoding_of(samples))
    usual = 0 if _PAIRED.search(path.name) else header.single_vox_offset
    offset = header.get_data_offset() or usual
    if block.encoding == "raw" and shape[3] > 1:  # a series that is cut short is damaged as a whole
        last = offset + shape[3] * block.size - block.dtype.itemsize
        if samples.stat().st_size <= last:
            raise ValueError(f"it is cut short: it does not hold {shape[3]} timepoints of {block}")
    offset += options.time_index(shape[3]) * block.size
    data = read_block(samples, block._replace(skip=offset))
    scale, intercept = header.get_slope_inter()
    return options.volume(
        data,
        header.get_best_affine(),
        space="RAS",
        unit=unit_named(_UNITS.get(int(header["xyzt_units"]) & 7)),
        scale=1.0 if scale is None else scale,
        offset=intercept or 0.0,
    )


def _header(path: Path) -> Any:
    with decompressed(path, encoding_of(path)) as stream:
        start = stream.read(max(_HEADERS))
    for size, kind in _HEADERS.items():
        if start[:4] in (size.to_bytes(4, "little"), size.to_bytes(4, "big")):
            if len(start) < size:
                raise EOFError
            header = kind.from_fileobj(io.BytesIO(start[:size]), check=False)
            header.check_fix(_QUIET)
            return header
    raise ValueError("it does not start with a NIfTI header")


def _partner(path: Path, extension: str) -> Path:
    """The file of a pair that has this extension. A single file is its own partner."""
    paired = _PAIRED.search(path.name)
    if not paired or paired[1].lower() == extension:
        return path
    stem = path.name[: paired.start()]
    wanted = re.compile(rf"{re.escape(stem)}(?i:\.{extension}(\.gz)?)")
    found = (file for file in sorted(path.parent.iterdir()) if wanted.fullmatch(file.name))
    return next(found, path.with_name(f"{stem}.{extension}"))
