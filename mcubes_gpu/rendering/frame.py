"""What a drawable needs to draw itself: the target, the matrices, the style and its shading."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import DEFAULT_COLOR
from mcubes_gpu.geometry.colors import as_bytes
from mcubes_gpu.gl import LAYERING, Defines, Inputs
from mcubes_gpu.marching_cubes.triangles import Shading
from mcubes_gpu.rendering.drawables import Drawable
from mcubes_gpu.rendering.target import RenderTarget

if TYPE_CHECKING:
    from mcubes_gpu.rendering.picture import Picture

_BACK_COLOR = (0.40, 0.63, 0.79)  # for the back faces of a surface that has no colour
_ON_LIGHT, _ON_DARK = (0.72, 0.0), (0.0, 0.10)  # `outline` in shaders/rendering/lighting.glsl
_MAX_NEARNESS = 2**22 - 1  # as in shaders/rendering/layers.glsl
_WEIGHT_HALVINGS = 8  # how often a layer's weight halves from the scene's front to its back


class Frame:
    def __init__(self, target: RenderTarget, picture: "Picture") -> None:
        corners, style, camera = picture.grid.corners(), picture.style, picture.camera
        self.target, self.corners, self.style, self.camera = target, corners, style, camera
        self.view, self.projection = picture.matrices(target.size)
        self.to_clip = self.view @ self.projection
        self._defines = {"PICTURE": 1}
        self._inputs: dict[str, Any] = {
            "outline": _ON_LIGHT if picture.overlays.is_light else _ON_DARK,
            "words_per_node": style.words_per_node,
        }
        if camera.orthographic:
            self._defines["ORTHOGRAPHIC"] = 1
        if style.shading != "smooth":
            self._defines["FLAT"] = 1
        if style.clip is not None:
            plane = np.linalg.solve(self.view, style.clip.plane(corners))
            self._defines["CLIPPED"] = 1
            self._inputs["clip_plane"] = plane / np.linalg.norm(plane[:3])

    def shading(self, drawable: Drawable, defines: Defines = {}) -> Shading:
        color = as_bytes(drawable.color or DEFAULT_COLOR) / 255  # as a command line would give it
        is_plain = drawable.color is None and drawable.opacity == 1
        back = _BACK_COLOR if is_plain else tuple(0.75 * color)
        inputs = {**self._inputs, "paint": (*color, drawable.opacity), "back_paint": back}
        shader, defines = "rendering/surface.frag.glsl", {**self._defines, **defines}
        if drawable.opacity == 1:
            return Shading(shader, defines, inputs)
        defines["TRANSLUCENT"] = 1
        return Shading(shader, defines, {**inputs, **self.fading}, blending=LAYERING)

    @property
    def unit(self) -> float:
        """The length in the world that is 1 in view space."""
        return float(1 / np.linalg.norm(self.view[0, :3]))

    def placed(self, origin: Floats) -> Inputs:
        """Return the uniforms for points that are measured from `origin`, in `unit`s."""
        to_view = np.vstack([self.view[:3] * self.unit, self.view[3] + origin @ self.view[:3]])
        return {"clip_plane": (0, 0, 0, 0), "to_view": to_view, "projection": self.projection}

    @functools.cached_property
    def fading(self) -> Inputs:
        """The uniform that weights translucent layers by depth in layers.glsl."""
        z, w = (self.corners @ self.to_clip[:3] + self.to_clip[3]).T[2:]
        near = _MAX_NEARNESS * np.where(w > 0, (w - z) / (2 * np.maximum(w, 1e-9)), 1).clip(0, 1)
        slope = _WEIGHT_HALVINGS / max(np.ptp(near), 1)
        return {"fading": (slope, -slope * near.max())}
