"""Reading a mesh file, as one mesh with its parts in their places."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, InputError, import_extra, quietly
from mcubes_gpu.formats.failures import reason_for
from mcubes_gpu.formats.particles.ply import face_count
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.colors import from_linear
from mcubes_gpu.geometry.polygons import triangulated
from mcubes_gpu.geometry.welded import crease_counts, welded

from .file_colors import file_colors
from .ply_faces import ply_polygons
from .text import Polygons, obj_polygons, stl_polygons

SUFFIXES = (".stl", ".obj", ".ply", ".glb", ".3mf")
_ROUNDING = 1e-6  # of the mesh's size: CAD programs write one corner as 0 and as 1e-16
_HEADER_BYTES = 1024
_STL_HEADER, _STL_TRIANGLE = 84, 50
# Postprocessing renames a 3MF's bodies after their parents, and may lose one if two are alike.
_AS_IT_IS: dict[str, Any] = {"process": False, "postprocess": False, "skip_materials": True}
_NO_SUCH_VERTEX = "a face has a vertex that is not in the file"
_DEFINED = re.compile(rb"""<(?:\w+:)?object\s(?:"[^"]*"|'[^']*'|[^<>"'])*?\bid\s*=\s*["'](\d+)""")
_PLACED = re.compile(rb"""\sobjectid\s*=\s*["'](\d+)""")
_COLOR_KEY, _COLORS = re.compile(rb'"COLOR_0"(?=\s*:)'), "_COLOR0"  # the two are equally long
_COMPRESSIONS = re.compile(rb'"extensionsRequired"\s*:\s*\[[^]]*(draco|meshopt)')


def holds_mesh(path: Path) -> bool:
    """Say whether a file is a mesh. A PLY file with no faces holds particles."""
    suffix = path.suffix.lower()
    return suffix in SUFFIXES and path.is_file() and (suffix != ".ply" or face_count(path) > 0)


def read_mesh_file(path: Path) -> Mesh:
    if not path.exists():
        raise InputError(f"The file {path} does not exist.")
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(f"Cannot read {path}: a mesh's name ends in {', '.join(SUFFIXES)}.")
    try:
        with quietly():
            return _read(path, suffix[1:])
    except Exception as error:  # on a damaged file, trimesh raises all kinds
        reason = reason_for(error, path)
        raise InputError(f"Cannot read {path} as {suffix[1:].upper()}: {reason}") from error


def _read(path: Path, kind: str) -> Mesh:
    if not (data := path.read_bytes()):
        raise ValueError("it is empty")
    if kind in ("glb", "3mf"):
        polygons = _placed(scene := _scene(data, kind))
    else:
        polygons = {"stl": _stl, "obj": obj_polygons, "ply": ply_polygons}[kind](data)
    vertices, sizes, corners, colors = polygons
    if len(corners) and not 0 <= corners.min() <= corners.max() < len(vertices):
        raise ValueError(_NO_SUCH_VERTEX)
    if not np.isfinite(vertices[corners]).all():
        raise ValueError("it has a vertex that is not finite")
    vertices = vertices.astype(np.float64)
    kept, faces = welded(vertices, triangulated(vertices, sizes, corners), _ROUNDING)
    vertices = vertices[kept]
    if not len(faces):
        raise ValueError("it has no triangles")
    if ((single := vertices.astype(np.float32)) == vertices).all():
        vertices = single
    if kind in ("glb", "3mf"):
        unit = "m" if kind == "glb" else unit_named(scene.units)
        mesh = Mesh(vertices, faces, unit=unit, up="y" if kind == "glb" else "z")
    else:
        unit, space = (_stated(word, data, kind) for word in (b"UNIT", b"SPACE"))
        mesh = Mesh(vertices, faces, unit=unit_named(unit), space=space)
    mesh.creases = crease_counts(mesh)
    mesh.colors = None if colors is None else colors[kept].astype(np.float32)
    return mesh


def _stl(data: bytes) -> Polygons:
    """Tell binary from text by the size, since a binary header may begin with "solid" too."""
    count = int.from_bytes(data[_STL_HEADER - 4 : _STL_HEADER], "little")
    if count and len(data) >= (size := _STL_HEADER + _STL_TRIANGLE * count):
        if len(data) - size >= _STL_TRIANGLE and any(data[size:]):
            raise ValueError(f"it is longer than the {count:,} triangles that its header states")
        return _placed(_scene(data[:size], "stl"))  # some programs pad the end
    if b"\0" in data and count:
        raise ValueError(f"it is cut short, or is no STL: its header states {count:,} triangles")
    return stl_polygons(data)


def _scene(data: bytes, kind: str) -> Any:
    """Parse the file alone. trimesh is not told its folder, so it opens no other that it names."""
    import trimesh

    if kind == "3mf":
        for module in ("lxml", "networkx"):
            import_extra(module, f"{module}, to read 3MF", "meshes")
    if kind == "glb" and (found := _COMPRESSIONS.search(data)):
        raise ValueError(f"it is compressed by {found[1].decode()}. Export it with no compression")
    if kind == "glb":  # trimesh rounds linear colours to bytes, but keeps a custom attribute whole
        data = _COLOR_KEY.sub(f'"{_COLORS}"'.encode(), data)
    try:
        scene = trimesh.load_scene(io.BytesIO(data), kind, **_AS_IT_IS)
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"it is damaged, or of another format ({error})") from error
    if kind == "3mf":
        _check_objects(data)
    return scene


def _check_objects(data: bytes) -> None:
    """Refuse a 3MF that lacks one of its parts, which trimesh would leave out."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = (name for name in archive.namelist() if name.lower().endswith(".model"))
        text = b"".join(map(archive.read, names))
    if lacking := {*_PLACED.findall(text)} - {*_DEFINED.findall(text)}:
        raise ValueError(f"it places the object {int(min(lacking))}, which is not in the file")


def _placed(scene: Any) -> Polygons:
    """Put each instance of each part in its place. Points and lines are left out."""
    vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.intp)], 0
    colors = [np.empty((0, 3))]
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        part = scene.geometry[name]
        if not len(own := np.asarray(getattr(part, "faces", ()))):
            continue
        if not 0 <= own.min() <= own.max() < len(part.vertices):
            raise ValueError(_NO_SUCH_VERTEX)
        vertices.append(np.asarray(part.vertices) @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(count + (own[:, ::-1] if np.linalg.det(matrix) < 0 else own))
        colors.append(_colors_of(part))
        count += len(part.vertices)
    joined, rgb = np.concatenate(faces), file_colors(np.concatenate(colors))
    return Polygons(np.concatenate(vertices), np.full(len(joined), 3), joined.ravel(), rgb)


def _colors_of(part: Any) -> Array:
    """Return a GLB part's vertex colours as sRGB. Any other part's are NaN."""
    rows = np.asarray(part.vertex_attributes.get(_COLORS, ()))
    if rows.shape not in ((len(part.vertices), 3), (len(part.vertices), 4)):
        return np.broadcast_to(np.float32("nan"), (len(part.vertices), 3))
    full = np.iinfo(rows.dtype).max if rows.dtype.kind in "iu" else 1
    return from_linear((rows[:, :3] / full).clip(0, 1))


def _stated(word: bytes, data: bytes, kind: str) -> str | None:
    """Find what a header says of the unit or the frame, as ours and 3D Slicer's do."""
    header = data[: 80 if kind == "stl" else _HEADER_BYTES]
    found = re.search(rb"\b" + word + rb"=([-\w.]+)", header)
    return found[1].decode() if found else None
