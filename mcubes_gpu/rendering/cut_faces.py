"""The flat face that a clip plane leaves on a closed solid.

A pixel's ray meets the plane inside the solid if, beyond it, it leaves more often than it enters.
The solid is drawn once more to count that, and the plane is drawn where it holds.
"""

import itertools

import moderngl
import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.gl import ADDING
from mcubes_gpu.marching_cubes.modes import Shading
from mcubes_gpu.rendering.solids import Solid
from mcubes_gpu.rendering.style import Clip
from mcubes_gpu.rendering.target import RenderTarget, drawing_into

_STRIP = np.array(list(itertools.product((0, 1), repeat=2)))


def draw_cut_face(
    target: RenderTarget,
    solid: Solid,
    shading: Shading,
    corners: Floats,
    matrices: tuple[Floats, Floats],
) -> None:
    """Into the bound framebuffer. `shading` is the solid's own, and has the plane in view space.

    Every solid's face is part of one rectangle, at equal depths, so the first to be drawn shows.
    """
    (surface, style, part), (view, projection) = solid, matrices
    clip, plane, (low, high) = style.clip, shading.inputs["clip_plane"], solid.extent
    assert clip is not None
    place = clip.place(corners)
    faces_the_eye = plane[3] > 0 if projection[2, 3] else plane[2] > 0
    if not (faces_the_eye and low[clip.axis] <= place <= high[clip.axis]):
        return
    if part is not None and not part.is_closed:
        return

    device, framebuffer = surface.device, surface.device.ctx.fbo
    area = target.area_around(_rectangle(clip, place, low, high)[:, :3], view @ projection)
    target.crossings.use()
    target.crossings.clear(viewport=area)
    counting = Shading("rendering/crossings.frag.glsl", {}, shading.inputs, False, ADDING)
    surface.draw(view, projection, style.mode, counting, [part] if part else None)

    rectangle = _rectangle(clip, place, corners.min(axis=0), corners.max(axis=0))
    inputs = {
        **shading.inputs,
        **({} if part else surface.classifier.border()),
        "corners": rectangle @ view @ projection,
        "paint": (*solid.color, solid.opacity),
        "crossings": target.crossings.color_attachments[0],
    }
    wanted = ["CUT_FACE", *["LIVE"] * (part is None), *shading.defines.keys() & {"TRANSLUCENT"}]
    files = ("rendering/cut_face.vert.glsl", shading.fragment)
    program = device.program(*files, defines=dict.fromkeys(wanted, 1))
    program.bind(inputs)
    with (
        drawing_into(framebuffer, area),
        device.canvas.bound(moderngl.DEPTH_TEST, blending=shading.blending),
    ):
        program.no_attributes.render(moderngl.TRIANGLE_STRIP, 4)


def _rectangle(clip: Clip, place: float, low: Floats, high: Floats) -> Floats:
    """A box's section with a little to spare, as a strip of four homogeneous points."""
    spare = 0.01 * (high - low)
    others = [axis for axis in range(3) if axis != clip.axis]
    points = np.ones((4, 4))
    points[:, others] = (low - spare)[others] + _STRIP * (high - low + 2 * spare)[others]
    points[:, clip.axis] = place
    return points
