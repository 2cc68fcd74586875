"""MRC and CCP4 maps."""

from pathlib import Path
from typing import Any

import numpy as np
from mrcfile.mrcinterpreter import MrcInterpreter
from mrcfile.utils import data_dtype_from_header, spacegroup_is_volume_stack

from mcubes_gpu.core import Floats, quietly
from mcubes_gpu.geometry import Volume, affine_of

from .blocks import Block, decompressed, encoding_of, read_layer
from .options import ReadOptions

_HEADER_BYTES = 1024


def read(path: Path, options: ReadOptions) -> Volume:
    # Be permissive, since old files lack the signature and the machine stamp.
    with decompressed(path, encoding_of(path)) as stream, quietly():
        header = MrcInterpreter(stream, permissive=True, header_only=True).header
    order = [int(header[name]) - 1 for name in ("mapc", "mapr", "maps")]
    order = [0, 1, 2] if order == [-1, -1, -1] else order
    if sorted(order) != [0, 1, 2] or header.nsymbt < 0:
        raise ValueError("it does not start with an MRC header")

    stacked = spacegroup_is_volume_stack(header.ispg) and header.mz > 0
    sections = int(header.mz if stacked else header.nz)
    timepoints = int(header.nz) // sections if stacked else 1
    shape = (int(header.nx), int(header.ny), sections, timepoints)
    block = Block(shape, _dtype(header), encoding_of(path), _HEADER_BYTES + int(header.nsymbt))
    data = read_layer([(path, 0)], block, 3, options.time_index(timepoints), options.cache)

    lengths = np.array(header.cella.item())
    intervals = np.array([header.mx, header.my, header.mz])
    measured = (lengths > 0).all() and (intervals > 0).all()
    steps = _cell_axes(header) * (lengths / intervals if measured else np.ones(3))[:, None]
    # Programs set the origin or the start indices. Where both are set, they say the same thing.
    origin = np.array(header.origin.item())
    if not origin.any() or not np.isfinite(origin).all():
        origin = np.array([header.nxstart, header.nystart, header.nzstart]) @ steps[order]
    unit, axes = "angstrom" if measured else None, "".join("xyz"[axis] for axis in order)
    return options.volume(data, affine_of(steps, origin), axes, unit=unit, **_scaling(header))


def _scaling(header: Any) -> dict[str, Any]:
    """Return the scale and offset of packed bytes, which span the header's range of values."""
    if not _is_packed(header):
        return {}
    scale = (float(header.dmax) - float(header.dmin)) / 255
    return {"scale": scale, "offset": float(header.dmin) + 128 * scale}


def _is_packed(header: Any) -> bool:
    """Say whether the header's words 40 and 41 hold the range of a byte, which marks packing."""
    marks = np.frombuffer(header.tobytes(), header.dtype["mode"], 2, offset=4 * 39).tolist()
    return bool(header.mode == 0 and marks == [-128, 127] and header.dmin < header.dmax)


def _dtype(header: Any) -> np.dtype[Any]:
    """Return the sample type. Modes 0 and 1 are signed, but many programs write them unsigned."""
    dtype: np.dtype[Any] = np.dtype(data_dtype_from_header(header))
    raw = header.tobytes()
    if dtype.kind != "i" or _is_packed(header):
        return dtype
    by_imod = header.mode == 0 and raw[152:156] == b"IMOD" and not raw[156] & 1
    greatest = np.iinfo(dtype).max
    by_range = 0 <= header.dmin <= header.dmax and greatest < header.dmax <= 2 * greatest + 1
    return np.dtype(dtype.str.replace("i", "u")) if by_imod or by_range else dtype


def _cell_axes(header: Any) -> Floats:
    """Return unit rows for the cell's axes a, b and c, with a along x and b in the xy plane."""
    angles = np.array([angle or 90 for angle in header.cellb.item()])
    alpha, beta, gamma = np.where(angles == 90, 0, np.cos(np.radians(angles)))
    try:
        cosines = [[1, gamma, beta], [gamma, 1, alpha], [beta, alpha, 1]]
        return np.linalg.cholesky(cosines).astype(np.float64)
    except np.linalg.LinAlgError:
        raise ValueError(f"no cell has the angles {angles.tolist()}") from None
