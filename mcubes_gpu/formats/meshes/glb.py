"""Binary glTF. The coordinates stay as they are; each node's matrix takes them to glTF's frame."""

import itertools
import json
import struct
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from mcubes_gpu.core import Array, InputError, byte_size
from mcubes_gpu.formats.units import METRES, unit_named
from mcubes_gpu.geometry import Mesh, scale_of
from mcubes_gpu.geometry.colors import linear
from mcubes_gpu.geometry.shading import vertex_colors, with_creases_split

from .common import header_comment, name_of, warn_if_narrowed

Arrays = dict[str, Array]  # one mesh's arrays, keyed by their glTF names

_FLOAT, _UNSIGNED_INT, _VERTICES, _INDICES = 5126, 5125, 34962, 34963
_MAX_FILE_BYTES = 2**32 - 1
_GREY = (0.85, 0.82, 0.76)
# In glTF a figure's left is +x, up is +y and forward is +z.
_ANATOMICAL = dict(zip("LSARIP", [*np.eye(3), *-np.eye(3)], strict=True))


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    named = [_arrays(with_creases_split(mesh)) for mesh in meshes]
    arrays = [array for own in named for array in own.values()]
    text = json.dumps(_document(meshes, named, arrays), separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    binary = sum(array.nbytes for array in arrays)
    size = 12 + 8 + len(text) + 8 + binary
    if size > _MAX_FILE_BYTES:
        raise InputError(f"GLB holds up to 4.3 GB, and this needs {byte_size(size)}. Use PLY.")
    file.write(struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON") + text)
    file.write(struct.pack("<I4s", binary, b"BIN"))
    file.writelines(array.data for array in arrays)


def _arrays(mesh: Mesh) -> Arrays:
    warn_if_narrowed(mesh, "GLB")
    floats = {"POSITION": mesh.vertices, "NORMAL": mesh.normals}
    if scale_of(mesh) is not None:
        floats["COLOR_0"] = linear(np.arange(256) / 255)[vertex_colors(mesh)[:, :3]]
    arrays: Arrays = {name: np.ascontiguousarray(rows, "<f4") for name, rows in floats.items()}
    return arrays | {"indices": np.ascontiguousarray(mesh.faces, "<i4").ravel()}


def _document(meshes: Sequence[Mesh], named: list[Arrays], arrays: list[Array]) -> dict[str, Any]:
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    numbered, accessors = list(enumerate(meshes)), itertools.count()
    return {
        "asset": {"version": "2.0", "generator": header_comment(meshes[0])},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(meshes)))}],
        "nodes": [{"name": name_of(mesh), "mesh": at, **_transform(mesh)} for at, mesh in numbered],
        "meshes": [
            {"name": name_of(mesh), "primitives": [_primitive(at, named[at], accessors)]}
            for at, mesh in numbered
        ],
        "materials": [_material(mesh) for mesh in meshes],
        "accessors": [_accessor(at, array) for at, array in enumerate(arrays)],
        "bufferViews": [
            {
                "buffer": 0,
                "byteOffset": end - array.nbytes,
                "byteLength": array.nbytes,
                "target": _INDICES if array.ndim == 1 else _VERTICES,
            }
            for array, end in zip(arrays, ends, strict=True)
        ],
        "buffers": [{"byteLength": ends[-1]}],
    }


def _primitive(material: int, arrays: Arrays, accessors: Iterator[int]) -> dict[str, Any]:
    attributes = dict(zip(arrays, accessors, strict=False))
    return {"indices": attributes.pop("indices"), "attributes": attributes, "material": material}


def _accessor(view: int, array: Array) -> dict[str, Any]:
    accessor = {"bufferView": view, "count": len(array)}
    if array.ndim == 1:
        return {**accessor, "componentType": _UNSIGNED_INT, "type": "SCALAR"}
    ends = {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
    return {**accessor, "componentType": _FLOAT, "type": "VEC3", **ends}


def _material(mesh: Mesh) -> dict[str, Any]:
    """Describe a material. Its colour multiplies any vertex colours, so it is then white."""
    color = [1, 1, 1] if scale_of(mesh) else linear(mesh.color or _GREY).tolist()
    factors = {"metallicFactor": 0, "roughnessFactor": 0.6}
    return {
        "name": name_of(mesh),
        "pbrMetallicRoughness": {"baseColorFactor": [*color, mesh.opacity], **factors},
        "doubleSided": True,
        **({"alphaMode": "BLEND"} if mesh.opacity < 1 else {}),
    }


def _transform(mesh: Mesh) -> dict[str, list[float]]:
    columns = np.eye(4)
    axes = np.array([_ANATOMICAL.get(letter, np.zeros(3)) for letter in str(mesh.space).upper()])
    if is_anatomical := axes.shape == (3, 3) and bool(np.linalg.det(axes)):
        columns[:3, :3] = axes
    columns[:3] *= METRES.get(unit_named(mesh.unit) or ("mm" if is_anatomical else "m"), 1)
    return {} if (columns == np.eye(4)).all() else {"matrix": (columns.ravel() + 0.0).tolist()}
