"""Writing meshes. Each module has `write(file, meshes)`, and some have `stream` too.

The meshes share one unit and frame. Only GLB and 3MF keep them apart, under their names.
"""

import importlib
from collections.abc import Iterable
from pathlib import Path

from mcubes_gpu.core import Mesh, check_destination, replacing

WRITERS = {".stl": "stl", ".ply": "ply", ".obj": "obj", ".glb": "glb", ".3mf": "threemf"}
STREAMED = (".ply", ".stl")


def write_meshes(path: Path, meshes: Iterable[Mesh], streamed: bool = False) -> None:
    check_destination(path, "a mesh", WRITERS)
    module = importlib.import_module(f"{__name__}.{WRITERS[path.suffix.lower()]}")
    with replacing(path) as file:
        (module.stream if streamed else module.write)(file, meshes)
