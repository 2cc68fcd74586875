"""Exporting from the viewer: a screenshot, the mesh, and the command that repeats it."""

import functools
import os
import re
import shlex
from pathlib import Path

import numpy as np
from PIL import Image

from mcubes_gpu.core import InputError, built_in_scenes, protect, unused
from mcubes_gpu.flags import spell
from mcubes_gpu.formats.pictures import write_frames
from mcubes_gpu.meshing.export import ExportOptions, export_meshes, export_source
from mcubes_gpu.viewer.loading import Task
from mcubes_gpu.viewer.state import Message, State


def suggested_name(state: State, suffix: str) -> str:
    stem = state.source.name.split(".")[0]
    is_file = os.path.exists(state.loaded.typed or "")
    return (stem if stem and (is_file or re.fullmatch(r"[\w-]+", stem)) else "surface") + suffix


def save_screenshot(state: State, picture: Image.Image) -> None:
    path = unused(Path(suggested_name(state, ".png")))
    write_frames(path, iter([picture]))
    state.message = Message(f"Saved {path.absolute()}")


def save_mesh(state: State, path: Path, overwrite: bool = False) -> None:
    file = ExportOptions(path.absolute())
    protect(state.loaded.found.inputs, path)
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists already.")
    if state.source.original is not None:
        write = functools.partial(export_source, state.source.original, state.options, file)
    elif len((mesh := state.device.call(state.surface.mesh)).faces):
        write = functools.partial(export_meshes, [mesh], file)
    else:
        raise InputError(f"The mesh is empty, so {path} was not written.")

    def announce(text: str) -> None:
        state.message = Message(f"Saved {text}")

    state.saving.append(Task(f"Saving {path.name}", write, announce))


def command_line(state: State, verb: str = "view") -> str | None:
    """None for an array or a function, which no command can name."""
    typed = state.loaded.typed
    if typed is None:
        return None
    if typed not in built_in_scenes() and os.path.exists(os.path.expanduser(typed)):
        typed = os.path.abspath(os.path.expanduser(typed))
    source, given = state.source, state.options.arguments()
    if source.particles is not None and given["level"] != (state.loaded.options.live.level or 0):
        # Their default bounds follow the level, and these are the first level's.
        given["bounds"] = given["bounds"] or list(source.grid.corners()[[0, -1]])
    arguments = {
        **given,
        **vars(state.style),
        "level": given["level"] if given["label"] is None else None,
        "inside": None if given["inside"] == source.default_inside() else given["inside"],
        "time": given["time"] if source.animated else None,
        "params": {n: v for n, v in given["params"].items() if v != source.parameters[n].default},
        "bounds": given["bounds"] and [np.broadcast_to(end, 3) for end in given["bounds"]],
        "timepoint": given.get("timepoint") or None,
        "spheres": state.shows_spheres,
        "camera": state.camera,
        "box": state.overlays.box,
        "paused": source.animated and not state.playing,
    }
    words = [" " + typed if typed.startswith("-") else typed, *spell(verb, arguments)]
    if verb != "view":
        words += ["-o", suggested_name(state, ".png" if verb == "render" else ".stl")]
    return shlex.join(["mcubes-gpu", verb, *words])
