"""The passes over a whole picture: ambient occlusion, putting its layers together, and legends."""

from collections.abc import Sequence

import moderngl
import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.gl import OVER, Defines, GlState, Inputs
from mcubes_gpu.rendering.legends import Legend
from mcubes_gpu.rendering.target import Area, RenderTarget, drawing_into

_REACH = 0.14  # of the picture's shorter side: how far a pixel looks for what hides its sky
_THICKNESS = 24  # pixels: a greater step in depth parts two surfaces
_MAX_NEARNESS = 2**22 - 1  # as in shaders/rendering/layers.glsl
_TRANSLUCENT = {"TRANSLUCENT": 1}
_FADING = 8  # halvings of a translucent layer's weight, from the scene's front to its back


def fading(corners: Floats, to_clip: Floats) -> Inputs:
    """For shaders/rendering/layers.glsl."""
    z, w = (corners @ to_clip[:3] + to_clip[3]).T[2:]
    nearness = _MAX_NEARNESS * np.where(w > 0, (w - z) / (2 * np.maximum(w, 1e-9)), 1).clip(0, 1)
    slope = _FADING / max(np.ptp(nearness), 1)
    return {"fading": (slope, -slope * nearness.max())}


def estimate_occlusion(target: RenderTarget, projection: Floats, span: float) -> None:
    """From the depths as they are now. `span` is the picture's shorter side, in view space."""
    noisy, blurred = target.occlusion
    inputs = {
        **_unprojecting(target, projection),
        "supersampling": target.supersampling,
        "reach": max(_REACH * min(target.texels), 1.0),
        "occlusion": noisy.color_attachments[0],
        "thickness": _THICKNESS * span / min(target.size),
    }
    _cover(target, noisy, "occlusion", inputs)
    _cover(target, blurred, "occlusion_blur", inputs)


def compose(target: RenderTarget, projection: Floats, layered: Inputs | None) -> None:
    """For a fine target. `layered` is what the translucent layers were drawn with, if any were."""
    inputs = {
        **_unprojecting(target, projection),
        **({} if layered is None else _layers(target, layered)),
        "colors": target.opaque.color_attachments[0],
        "occlusion": target.occlusion[1].color_attachments[0],
    }
    defines = {"SUPERSAMPLING": target.supersampling} | ({} if layered is None else _TRANSLUCENT)
    _cover(target, target.finished, "compose", inputs, defines)


def blend_layers(target: RenderTarget, layered: Inputs, area: Area) -> None:
    """For any other: the translucent layers go straight over the opaque surfaces."""
    _cover(target, target.opaque, "blend_layers", _layers(target, layered), {}, OVER, area)


def lay_over(target: RenderTarget, legends: Sequence[Legend]) -> None:
    framebuffer, height = target.finished, target.size[1]
    for image, left, top in legends:
        texture = target.device.ctx.texture(image.size, 4, image.convert("RGBa").tobytes())
        inputs = {"legend": texture, "top_left": (left, height - top - 1)}
        area = (left, height - top - image.height, *image.size)
        _cover(target, framebuffer, "legend", inputs, {}, OVER, area)
        texture.release()


def _layers(target: RenderTarget, layered: Inputs) -> Inputs:
    """For shaders/rendering/layers.glsl."""
    names = ("sums", "nearest_layers", "optical_depths")
    return {**layered, **dict(zip(names, target.layers.color_attachments, strict=True))}


def _unprojecting(target: RenderTarget, projection: Floats) -> Inputs:
    """For shaders/rendering/unproject.glsl, and for keeping within the textures."""
    (across, down), (width, height) = target.texels, target.size
    to_clip = np.diag([2 / across, 2 / down, 2, 1])
    to_clip[3, :3] = 1 / across - 1, 1 / down - 1, -1
    return {
        "depths": target.depths,
        "from_texels": to_clip @ np.linalg.inv(projection),
        "last_texel": (across - 1, down - 1),
        "last_pixel": (width - 1, height - 1),
    }


def _cover(
    target: RenderTarget,
    framebuffer: moderngl.Framebuffer,
    name: str,
    inputs: Inputs,
    defines: Defines = {},
    blending: GlState = {},
    area: Area | None = None,
) -> None:
    """Run a fragment shader for each pixel of the framebuffer, or of an area."""
    device, files = target.device, ("rendering/screen.vert.glsl", f"rendering/{name}.frag.glsl")
    program = device.program(*files, defines=defines)
    program.bind(inputs)
    with drawing_into(framebuffer, area), device.canvas.bound(moderngl.NOTHING, blending=blending):
        program.no_attributes.render(moderngl.TRIANGLES, 3)
