"""Siemens' mosaics, which tile a whole volume's slices into one image."""

import contextlib
import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from mcubes_gpu.formats.volumes.dicom.frames import Frame

_SLICE_COUNT_TAG = 0x0019100A


def is_mosaic(header: Any) -> bool:
    return "MOSAIC" in (header.get("ImageType") or ())


def tiles_of(whole: "Frame", header: Any) -> list["Frame"]:
    """Split a mosaic. Its position is that of a full-size image centred on the first slice."""
    count, stated_normal = _private_facts(header)
    side = math.ceil(math.sqrt(count))
    width, height = (length // side for length in whole.shape)
    normal = whole.normal * (-1 if stated_normal @ whole.normal < 0 else 1)
    corner = np.zeros(3) if whole.position is None else whole.position
    corner = corner + np.subtract(whole.shape, (width, height)) / 2 @ whole.steps
    step = normal * abs(whole.step or whole.thickness or 1)
    tile = replace(whole, shape=(width, height), tiles=side)
    return [
        replace(tile, index=at, identity=(whole.identity[0], at), position=corner + at * step)
        for at in range(count)
    ]


def _private_facts(header: Any) -> tuple[int, Any]:
    """Return the slice count and the slice normal, which is zero if the CSA header lacks it."""
    from nibabel.nicom import csareader

    csa: Any = csareader
    count, normal = None, None
    with contextlib.suppress(Exception):  # anonymisers leave it in any state
        private = csa.get_csa_header(header)
        count, normal = csa.get_n_mosaic(private), csa.get_slice_normal(private)
    if _SLICE_COUNT_TAG in header and (value := header[_SLICE_COUNT_TAG].value):
        count = int.from_bytes(value[:2], "little") if isinstance(value, bytes) else int(value)
    if not count or count > min(header.Rows, header.Columns) ** 2 // 4:
        raise ValueError("it is a mosaic, but does not say of how many slices")
    return count, np.zeros(3) if normal is None else np.asarray(normal)
