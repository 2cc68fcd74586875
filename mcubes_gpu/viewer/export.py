"""Taking things away from the viewer: a screenshot, the mesh, and the command that repeats it."""

import dataclasses
import functools
import os
import re
import shlex
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mcubes_gpu.core.errors import InputError
from mcubes_gpu.core.files import unused
from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.core.resources import built_in_scenes
from mcubes_gpu.formats.meshes import check_destination
from mcubes_gpu.formats.pictures import write_frames
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.meshing import export as exporting
from mcubes_gpu.meshing.report import Report
from mcubes_gpu.sources.subsampling import Subsampled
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


def export(state: State, path: Path, overwrite: bool = False) -> None:
    check_destination(path)
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists already.")
    source, path = state.source, path.absolute()
    if isinstance(source, Subsampled):
        now: dict[str, Any] = {**dataclasses.asdict(state.settings), "level": _level(state)}
        options = dataclasses.replace(state.loaded.options, **now)
        write = functools.partial(
            exporting.export, source.original, options, exporting.ExportOptions(path)
        )
    else:
        write = functools.partial(_write, state.surface.mesh(), path)

    def save() -> str:
        with warnings.catch_warnings(record=True) as caught:
            line = write()
        return "\n".join([line, *(str(w.message) for w in caught)])

    def announce(text: str) -> None:
        state.message = Message(f"Saved {text}")

    state.saving.append(Task(f"Saving {path.name}", save, announce))


def _write(mesh: Mesh, path: Path) -> str:
    mesh.save(path)
    tally = Report(mesh.unit)
    tally.add_whole(mesh)
    return tally.describe(path)


def _level(state: State) -> float | None:
    return state.settings.level if state.loaded.options.label is None else None


def command_line(state: State, verb: str = "view") -> str | None:
    """None for an array or a function, which no command can name."""
    typed = state.loaded.typed
    if typed is None:
        return None
    if typed not in built_in_scenes() and os.path.exists(os.path.expanduser(typed)):
        typed = os.path.abspath(os.path.expanduser(typed))
    flags = _surface_flags(state)
    if verb != "export":
        flags += _picture_flags(state)
    if verb == "view":
        flags += [("--paused", state.source.animated and not state.playing)]
    else:
        flags += [("-o", suggested_name(state, ".png" if verb == "render" else ".stl"))]

    words = ["mcubes-gpu", verb, " " + typed if typed.startswith("-") else typed]
    for flag, value in flags:
        if value is not None and value is not False:
            words += [flag] if value is True else [flag, _spelt(value)]
    return shlex.join(words)


def _surface_flags(state: State) -> list[tuple[str, object]]:
    settings, options, source = state.settings, state.loaded.options, state.source
    changed = {n: v for n, v in settings.params.items() if v != source.parameters[n].default}
    reading, usual = options.reading or ReadOptions(), ReadOptions()
    return [
        ("--level", _level(state)),
        ("--label", options.label),
        ("--resolution", options.resolution),
        ("--bounds", options.bounds and [np.broadcast_to(end, 3) for end in options.bounds]),
        ("--time", settings.time if source.animated else None),
        *(("--param", f"{name}={value!r}") for name, value in changed.items()),
        ("--inside", settings.inside != source.default_inside and settings.inside),
        ("--closed", bool(options.closed)),
        ("--blur", options.blur or None),
        ("--smooth", settings.smooth or None),
        ("--radius", options.radius),
        *(
            (f"--{field.name}", getattr(reading, field.name))
            for field in dataclasses.fields(ReadOptions)
            if getattr(reading, field.name) != getattr(usual, field.name)
        ),
    ]


def _picture_flags(state: State) -> list[tuple[str, object]]:
    camera, look = state.camera, state.look
    place = [camera.azimuth, camera.elevation, camera.zoom, *camera.target * any(camera.target)]
    return [
        ("--mode", state.mode),
        ("--camera", ",".join(f"{number:.6g}" for number in place)),
        ("--shading", look.shading != "smooth" and look.shading),
        ("--clip", look.clip and str(look.clip)),
        ("--spheres", state.shows_spheres),
        ("--box" if look.box else "--no-box", True),
    ]


def _spelt(value: object) -> str:
    return ",".join(map(str, np.ravel(np.array(value, dtype=object))))
