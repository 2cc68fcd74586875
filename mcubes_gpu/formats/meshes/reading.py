"""Reading a mesh file through trimesh, as one mesh with its parts in their places."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, InputError, import_extra, quietly
from mcubes_gpu.formats.failures import reason_for
from mcubes_gpu.formats.particles.ply import face_count
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.welded import crease_counts, welded

from .tidying import tidy_obj, tidy_ply, tidy_stl

SUFFIXES = (".stl", ".obj", ".ply", ".glb", ".3mf")
_ROUNDING = 1e-6  # of the mesh's size: CAD programs write one corner as 0 and as 1e-16
_HEADER_BYTES = 1024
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
    scene = _scene(data, kind)
    vertices, faces = _triangles(scene)
    if kind == "ply" and len(faces) < face_count(path):
        raise EOFError
    vertices, faces = welded(vertices, faces, _ROUNDING)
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
    return mesh


def _scene(data: bytes, kind: str) -> Any:
    """Parse the file alone. trimesh is not told its folder, so it opens no other that it names."""
    import trimesh

    if kind == "3mf":
        for module in ("lxml", "networkx"):
            import_extra(module, f"{module}, to read 3MF", "meshes")
    if kind == "glb" and (found := _COMPRESSIONS.search(data)):
        raise ValueError(f"it is compressed by {found[1].decode()}. Export it with no compression")
    data = {"stl": tidy_stl, "obj": tidy_obj, "ply": tidy_ply}.get(kind, bytes)(data)
    try:
        return trimesh.load_scene(io.BytesIO(data), kind, process=False, skip_materials=True)
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"it is damaged, or of another format ({error})") from error


def _triangles(scene: Any) -> tuple[Array, Array]:
    """Put each instance of each part in its place. Points and lines are left out."""
    vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.intp)], 0
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        part = scene.geometry[name]
        if not len(own := np.asarray(getattr(part, "faces", ()))):
            continue
        if not 0 <= own.min() <= own.max() < len(part.vertices):
            raise ValueError("a face has a vertex that is not in the file")
        vertices.append(np.asarray(part.vertices) @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(count + (own[:, ::-1] if np.linalg.det(matrix) < 0 else own))
        count += len(part.vertices)
    every, joined = np.concatenate(vertices), np.concatenate(faces)
    if not np.isfinite(every[joined]).all():
        raise ValueError("it has a vertex that is not finite")
    return every, joined


def _stated(word: bytes, data: bytes, kind: str) -> str | None:
    """Find what a header says of the unit or the frame, as ours and 3D Slicer's do."""
    header = data[: 80 if kind == "stl" else _HEADER_BYTES]
    found = re.search(rb"\b" + word + rb"=([-\w.]+)", header)
    return found[1].decode() if found else None
