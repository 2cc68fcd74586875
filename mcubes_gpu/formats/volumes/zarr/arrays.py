"""A plain Zarr array, with the names and the coordinates that xarray's conventions give it."""

import base64
import contextlib
import posixpath
import re
import struct
from typing import Any

from mcubes_gpu.formats.volumes.labelled import Labelled
from mcubes_gpu.storage.lazy import zarr_folder


def of_array(array: Any) -> Labelled:
    own = _labelled(array)
    names = [name for name in own.coordinate_names if re.fullmatch(r"[^./\\][^/\\]*", name)]
    if not names or (group := _parent(array)) is None:
        return own
    found = [one for name in names if hasattr(one := group.get(name), "ndim")]
    return own._replace(coordinates=list(map(_coordinate, found)))


def _coordinate(array: Any) -> Labelled:
    one = _labelled(array)
    return one._replace(dims=[one.name]) if list(one.dims) == [""] else one


def _labelled(array: Any) -> Labelled:
    attributes = dict(array.attrs)
    names = attributes.get("_ARRAY_DIMENSIONS") or getattr(array.metadata, "dimension_names", None)
    dims = [str(name or "") for name in names or ()]
    if isinstance(fill := attributes.get("_FillValue"), str) and fill.endswith("="):
        attributes["_FillValue"] = struct.unpack("<d", base64.b64decode(fill))[0]
    # In version 2 xarray keeps _FillValue as the array's own fill value. But that is 0 by default.
    is_version_2 = array.metadata.zarr_format == 2 and "_ARRAY_DIMENSIONS" in attributes
    if is_version_2 and (array.fill_value or "scale_factor" in attributes):
        attributes.setdefault("_FillValue", array.fill_value)
    folder = zarr_folder(array)
    name = posixpath.basename(array.path) or (folder.name if folder else "the array")
    return Labelled(name, array, dims if len(dims) == array.ndim else [""] * array.ndim, attributes)


def _parent(array: Any) -> Any:
    import zarr

    with contextlib.suppress(FileNotFoundError):
        if array.path:
            above: Any = zarr.storage.StorePath(array.store, posixpath.dirname(array.path))
        elif (folder := zarr_folder(array)) is not None:
            above = zarr.storage.LocalStore(folder.resolve().parent, read_only=True)
        else:
            return None
        return zarr.Group.open(above, zarr_format=array.metadata.zarr_format)
    return None
