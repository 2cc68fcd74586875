"""NIfTI-1 and NIfTI-2, in one file or as a .hdr and .img pair, and Analyze, which came before."""

import io
import logging
import math
import re
from pathlib import Path
from typing import Any

import nibabel
from nibabel.fileholders import FileHolder

from mcubes_gpu.core import Floats, quietly, warn
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.geometry import Volume

from .blocks import Block, decompressed, encoding_of, read_layer
from .options import ReadOptions

_HEADERS: dict[int, Any] = {348: nibabel.Nifti1Header, 540: nibabel.Nifti2Header}
_PAIRED = re.compile(r"\.(hdr|img)(\.gz|\.bz2)?$", re.IGNORECASE)
_UNITS = {1: "m", 2: "mm", 3: "um"}
_SILENT_LOG = logging.Logger("nifti", logging.CRITICAL + 1)  # fatal faults still raise


def read(path: Path, options: ReadOptions) -> Volume:
    header_file, samples = _partner(path, "hdr"), _partner(path, "img")
    options.facts.files += (header_file, samples)
    header = _header(header_file)
    shape = (*map(int, header.get_data_shape()), 1, 1, 1)
    block = Block(shape[:3], header.get_data_dtype(), encoding_of(samples))
    usual = 0 if _PAIRED.search(path.name) else header.single_vox_offset
    offset, count = header.get_data_offset() or usual, math.prod(shape[3:])
    if block.encoding == "raw" and count > 1:  # a series that is cut short is damaged as a whole
        last = offset + count * block.size - block.dtype.itemsize
        if samples.stat().st_size <= last:
            raise ValueError(f"it is cut short: it does not hold {count} volumes of {block}")
    is_color = block.dtype.names is not None  # then the channel is red, green or blue
    volume_index = options.time_index if is_color else options.list_index
    index = options.component(math.prod(shape[4:])) * shape[3] + volume_index(shape[3])
    whole = block._replace(shape=(*block.shape, count), skip=offset)
    data = read_layer([(samples, 0)], whole, 3, index, options.cache)
    slope, intercept = (None, None) if is_color else header.get_slope_inter()
    scaling: Any = {"scale": 1.0 if slope is None else slope, "offset": intercept or 0.0}
    affine = _affine(header, header_file)
    volume = options.volume(data, affine, space="RAS", unit=unit_of(header), **scaling)
    warn_if_unplaced(header, path.name)
    return volume


def unit_of(header: Any) -> str | None:
    if isinstance(header, nibabel.Nifti1Header):
        return _UNITS.get(int(header["xyzt_units"]) & 7)
    if isinstance(header, nibabel.AnalyzeHeader):
        stated = header["vox_units"].item().split(b"\0")[0]
        return unit_named(stated.decode("latin-1").rstrip("."))
    return "mm"  # as in all the other formats that nibabel reads


def warn_if_unplaced(header: Any, name: str) -> None:
    is_nifti = isinstance(header, nibabel.Nifti1Header)
    if is_nifti and header["qform_code"] == header["sform_code"] == 0:
        warn(
            f"{name} has neither a qform nor an sform, so it does not say where left and right "
            f"are. Its first axis is taken to run to the left, and the mesh may be mirrored."
        )


def _header(path: Path) -> Any:
    with decompressed(path, encoding_of(path)) as stream:
        start = stream.read(max(_HEADERS))
    for size, kind in _HEADERS.items():
        if start[:4] in (size.to_bytes(4, "little"), size.to_bytes(4, "big")):
            if len(start) < size:
                raise EOFError
            if size == 348 and start[344:347] not in (b"ni1", b"n+1") and _PAIRED.search(path.name):
                kind = nibabel.Spm2AnalyzeHeader
            header = kind.from_fileobj(io.BytesIO(start[:size]), check=False)
            header.check_fix(_SILENT_LOG)
            return header
    raise ValueError("it does not start with a NIfTI header")


def _affine(header: Any, path: Path) -> Floats:
    affine: Floats = header.get_best_affine()
    if isinstance(header, nibabel.Spm2AnalyzeHeader) and (mat := _partner(path, "mat")).is_file():
        stream = FileHolder(fileobj=io.BytesIO(header.binaryblock))
        files = {"header": stream, "image": stream, "mat": FileHolder(str(mat))}
        analyze: Any = nibabel.Spm2AnalyzeImage
        with quietly():
            affine = analyze.from_file_map(files).affine
    return affine


def _partner(path: Path, extension: str) -> Path:
    paired = _PAIRED.search(path.name)
    if not paired or paired[1].lower() == extension:
        return path
    stem = path.name[: paired.start()]
    wanted = re.compile(rf"{re.escape(stem)}(?i:\.{extension}(\.gz|\.bz2)?)")
    found = (file for file in sorted(path.parent.iterdir()) if wanted.fullmatch(file.name))
    return next(found, path.with_name(f"{stem}.{extension}"))
