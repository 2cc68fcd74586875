"""The public function that draws a picture."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from mcubes_gpu.advice import check_picture, warn_of_ignored
from mcubes_gpu.core import InputError, warn
from mcubes_gpu.filters.color_source import color_source
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.formats.structures import AtomFile
from mcubes_gpu.geometry import DEFAULT_COLORMAP, Bounds, Resolution, color_of
from mcubes_gpu.gl import shared_device
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LiveOptions, Options, choose_mode, given_fields
from mcubes_gpu.rendering import animation
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.mesh_set import Meshes
from mcubes_gpu.rendering.options import RenderOptions
from mcubes_gpu.rendering.style import BACKGROUND, Clip, Overlays, Slicing, Style
from mcubes_gpu.rendering.subject import open_subject
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import SourceLike

__all__: list[str] = []


def render(
    what: SourceLike | Meshes,
    path: str | os.PathLike[str] | None = None,
    *,
    size: tuple[int, int] = (1280, 720),
    camera: Sequence[float | str] | str | None = None,
    transparent: bool = False,
    background: Any = None,
    up: str | None = None,
    orthographic: bool = False,
    scale_bar: bool = False,
    box: bool = False,
    clip: str | None = None,
    shading: str = "smooth",
    spheres: bool = False,
    slices: bool | str | Sequence[bool | str] | None = None,
    window: Sequence[float] | None = None,
    atoms: str | os.PathLike[str] | None = None,
    legend: bool = False,
    animate: str = "turntable",
    frames: int | None = None,
    fps: int = 25,
    duration: float = math.tau,
    level: float | str | None = None,
    surfaces: Sequence[Any] | None = None,
    lobes: bool = False,
    color_by: SourceLike | None = None,
    color_channel: str | int | None = None,
    colormap: Any = DEFAULT_COLORMAP,
    limits: Sequence[float] | None = None,
    threshold: float | None = None,
    bar_title: str | None = None,
    resolution: Resolution | None = None,
    bounds: Bounds | None = None,
    time: float = 0.0,
    params: Mapping[str, Any] | None = None,
    inside: str | None = None,
    closed: bool = False,
    label: float | None = None,
    blur: float | str = 0.0,
    smooth: int = 0,
    lipschitz: float | None = None,
    topology: str = DEFAULT_TOPOLOGY,
    sharp: bool = False,
) -> Image.Image:
    """Draw a source, a `Mesh`, or a list or a dict of meshes. This needs no display.

    Args:
        path: a .png file to write, or a .gif or an .mp4, whose first frame is returned. With
            {name}, {label} or {timepoint} in it, there is a file for each.
        camera: `(azimuth, elevation)` in degrees; then a zoom, where 1 shows the whole grid, or
            "fit"; then the target's x, y, z. By default the surfaces fill the picture.
        transparent: leave the background clear, in an RGBA image.
        background: any colour that matplotlib takes.
        up: the axis that points up: "x", "y" or "z", perhaps with a minus. By default it is z,
            or y for a Shadertoy shader.
        scale_bar: add a bar in the source's unit, which is true at the camera's target.
        clip: "z:0.4" shows the lowest 40% along z, and "-z:0.4" the rest.
        shading: "smooth", "flat" or "wireframe".
        spheres: draw `Particles` one by one.
        slices: planes of the world that show the source's values, such as `["x", "z:12"]`. True
            shows three flat, beside the 3D view, and `[True, "z:12"]` moves one of those.
        window: the values that slices show as black and as white.
        atoms: an XYZ, PDB, mmCIF or cube file to draw as balls and sticks, or "none". By default,
            a cube file's or a CHGCAR's own atoms are drawn.
        legend: list the surfaces' names and colours.
        animate: a movie is a "turntable", runs through "time", or does "both".
        duration: the span of a scene's time. A 4D file has a frame for each timepoint instead.
        surfaces: several levels, each as `(level, colour, opacity)` or the start of that.
        lobes: draw the surfaces at `+level` and `-level`, in two colours.
        color_by, colormap, limits, threshold, bar_title: as for `Mesh.colored_by`.
        color_channel: the array or the channel of the file `color_by`, or else of the source's own.

    The other options are `extract`'s, and are for a source.
    """
    if not isinstance(path, str | os.PathLike | None):
        raise InputError(f"What follows the source is a path. For a level, write level={path!r}.")
    output = None if path is None else Path(os.path.expanduser(path))
    camera_given = None if camera is None else Camera.of(camera)
    file = RenderOptions(
        output, size, transparent, frames, fps, animate, duration, camera_given, up, orthographic
    )
    filters = FilterOptions(
        smooth,
        color_by=color_source(color_by, color_channel, what),
        colormap=colormap,
        limits=limits,
        threshold=threshold,
        bar_title=bar_title,
    )
    options = Options(
        SourceOptions(resolution, bounds, closed, label, blur, lipschitz),
        LevelOptions(level, inside, () if surfaces is None else surfaces, lobes),
        LiveOptions(time, params, topology, sharp),
        filters,
    ).for_showing(what)
    mode = choose_mode(None, options.needs_indexed_mode)
    beside = Slicing.of(slices, window), None if atoms is None else AtomFile.of(atoms)
    style = Style(mode, shading, None if clip is None else Clip.of(clip), spheres, *beside)
    color = BACKGROUND if background is None else color_of(background)
    overlays = Overlays(box, scale_bar, color, transparent, legend)
    check_picture(subject := open_subject(what, options), style)
    pictures = animation.render(shared_device(), subject, style, overlays, file)
    image, _, caveat = next(pictures)
    for _ in pictures:  # a name with fields stands for several files
        pass
    given = given_fields(file, options.source, options.filters, style.slicing)
    warn_of_ignored(given, options, style, file)
    if caveat:
        warn(f"The picture is {caveat}.")
    return image
