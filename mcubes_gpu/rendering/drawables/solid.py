"""Drawables made of triangles, and the flat face that a clip plane leaves on a closed one.

A pixel's ray meets the plane inside the solid if, beyond it, the ray leaves more often than it
enters. The solid is drawn once more to count that, and the plane is drawn where it holds.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Self, cast

import moderngl
import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import DEFAULT_COLOR, Mesh
from mcubes_gpu.geometry.colors import NO_VALUE
from mcubes_gpu.gl import ADDING, Defines, Inputs, Painting
from mcubes_gpu.marching_cubes.triangles import Shading, Triangles
from mcubes_gpu.rendering.frame import Frame
from mcubes_gpu.rendering.slicing.cuts import crossings
from mcubes_gpu.rendering.style import Clip, Style
from mcubes_gpu.rendering.target import drawing_into
from mcubes_gpu.samples.settings import Settings

from . import Drawable, outermost

_BIAS_STEP = np.array([0.05, 8])  # a depth offset, as glPolygonOffset takes it
_STRIP = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


class Solid(Drawable):
    @abstractmethod
    def triangles(self, batch: Sequence[Self]) -> Triangles: ...

    @abstractmethod
    def closed_inputs(self) -> Inputs | None:
        """Return None if it is open, {} if it is closed, or inputs that let the GPU decide."""

    @abstractmethod
    def defines(self, style: Style) -> Defines: ...

    def painting(self, style: Style) -> Painting | None:
        return None

    def draw(self, frame: Frame, bias: int, batch: Sequence[Self]) -> Iterable[None]:
        triangles, defines = self.triangles(batch), self.defines(frame.style)
        painting = self.painting(frame.style)
        ctx, has_wires = triangles.device.ctx, frame.style.shading == "wireframe"
        try:
            ctx.polygon_offset = tuple(bias * _BIAS_STEP + has_wires)
            faces = frame.shading(self, defines).painted(painting)
            triangles.draw(frame.view, frame.projection, faces)
            if has_wires:
                ctx.polygon_offset, ctx.wireframe = (0, 0), True
                wires = frame.shading(self, {**defines, "LINES": 1}).painted(painting)
                triangles.draw(frame.view, frame.projection, wires)
        finally:
            ctx.polygon_offset, ctx.wireframe = (0, 0), False
        return ()

    def draw_cut_face(self, frame: Frame) -> None:
        # All faces are parts of one rectangle, at equal depths, so the first to be drawn shows.
        target, corners, clip = frame.target, frame.corners, cast(Clip, frame.style.clip)
        shading, (low, high) = frame.shading(self, {"CUT_FACE": 1}), self.extent
        plane, place = shading.inputs["clip_plane"], clip.place(corners)
        faces_the_eye = plane[2 if frame.camera.orthographic else 3] > 0
        if not (faces_the_eye and low[clip.axis] <= place <= high[clip.axis]):
            return
        if (closed := self.closed_inputs()) is None:
            return

        device, triangles = target.device, self.triangles([self])
        framebuffer = device.ctx.fbo
        area = target.area_around(_rectangle(clip, place, low, high)[:, :3], frame.to_clip)
        target.crossings.use()
        target.crossings.clear(viewport=area)
        counting = Shading("rendering/crossings.frag.glsl", {}, shading.inputs, False, ADDING)
        triangles.draw(frame.view, frame.projection, counting)

        around = np.vstack([corners, low, high])  # an offset reaches beyond the grid
        rectangle = _rectangle(clip, place, around.min(axis=0), around.max(axis=0))
        # The vertices' colours say nothing of what is inside the solid.
        color = NO_VALUE if self.hides_color else self.color or DEFAULT_COLOR
        inputs = {
            **shading.inputs,
            **closed,
            "corners": rectangle @ frame.view @ frame.projection,
            "paint": (*color, self.opacity),
            "crossings": target.crossings.color_attachments[0],
        }
        defines = {**shading.defines, "LIVE": 1} if closed else shading.defines
        program = device.program("rendering/cut_face.vert.glsl", shading.fragment, defines=defines)
        program.bind(inputs)
        with (
            drawing_into(framebuffer, area),
            device.canvas.bound(moderngl.DEPTH_TEST, blending=shading.blending),
        ):
            program.no_attributes.render(moderngl.TRIANGLE_STRIP, 4)


def signed_level(settings: Settings) -> float:
    """Return a number that is lower for a surface that lies within another of the same source."""
    return settings.level if settings.inside == "below" else -settings.level


def outline_of(mesh: Mesh, plane: Floats | None) -> Floats:
    """Return the outermost of the vertices behind the plane, and of the points where it cuts."""
    if plane is None:
        return outermost(mesh.vertices)
    heights = mesh.vertices @ plane[:3] + plane[3]
    return outermost(np.concatenate([mesh.vertices[heights <= 0], crossings(mesh, heights)]))


def _rectangle(clip: Clip, place: float, low: Floats, high: Floats) -> Floats:
    """Return a box's section, with a little to spare, as a strip of four homogeneous points."""
    spare = 0.01 * (high - low)
    others = [axis for axis in range(3) if axis != clip.axis]
    points = np.ones((4, 4))
    points[:, others] = (low - spare)[others] + _STRIP * (high - low + 2 * spare)[others]
    points[:, clip.axis] = place
    return points
