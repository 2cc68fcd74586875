"""Binary glTF. Each node's matrix takes a mesh's coordinates to glTF's frame: metres, with y up."""

import itertools
import json
import struct
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError, byte_size
from mcubes_gpu.formats.units import METRES, unit_named
from mcubes_gpu.geometry import Mesh, affine_of, has_vertex_colors
from mcubes_gpu.geometry.colors import linear
from mcubes_gpu.geometry.shading import vertex_colors, with_creases_split
from mcubes_gpu.geometry.upright import is_anatomical, to_y_up

from .common import header_comment, local_origin, name_of

Arrays = dict[str, Array]  # one mesh's arrays, keyed by their glTF names

_FLOAT, _UNSIGNED_INT, _VERTICES, _INDICES = 5126, 5125, 34962, 34963
_MAX_FILE_BYTES = 2**32 - 1
_GREY = (0.85, 0.82, 0.76)


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    pack(file, *contents(meshes))


def contents(meshes: Sequence[Mesh]) -> tuple[dict[str, Any], list[Array]]:
    """Return the document, which has a node for each mesh, and the arrays that it describes."""
    origins = [local_origin([mesh]) for mesh in meshes]
    named = list(map(_arrays, map(with_creases_split, meshes), origins))
    arrays = [array for own in named for array in own.values()]
    return _document(meshes, origins, named, arrays), arrays


def to_gltf(mesh: Mesh) -> Floats:
    """Return the matrix that takes a mesh's coordinates to glTF's."""
    unit = unit_named(mesh.unit) or ("mm" if is_anatomical(mesh.space) else "m")
    return to_y_up(mesh.up, mesh.space) * METRES.get(unit, 1)


def pack(file: BinaryIO, document: dict[str, Any], arrays: list[Array]) -> None:
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    binary = sum(array.nbytes for array in arrays)
    size = 12 + 8 + len(text) + 8 + binary
    if size > _MAX_FILE_BYTES:
        raise InputError(f"GLB holds up to 4.3 GB, and this needs {byte_size(size)}. Use PLY.")
    file.write(struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON") + text)
    file.write(struct.pack("<I4s", binary, b"BIN"))
    file.writelines(array.data for array in arrays)


def _arrays(mesh: Mesh, origin: Floats) -> Arrays:
    positions = mesh.vertices - origin if origin.any() else mesh.vertices
    floats = {"POSITION": positions, "NORMAL": mesh.normals}
    if has_vertex_colors(mesh):
        floats["COLOR_0"] = linear(np.arange(256) / 255)[vertex_colors(mesh)[:, :3]]
    arrays: Arrays = {name: np.ascontiguousarray(rows, "<f4") for name, rows in floats.items()}
    return arrays | {"indices": np.ascontiguousarray(mesh.faces, "<i4").ravel()}


def _document(
    meshes: Sequence[Mesh], origins: list[Floats], named: list[Arrays], arrays: list[Array]
) -> dict[str, Any]:
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    numbered, accessors = list(enumerate(meshes)), itertools.count()
    return {
        "asset": {"version": "2.0", "generator": header_comment(meshes[0])},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(meshes)))}],
        "nodes": [
            {"name": name_of(mesh), "mesh": at, **_transform(mesh, origins[at])}
            for at, mesh in numbered
        ],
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
    color = [1, 1, 1] if has_vertex_colors(mesh) else linear(mesh.color or _GREY).tolist()
    factors = {"metallicFactor": 0, "roughnessFactor": 0.6}
    return {
        "name": name_of(mesh),
        "pbrMetallicRoughness": {"baseColorFactor": [*color, mesh.opacity], **factors},
        "doubleSided": True,
        **({"alphaMode": "BLEND"} if mesh.opacity < 1 else {}),
    }


def _transform(mesh: Mesh, origin: Floats) -> dict[str, list[float]]:
    axes = to_gltf(mesh)
    columns = affine_of(axes.T, axes @ origin).T
    return {} if (columns == np.eye(4)).all() else {"matrix": (columns.ravel() + 0.0).tolist()}
