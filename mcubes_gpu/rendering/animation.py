"""Pictures and movies with no window."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mcubes_gpu.core import (
    byte_size,
    dimensions,
    track,
    warn,
)
from mcubes_gpu.export.naming import check_fields
from mcubes_gpu.formats.file_names import FileNames, fields_of
from mcubes_gpu.formats.pictures import write_frames
from mcubes_gpu.gl import Device
from mcubes_gpu.meshing.choices import choices
from mcubes_gpu.meshing.parts import level_parts
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.meshing.timepoints import timepoints_of
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.mesh_set import MeshSet
from mcubes_gpu.rendering.options import RenderOptions
from mcubes_gpu.rendering.shots import shots
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.subject import Subject, table_of
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.rendering.timeline import Moment, Timeline
from mcubes_gpu.sources.subsampling import subsampling_notice


class Rendered(NamedTuple):
    image: Image.Image  # the picture, or a movie's first frame
    line: str  # a description of what was written
    caveat: str | None  # how the picture differs from an export; `line` includes it


def render(
    device: Device, subject: Subject, style: Style, overlays: Overlays, file: RenderOptions
) -> Iterator[Rendered]:
    """Draw a picture or a movie, or one for each field of its name, and write any output.

    This may be called from any thread.
    """
    request = subject if isinstance(subject, Request) else None
    check_fields(file.output, request, isinstance(subject, MeshSet) and None not in subject.labels)
    inputs = request.parsed.inputs if request else ()
    names = FileNames(file.output, inputs) if file.output else None
    table, measured = None, set[int]()  # it describes the first moment of each file
    if request is not None:
        count = len(timepoints_of(request, file.timepoint, "timepoint" in fields_of(file.output)))
        table = table_of(request, count > 1, file.output)
    target = device.call(lambda: RenderTarget(device, file.frame_size, True, file.transparent))
    try:
        with Timeline(device, subject, style, overlays) as timeline:
            for moments, camera, label, name in shots(timeline, file):
                frames = _frames(target, timeline, moments, camera, file)
                first, at = next(frames), moments[0].timepoint
                if table and at not in measured:
                    table.add(timeline.scene.request, timeline.scene.results or ())
                    measured.add(at)
                path = names.path_for(at, label, name) if names else None
                if path is not None:
                    write_frames(path, itertools.chain([first], frames), file.fps)
                next(frames, None)  # lets it warn of empty surfaces
                facts = [dimensions(file.frame_size)]
                facts += [f"{len(moments)} frames"] if moments[1:] else []
                yield _described(first, path, facts, request, style, timeline)
    finally:
        device.on_thread(target.release)
    if table:
        table.write()


def _described(
    image: Image.Image,
    path: Path | None,
    facts: list[str],
    asked: Request | None,
    style: Style,
    timeline: Timeline,
) -> Rendered:
    """Describe a picture, with what was chosen for a user who `asked` for it in this style."""
    caveat, window = None, timeline.style.slicing.window
    if asked and timeline.request and not asked.options.labels:
        surfaces = [part.settings for part in level_parts(timeline.request)]
        facts += choices(asked, surfaces, style.spheres)
        caveat = subsampling_notice(timeline.request.source)
    if window and not style.slicing.window:
        facts.append(f"window {window[0]:.12g} {window[1]:.12g}")
    facts += [byte_size(path.stat().st_size)] if path else []
    return Rendered(image, f"{path}: {', '.join(filter(None, [*facts, caveat]))}", caveat)


def _frames(
    target: RenderTarget,
    timeline: Timeline,
    moments: list[Moment],
    camera: Camera,
    file: RenderOptions,
) -> Iterator[Image.Image]:
    """Yield the frames, and then warn of each surface that was empty in all of them."""
    device, turn, empty = target.device, 0 if file.animate == "time" else 360, np.ones(1, bool)
    for number in track(range(len(moments)), "Rendering"):
        turned = replace(camera, azimuth=camera.azimuth + turn * (number / len(moments)))
        device.call(functools.partial(timeline.picture(moments[number], turned).draw, target))
        if empty.any():
            empty = empty & np.array(timeline.emptiness(), bool)
        yield device.call(target.image)
    scene, style = timeline.scene, timeline.style
    is_blank = empty.all() and not (scene.has_slices(style) or scene.atoms(style.atoms))
    when = f"At timepoint {moments[0].timepoint}: " if "timepoint" in fields_of(file.output) else ""
    for number in np.flatnonzero(empty).tolist():
        warn(when + timeline.why_empty(number) + (" The picture is blank." if is_blank else ""))
