"""Exporting from the viewer: a screenshot, the mesh, and the command that repeats it."""

import functools
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from mcubes_gpu.core import InputError, built_in_scenes, protect, unused, warned_to
from mcubes_gpu.export.files import (
    ExportOptions,
    check_holds_surfaces,
    export_meshes,
    export_source,
)
from mcubes_gpu.flags import spell
from mcubes_gpu.formats.meshes import check_holds_parts
from mcubes_gpu.formats.pictures import write_frames
from mcubes_gpu.geometry import Mesh, hex_color, is_painted
from mcubes_gpu.meshing.levels import Level, painted
from mcubes_gpu.rendering.style import BACKGROUND
from mcubes_gpu.viewer.loading import Task
from mcubes_gpu.viewer.state import Message, ViewerState

_BOXES = ("bounds", "crop")


def suggested_name(state: ViewerState, suffix: str) -> str:
    stem = state.source.name.split(".")[0]
    is_file = os.path.exists(state.loaded.typed or "")
    return (stem if stem and (is_file or re.fullmatch(r"[\w-]+", stem)) else "surface") + suffix


def suggested_mesh_name(state: ViewerState) -> str:
    return suggested_name(state, ".stl" if _is_plain(state) else ".glb")


def _is_plain(state: ViewerState) -> bool:
    """Whether it is one surface with no colours."""
    options, meshes = state.options, state.source.meshes or ()
    colored = (
        options.labels.all_labels or options.levels.flag or options.arguments().get("color_by")
    )
    return not (colored or any(map(is_painted, meshes)))


def save_screenshot(state: ViewerState, picture: Image.Image) -> None:
    path = unused(Path(suggested_name(state, ".png")))
    write_frames(path, iter([picture]))
    state.message = Message(f"Saved {path.absolute()}")


def save_mesh(state: ViewerState, path: Path, overwrite: bool = False) -> None:
    file = ExportOptions(path.absolute())
    protect(state.loaded.found.inputs, path)
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists already.")
    options = state.options
    warnings: list[str] = []
    with warned_to(warnings.append):
        check_holds_surfaces(path, options)
    if (meshes := state.source.meshes) is not None:
        if meshes[1:]:
            check_holds_parts(path, "Saving several meshes")
        write = functools.partial(_write, lambda: meshes, (), file)
    elif state.source.original is not None and not options.labels.all_labels:
        write = functools.partial(export_source, state.source.original, options, file)
    else:
        finish = state.finisher.work(state.surfaces, state.loaded.found, options)
        write = functools.partial(_write, finish, options.levels.surfaces, file)

    def announce(text: str) -> None:
        state.message = Message(f"Saved {text}")

    state.saving.append(Task(f"Saving {path.name}", write, announce, state.surface.calls_back))
    state.saving[-1].warnings.extend(warnings)


def _write(
    finish: Callable[[], Sequence[Mesh]], levels: Sequence[Level], file: ExportOptions
) -> str:
    meshes = painted(finish(), levels) if levels else finish()
    if not (meshes := [mesh for mesh in meshes if len(mesh.faces)]):
        raise InputError(f"The mesh is empty, so {file.output.name} was not written.")
    return export_meshes(meshes, file)


def command_line(state: ViewerState, verb: str = "view") -> str | None:
    """None for an array or a function, which no command can name."""
    typed = state.loaded.typed
    if typed is None:
        return None
    if typed not in built_in_scenes() and os.path.exists(os.path.expanduser(typed)):
        typed = os.path.abspath(os.path.expanduser(typed))
    source, given = state.source, state.options.arguments()
    if (
        source.particles is not None
        and state.options.highest_level != state.loaded.options.highest_level
    ):
        # Their default bounds follow the level, and these are the first level's.
        given["bounds"] = given["bounds"] or list(state.loaded.whole_grid.corners()[[0, -1]])
    has_level = given["label"] is None and not (given["all_labels"] or given["surfaces"])
    is_sided = not given["lobes"] and given["inside"] != source.default_inside()
    if given.get("color_by"):
        given["surfaces"] = [replace(level, color=None) for level in given["surfaces"]]
    arguments = {
        **given,
        **vars(state.style),
        **vars(state.overlays),
        **vars(state.camera),
        "level": given["level"] if has_level else None,
        "inside": given["inside"] if is_sided else None,
        "background": None if (own := state.overlays.background) == BACKGROUND else hex_color(own),
        "time": given["time"] if source.animated else None,
        "params": {n: v for n, v in given["params"].items() if v != source.parameters[n].default},
        **{box: [np.broadcast_to(end, 3) for end in given[box]] for box in _BOXES if given[box]},
        "unit": None if verb == "render" and not state.overlays.scale_bar else given["unit"],
        "names": given["names"] and os.path.abspath(os.path.expanduser(given["names"])),
        "timepoint": given.get("timepoint") or None,
        "spheres": state.shows_spheres,
        "camera": state.camera,
        "up": None if state.camera.up == source.up else state.camera.up,
        "paused": state.has_time and not state.playing,
    }
    words = [" " + typed if typed.startswith("-") else typed, *spell(verb, arguments)]
    if verb != "view":
        words += [
            "-o",
            suggested_name(state, ".png") if verb == "render" else suggested_mesh_name(state),
        ]
    return shlex.join(["mcubes-gpu", verb, *words])
