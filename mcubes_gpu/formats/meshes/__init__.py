"""Mesh writers. Each module has `write(file, meshes)`, and some also have `stream`."""

import contextlib
import functools
import importlib
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcubes_gpu.core import InputError, check_destination, replacing, some_of, warn
from mcubes_gpu.formats.file_names import FileNames, check_output, fields_of
from mcubes_gpu.formats.units import METRES, stated_unit, unit_named
from mcubes_gpu.geometry import Mesh, has_vertex_colors

WRITERS = {".stl": "stl", ".ply": "ply", ".obj": "obj", ".glb": "glb", ".3mf": "threemf"}
WRITERS[".html"] = "html"
STREAMED = (".ply", ".stl")
COLORED = (".glb", ".ply", ".3mf", ".obj", ".html")
UPRIGHT = (".glb", ".3mf", ".html")  # the formats that say which way is up


def save(
    meshes: Iterable[Mesh] | Mapping[Any, Mesh],
    path: str | os.PathLike[str],
    *,
    unit: str | None = None,
) -> None:
    """Write a list or a dict of meshes as the named, coloured parts of one file.

    That is a .glb, a .3mf, an .obj, or an .html page. With {name} in its name, or {label} for a
    dict of labels, each mesh gets a file of its own, in any format. String keys become the meshes'
    names. `unit` names the coordinates' unit, such as "mm", if the source did not.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"The path comes last, and is not of type {type(path).__name__}.")
    target = Path(os.path.expanduser(path))
    parts = [replace(mesh, unit=stated_unit(mesh.unit, unit)) for mesh in named_meshes(meshes)]
    if not (kept := [mesh for mesh in parts if len(mesh.faces)]):
        what = "The mesh is" if len(parts) == 1 else "The meshes are all"
        raise InputError(f"{what} empty, so {path} was not written.")
    if fields_of(target):
        _warn_of_empty(parts)
        _save_each(target, labels_of(meshes, len(parts)), parts)
        return
    if len(parts) > 1:
        check_holds_parts(target, "Saving several meshes")
    space, up = shared_frame(kept, "file")
    _warn_of_empty(parts)
    write_meshes(target, [replace(mesh, space=space, up=up) for mesh in kept])


def _warn_of_empty(meshes: Sequence[Mesh]) -> None:
    if empty := [mesh.name for mesh in meshes if not len(mesh.faces)]:
        warn(f"These meshes are empty, and are left out: {some_of(empty)}.")


def _save_each(pattern: Path, labels: Sequence[int | None], meshes: Sequence[Mesh]) -> None:
    if "timepoint" in fields_of(pattern):
        raise InputError("Meshes have no {timepoint}: that is for the export command and render.")
    if "label" in fields_of(pattern) and None in labels:
        raise InputError("{label} needs a dict of labels. For other meshes, use {name}.")
    check_output(pattern, "a mesh", WRITERS)
    names, pairs = FileNames(pattern), zip(labels, meshes, strict=True)
    for label, mesh in ((label, mesh) for label, mesh in pairs if len(mesh.faces)):
        write_meshes(names.path_for(label=label, name=mesh.name or ""), [mesh])


def shared_frame(meshes: Sequence[Mesh], whole: str) -> tuple[str | None, str]:
    """Return the meshes' common frame and up axis. Raise if their frames or units differ.

    They share coordinates, so all stand by one axis: the first that is not the default.
    """
    units = {unit_named(mesh.unit) for mesh in meshes}
    spaces = {mesh.space for mesh in meshes} - {None}
    for what, stated in (("unit", units), ("frame", spaces)):
        if len(stated) > 1:
            found = some_of(sorted(str(one or "none") for one in stated))
            raise InputError(f"The meshes of a {whole} share one {what}, but these have: {found}.")
    return next(iter(spaces), None), next((mesh.up for mesh in meshes if mesh.up != "z"), "z")


def check_holds_parts(path: Path, what: str) -> None:
    if path.suffix.lower() not in (".obj", ".glb", ".3mf", ".html"):
        raise InputError(
            f"{what} writes an .obj, .glb or .3mf file or an .html page, not {path.name}. "
            f"For a file each, put {{name}} in the name."
        )


def write_meshes(path: Path, meshes: Iterable[Mesh], streamed: bool = False) -> None:
    check_destination(path, "a mesh", WRITERS)
    suffix = path.suffix.lower()
    module = importlib.import_module(f"{__name__}.{WRITERS[suffix]}")
    write = module.stream if streamed else module.write
    if not streamed and any(map(has_vertex_colors, meshes)):
        warn_if_colorless(path)
    with contextlib.ExitStack() as files:  # none replaces an old one until all are written
        file = files.enter_context(replacing(path))
        if suffix == ".obj" and (materials := module.materials(path, meshes)):
            library, text = materials
            files.enter_context(replacing(library)).write(text)
            write = functools.partial(write, library=library)
        write(file, meshes)


def warn_if_colorless(path: Path) -> None:
    if path.suffix.lower() not in COLORED:
        warn(f"{path.name} loses the vertices' colours: every other format holds them.")


def untrue_scale(path: Path, unit: str | None) -> str | None:
    """Say what a unit becomes in a file that cannot give it its true size."""
    from .threemf import written_unit

    name, suffix = unit_named(unit), path.suffix.lower()
    if name and suffix == ".3mf" and written_unit(name) is None:
        return f"written at a scale of 1 mm for each {name}"
    if name in ("cm", "m", "in", "ft") and suffix == ".stl":
        return f"read by slicers at a scale of 1 mm for each {name}, which a .3mf avoids"
    if name and suffix == ".glb" and name not in METRES:
        return f"written at a scale of 1 m for each {name}"
    return None


def named_meshes(given: Any, verb: str = "saved") -> list[Mesh]:
    """List the meshes of a list or a dict, each with a name. A lone mesh may have none."""
    several = given.values() if (is_dict := isinstance(given, Mapping)) else given
    meshes = list(several) if isinstance(several, Iterable) else [given]
    if wrong := [type(one).__name__ for one in meshes if not isinstance(one, Mesh)]:
        raise InputError(f"What is {verb} is a list or a dict of meshes, not of {wrong[0]}.")
    if is_dict:
        return [replace(mesh, name=_name(key, mesh)) for key, mesh in given.items()]
    if len(meshes) == 1:
        return meshes
    return [replace(mesh, name=mesh.name or f"surface {n}") for n, mesh in enumerate(meshes, 1)]


def labels_of(given: Any, count: int) -> list[int | None]:
    """List the labels of some meshes, which are the keys of a dict that are whole numbers."""
    keys = given if isinstance(given, Mapping) else [None] * count
    return [int(key) if isinstance(key, numbers.Integral) else None for key in keys]


def _name(key: object, mesh: Mesh) -> str:
    if isinstance(key, str):
        return key
    return mesh.name or (f"label {key}" if isinstance(key, numbers.Integral) else str(key))
