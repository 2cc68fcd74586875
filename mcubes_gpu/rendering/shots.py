"""What each file of a `render` shows: its moments, its camera, and perhaps one surface alone."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import (
    InputError,
    track,
    warn,
)
from mcubes_gpu.filters.coloring import limits_of
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.formats.file_names import fields_of, is_for_each_surface
from mcubes_gpu.meshing.timepoints import timepoints_of
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.framing import Extent
from mcubes_gpu.rendering.mesh_set import MeshSet
from mcubes_gpu.rendering.options import RenderOptions
from mcubes_gpu.rendering.timeline import Moment, Timeline

_MOVIE_FRAMES = 100


class Shot(NamedTuple):
    moments: list[Moment]
    camera: Camera
    label: float | None = None
    name: str = ""


def shots(timeline: Timeline, file: RenderOptions) -> Iterator[Shot]:
    """Yield what each file shows. Timepoints share a camera, and a lone surface gets its own."""
    request, moments = timeline.request, _moments(timeline, file)
    runs = [moments]
    if request and "timepoint" in fields_of(file.output):
        timepoints = timepoints_of(request, file.timepoint, wants_all=True)
        runs = [[moment._replace(timepoint=at) for moment in moments] for at in timepoints]
    if len({moment.timepoint for run in runs for moment in run}) > 1:
        timeline.choose_for_all_timepoints()
    camera, count = _surveyed(timeline, list(itertools.chain(*runs)), file), 0
    for run in runs:
        if not is_for_each_surface(file.output):
            yield Shot(run, camera)
            continue
        for key, name in _surfaces(timeline, run, camera):
            timeline.style, count = replace(timeline.style, alone=key), count + 1
            yield Shot(run, _surveyed(timeline, run, file), _label_of(timeline, key), name)
    if is_for_each_surface(file.output) and not count:
        raise InputError(f"{timeline.why_empty(0)} Nothing was written.")


def _surfaces(timeline: Timeline, run: list[Moment], camera: Camera) -> list[tuple[int, str]]:
    """List the keys and the names of a run's surfaces. A label may come at any timepoint."""
    found: dict[int, str] = {}
    for moment in {moment.timepoint: moment for moment in run}.values():
        timeline.picture(moment, camera)
        found.update(timeline.scene.listed())
    return sorted(found.items())[: 1 if timeline.style.spheres else None]


def _label_of(timeline: Timeline, key: int) -> float | None:
    if isinstance(world := timeline.scene.world, MeshSet):
        return world.labels[key]
    options = timeline.scene.request.options
    return key if options.labels else options.source.label


def _moments(timeline: Timeline, file: RenderOptions) -> list[Moment]:
    """List each frame's moment. The last stops short of the first, so a loop repeats no frame."""
    request, (time, first), runs = timeline.request, timeline.start, file.animate != "turntable"
    timepoints, name = request.parsed.timepoints if request else 1, timeline.scene.world.name
    if runs and timepoints == 1:
        if request is None:
            raise InputError("Meshes do not change with time. Use a turntable.")
        if not request.source.animated:
            advice = "" if request.source.has_resolution else ", or give the path of a 4D file"
            raise InputError(f"{name} does not change with time. Use a turntable{advice}.")
    if not file.is_movie:
        return [timeline.start]
    plays = runs and timepoints > 1
    held = 1 if file.animate == "time" else -(-_MOVIE_FRAMES // timepoints)  # for a smooth turn
    file.check_length(count := file.frames or (held * timepoints if plays else _MOVIE_FRAMES))
    if not plays:
        duration = file.duration if runs else 0
        return [Moment(time + duration * (n / count), first) for n in range(count)]
    if file.duration != RenderOptions.duration:
        warn(f"--duration is ignored: {name} has timepoints. Use --fps or --frames.")
    return [Moment(time, (first + n * timepoints // count) % timepoints) for n in range(count)]


def _surveyed(timeline: Timeline, moments: list[Moment], file: RenderOptions) -> Camera:
    """Choose the camera. Go through the moments first if they must fit it, or one colour scale."""
    world, distinct = timeline.scene.world, list(dict.fromkeys(moments))
    camera = Camera.first(file.camera, file.up or world.up, file.orthographic, world.space)
    fits, extent, ends = camera.fits or file.camera is None, Extent(), []
    filters = timeline.request.options.filters if timeline.request else FilterOptions()
    needs_limits = filters.color_by and filters.limits is None and len(distinct) > 1
    for moment in track(distinct if fits or needs_limits else [], "Framing"):
        picture = timeline.picture(moment, camera)
        if fits:
            extent.add(picture)
        if needs_limits:
            values = np.hstack([[], *(np.asarray(m.mesh.values) for m in timeline.scene.finished)])
            if len(known := values[np.isfinite(values)]):
                ends += [known.min(), known.max()]
    if needs_limits:
        timeline.fix_limits(limits_of(np.array(ends)))
    if not fits:
        return camera
    turning = file.is_movie and len(moments) > 1 and file.animate != "time"
    return extent.camera(timeline.picture(moments[0], camera), file.frame_size, turning)
