"""The public way to a picture, and a mesh's own in a notebook."""

import io
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from mcubes_gpu.core import Error, InputError, one_of, warn
from mcubes_gpu.filters.coloring import ColorBy, ColorSource
from mcubes_gpu.filters.smoothing import Smooth
from mcubes_gpu.geometry import DEFAULT_COLORMAP, Bounds, Mesh, Resolution, color_of
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE
from mcubes_gpu.meshing.extraction import find_shown
from mcubes_gpu.meshing.options import Options, pick
from mcubes_gpu.rendering import animation
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import BACKGROUND, SHADINGS, Clip, Overlays, Style
from mcubes_gpu.sources.meshes import Meshes, holds_meshes
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY
from mcubes_gpu.sources.resolve import SourceLike

__all__: list[str] = []

_THUMBNAIL_SIZE = (640, 480)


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
    animate: str = "turntable",
    frames: int | None = None,
    fps: int = 25,
    duration: float = math.tau,
    level: float | str | None = None,
    surfaces: Sequence[Any] | None = None,
    lobes: bool = False,
    color_by: SourceLike | None = None,
    colormap: Any = DEFAULT_COLORMAP,
    limits: Sequence[float] | None = None,
    resolution: Resolution | None = None,
    bounds: Bounds | None = None,
    time: float = 0.0,
    params: Mapping[str, Any] | None = None,
    inside: str | None = None,
    closed: bool = False,
    label: float | None = None,
    blur: float = 0.0,
    smooth: int = 0,
    lipschitz: float | None = None,
    topology: str = DEFAULT_TOPOLOGY,
    sharp: bool = False,
) -> Image.Image:
    """A picture of a source, a `Mesh`, or a list or a dict of meshes. It needs no display.

    Args:
        path: a .png to write it to; or a .gif or an .mp4, whose first frame is returned.
        camera: `(azimuth, elevation)` in degrees; then a zoom, where 1 shows the whole grid, or
            "fit"; then the target's x, y, z. By default the surfaces fill the picture.
        transparent: leave the background clear, in an RGBA image.
        background: any colour that matplotlib takes.
        up: the axis that points up: "x", "y" or "z", perhaps with a minus. By default it is z,
            or y for a Shadertoy shader.
        scale_bar: in the source's unit, and true at the camera's target.
        clip: "z:0.4" shows the lowest 40% along z, and "-z:0.4" the rest.
        shading: "smooth", "flat" or "wireframe".
        spheres: draw `Particles` one by one.
        animate: a movie is a "turntable", runs through "time", or does "both".
        duration: of a scene's or a formula's time. A 4D file has a frame for each timepoint.
        surfaces: several of one source, each as `(level, colour, opacity)` or less of that.
        lobes: the surfaces at `+level` and `-level`, in two colours.
        color_by, colormap, limits: as for `Mesh.colored_by`.

    The other options are `extract`'s, and are for a source.
    """
    given = {**locals(), "color_by": None if color_by is None else ColorSource(color_by)}
    if not isinstance(path, str | os.PathLike | None):
        raise InputError(f"What follows the source is a path. For a level, write level={path!r}.")
    output = None if path is None else Path(os.path.expanduser(path))
    camera_given = None if camera is None else Camera.of(camera)
    file = pick(animation.RenderOptions, given, output=output, camera=camera_given)
    if not file.is_movie and (animate, fps, duration) != ("turntable", 25, math.tau):
        warn(
            "animate, fps and duration are ignored: for a movie, give a path to a .gif or an .mp4."
        )
    if color_by is None and (colormap != DEFAULT_COLORMAP or limits is not None):
        warn("colormap and limits are ignored: there is no color_by.")
    options, color = (
        Options.of(given, (Smooth, ColorBy)),
        BACKGROUND if background is None else color_of(background),
    )
    style = Style(
        INDEXED_MODE if options.indexed_only or holds_meshes(what) else DEFAULT_MODE,
        one_of("shading", shading, SHADINGS),
        None if clip is None else Clip.of(clip),
        spheres,
    )
    found, overlays = find_shown(what, options), pick(Overlays, given, background=color)
    image, _, caveat = animation.render(shared_device(), found, options, style, overlays, file)
    if caveat:
        warn(f"The picture is {caveat}.")
    return image


def thumbnail(mesh: Mesh) -> bytes | None:
    """A PNG, or None where a notebook should show the mesh's text alone."""
    if not len(mesh.faces):
        return None
    try:
        image = render(mesh, size=_THUMBNAIL_SIZE, background="white")
    except Error as error:
        warn(f"There is no picture of this mesh. {error}")
        return None
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
