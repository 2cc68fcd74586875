"""What a drawable needs to draw itself: the target, the matrices, the style and its shading."""

import functools
from typing import Any

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import DEFAULT_COLOR
from mcubes_gpu.geometry.colors import as_bytes
from mcubes_gpu.gl import LAYERING, Inputs
from mcubes_gpu.marching_cubes.triangles import Shading
from mcubes_gpu.rendering import composition
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.drawables import Drawable
from mcubes_gpu.rendering.style import Style
from mcubes_gpu.rendering.target import RenderTarget

_BACK_COLOR = (0.40, 0.63, 0.79)  # for the back faces of a surface that has no colour
_ON_LIGHT, _ON_DARK = (0.72, 0.0), (0.0, 0.10)  # `outline` in shaders/rendering/lighting.glsl


class Frame:
    def __init__(
        self, target: RenderTarget, corners: Floats, style: Style, camera: Camera, is_light: bool
    ) -> None:
        self.target, self.corners, self.style = target, corners, style
        self.matrices = view, projection = camera.matrices(corners, target.aspect)
        self.to_clip = view @ projection
        self._defines = {"PICTURE": 1}
        self._inputs: dict[str, Any] = {"outline": _ON_LIGHT if is_light else _ON_DARK}
        if camera.orthographic:
            self._defines["ORTHOGRAPHIC"] = 1
        if style.shading != "smooth":
            self._defines["FLAT"] = 1
        if style.clip is not None:
            plane = np.linalg.solve(view, style.clip.plane(corners))
            self._defines["CLIPPED"] = 1
            self._inputs["clip_plane"] = plane / np.linalg.norm(plane[:3])

    def shading(self, drawable: Drawable) -> Shading:
        color = as_bytes(drawable.color or DEFAULT_COLOR) / 255  # as a command line would give it
        is_plain = drawable.color is None and drawable.opacity == 1
        back = _BACK_COLOR if is_plain else tuple(0.75 * color)
        inputs = {**self._inputs, "paint": (*color, drawable.opacity), "back_paint": back}
        opaque = Shading("rendering/surface.frag.glsl", self._defines, inputs)
        if drawable.opacity == 1:
            return opaque
        defines, inputs = {**self._defines, "TRANSLUCENT": 1}, {**inputs, **self.fading}
        return opaque._replace(defines=defines, inputs=inputs, blending=LAYERING)

    @functools.cached_property
    def fading(self) -> Inputs:
        return composition.fading(self.corners, self.to_clip)
