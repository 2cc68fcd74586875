"""Writing meshes. Each module has `write(file, model)`."""

import importlib
from pathlib import Path

from mcubes_gpu.core.errors import InputError
from mcubes_gpu.core.files import check_writable, replacing
from mcubes_gpu.formats.meshes.common import Model

WRITERS = {".stl": "stl", ".ply": "ply", ".obj": "obj", ".glb": "glb", ".3mf": "threemf"}


def check_destination(path: Path) -> None:
    """Fail now, not after long work, if a mesh could not be saved as `path`."""
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"Cannot write {path}: a mesh's name ends in {', '.join(WRITERS)}.")
    check_writable(path)


def write_model(path: Path, model: Model) -> None:
    check_destination(path)
    writer = importlib.import_module(f"{__name__}.{WRITERS[path.suffix.lower()]}")
    with replacing(path) as file:
        writer.write(file, model)
