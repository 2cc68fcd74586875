"""Exporting from the viewer: a screenshot, the mesh, and the command that repeats it."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mcubes_gpu.advice import FOR_COLOR_BY, USING_UNIT
from mcubes_gpu.core import InputError, built_in_scenes, protect, unused
from mcubes_gpu.export.files import ExportOptions, export_meshes
from mcubes_gpu.export.job import export
from mcubes_gpu.flags.writing import spell
from mcubes_gpu.formats.meshes import UPRIGHT
from mcubes_gpu.formats.pictures import write_frames
from mcubes_gpu.geometry import hex_color, is_painted
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.style import BACKGROUND, Plane, Slicing
from mcubes_gpu.samples.label_maps import LabelLevel
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.subsampling import full_resolution
from mcubes_gpu.viewer.state import Message, ViewerState
from mcubes_gpu.viewer.tasks import Task


def suggested_name(state: ViewerState, suffix: str) -> str:
    stem, is_file = state.scene.world.name.split(".")[0], os.path.exists(state.argument or "")
    stem = stem if stem and (is_file or re.fullmatch(r"[\w-]+", stem)) else "surface"
    is_the_input = (stem + suffix).lower() == state.scene.world.name.lower()
    return f"{stem}-new{suffix}" if is_the_input else stem + suffix


def suggested_mesh_name(state: ViewerState) -> str:
    options, has_colors = state.options, any(is_painted(one.mesh) for one in state.scene.finished)
    has_colors |= state.has_source and state.source.has_colors
    is_plain = not (
        has_colors or options.labels or options.levels.surfaces or options.filters.color_by
    )
    return suggested_name(state, ".stl" if is_plain else ".glb")


def save_screenshot(state: ViewerState, picture: Image.Image) -> None:
    path = unused(Path(suggested_name(state, ".png")))
    write_frames(path, iter([picture]))
    state.message = Message(f"Saved {path.absolute()}")


def save_mesh(state: ViewerState, path: Path, overwrite: bool = False) -> None:
    file = ExportOptions(
        path.absolute(), up=state.camera.up, may_replace=overwrite, hidden=state.style.hidden
    )
    subject, shown, here = state.subject, state.scene.unhidden(state.style), False
    if state.scene.finished and not shown:
        raise InputError(f"Everything is hidden, so {path.name} was not written.")
    if isinstance(subject, Request):
        protect(subject.inputs, path)
        whole, here = replace(subject, source=full_resolution(subject.source)), subject.calls_back
        is_as_shown = whole.source is subject.source or subject.options.labels
        results = state.finisher.results_for(state.live) if is_as_shown else None
        lines = export(whole, file, results)
    elif not shown:
        raise InputError(f"The mesh is empty, so {path.name} was not written.")
    else:
        lines = export_meshes([one.mesh for one in shown], file)
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists already.")

    def announce(said: list[str]) -> None:
        state.message = Message(
            f"Saved {said[0]}" + (f", and {len(said) - 1:,} more files" if said[1:] else "")
        )

    state.saving.append(Task(f"Saving {path.name}", lambda: list(lines), announce, here))


def command_line(state: ViewerState, verb: str = "view") -> str | None:
    """Return the command that repeats the view, or None for a source that no command can name."""
    if (source := state.argument) is None:
        return None
    if any(one.argument is None for one in state.live.request.parsed.sources.values()):
        return None
    source = _from_anywhere(source)
    arguments = _surface_arguments(state) | _picture_arguments(state)
    uses_unit = state.options.uses_unit or any(arguments[name] for name in USING_UNIT)
    if verb == "render" and not uses_unit:
        arguments["unit"] = None
    if verb == "export" and Path(suggested_mesh_name(state)).suffix not in UPRIGHT:
        arguments["up"] = None
    words = [" " + source if source.startswith("-") else source, *spell(verb, arguments)]
    if verb != "view":
        is_picture = verb == "render"
        words += ["-o", suggested_name(state, ".png") if is_picture else suggested_mesh_name(state)]
    return shlex.join(["mcubes-gpu", verb, *words])


def _from_anywhere(argument: str) -> str:
    """Make a source's name absolute if it is a path."""
    is_path = argument not in built_in_scenes() and os.path.exists(os.path.expanduser(argument))
    return os.path.abspath(os.path.expanduser(argument)) if is_path else argument


def _shown_labels(state: ViewerState) -> list[int] | None:
    """List the labels that are not hidden, or return None if none is."""
    shown = [one.key for one in state.scene.unhidden(state.style)]
    return shown if 0 < len(shown) < len(state.scene.finished) else None


def _surface_arguments(state: ViewerState) -> dict[str, Any]:
    source, options, given = state.source, state.options, state.options.given()
    if isinstance(source, ParticleSource) and source.framing.levels != options.levels.numbers:
        # Their default grid follows the levels, and this one was made for earlier levels.
        given.setdefault("bounds", list(source.whole_grid.corners()[[0, -1]]))
        if not state.shows_spheres:
            given.setdefault("resolution", source.whole_grid.shape)
    if isinstance(options.levels.level, LabelLevel):  # as a number, it would swell the labels
        del given["level"]
    if not options.levels.lobes and not options.has_labels:
        # Moving a level keeps its side, which a command would choose afresh.
        sides = [part.settings.inside for part in state.live.parts]
        if sides != source.default_sides([part.settings.level for part in state.live.parts]):
            given["inside"] = state.settings.inside
    for box in given.keys() & {"bounds", "crop"}:
        given[box] = [np.broadcast_to(end, 3) for end in given[box]]
    if options.filters.replaces_colors:
        given["surfaces"] = [replace(level, color=None) for level in options.levels.surfaces]
    if options.filters.color_by:
        given["color_channel"] = options.filters.color_by.channel
    else:
        given |= dict.fromkeys(FOR_COLOR_BY)
    given["labels"] = _shown_labels(state) or given.get("labels")
    if "names" in given:
        given["names"] = os.path.abspath(os.path.expanduser(given["names"]))
    params = state.settings.params.items()
    moved = {name: one for name, one in params if one != source.parameters[name].default}
    sources = state.live.request.parsed.sources.items()
    return given | {
        "all_labels": options.labels is not None,
        "time": options.live.time if source.animated else None,
        "params": {name: _from_anywhere(str(one.argument)) for name, one in sources} | moved,
    }


def _picture_arguments(state: ViewerState) -> dict[str, Any]:
    style, overlays, camera = state.style, state.overlays, state.camera
    slicing = style.slicing if state.scene.has_slices(style) else Slicing()
    low, high = state.source.grid.extent()  # a crop may have left a slice behind
    planes = [
        Plane(axis, None if at is None else float(np.clip(at, low[axis], high[axis])))
        for axis, at in slicing.planes
        if at is not None or not slicing.panes
    ]
    return {
        "planes": planes,
        "slices": slicing.panes,
        "window": slicing.window,
        "atoms": style.atoms,
        "legend": overlays.legend,
        "mode": None if state.shows_spheres else style.mode,
        "shading": style.shading,
        "clip": style.clip,
        "spheres": state.shows_spheres,
        "box": overlays.box,
        "scale_bar": overlays.scale_bar,
        "background": None if overlays.background == BACKGROUND else hex_color(overlays.background),
        "camera": camera,
        "up": None if camera.up == state.source.up else camera.up,
        "orthographic": camera.orthographic,
        "paused": state.has_time and not state.playing,
    }
