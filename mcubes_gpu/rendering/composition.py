"""Full-screen passes: ambient occlusion, compositing of layers, and legends."""

from collections.abc import Sequence

import moderngl
import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.gl import OVER, Defines, GlState, Inputs
from mcubes_gpu.rendering.legends import Legend
from mcubes_gpu.rendering.target import Area, RenderTarget, drawing_into

_OCCLUSION_RADIUS = 0.14  # as a share of the picture's shorter side
_THICKNESS = 24  # pixels: a greater depth step separates two surfaces
_MAX_NEARNESS = 2**22 - 1  # as in shaders/rendering/layers.glsl
_WEIGHT_HALVINGS = 8  # how often a layer's weight halves from the scene's front to its back


def fading(corners: Floats, to_clip: Floats) -> Inputs:
    """Return the uniform that weights translucent layers by depth in layers.glsl."""
    z, w = (corners @ to_clip[:3] + to_clip[3]).T[2:]
    nearness = _MAX_NEARNESS * np.where(w > 0, (w - z) / (2 * np.maximum(w, 1e-9)), 1).clip(0, 1)
    slope = _WEIGHT_HALVINGS / max(np.ptp(nearness), 1)
    return {"fading": (slope, -slope * nearness.max())}


def estimate_occlusion(target: RenderTarget, projection: Floats, span: float) -> None:
    """Compute occlusion from the depths. `span` is the picture's shorter side in view space."""
    noisy, blurred = target.occlusion
    inputs = {
        **_unproject_inputs(target, projection),
        "supersampling": target.supersampling,
        "radius": max(_OCCLUSION_RADIUS * min(target.texels), 1.0),
        "occlusion": noisy.color_attachments[0],
        "thickness": _THICKNESS * span / min(target.size),
    }
    _run(target, noisy, "occlusion", inputs)
    _run(target, blurred, "occlusion_blur", inputs)


def compose(target: RenderTarget, projection: Floats, layered: Inputs | None) -> None:
    """Resolve a supersampled target. `layered` holds the translucent layers' inputs, if any."""
    inputs = {
        **_unproject_inputs(target, projection),
        "colors": target.opaque.color_attachments[0],
        "occlusion": target.occlusion[1].color_attachments[0],
    }
    defines = {"SUPERSAMPLING": target.supersampling}
    if layered is not None:
        inputs |= _layer_inputs(target, layered)
        defines["TRANSLUCENT"] = 1
    _run(target, target.output, "compose", inputs, defines)


def blend_layers(target: RenderTarget, layered: Inputs, area: Area) -> None:
    """Blend the translucent layers over a target that is not supersampled."""
    _run(target, target.opaque, "blend_layers", _layer_inputs(target, layered), {}, OVER, area)


def lay_over(target: RenderTarget, legends: Sequence[Legend]) -> None:
    framebuffer, height = target.output, target.size[1]
    for image, left, top in legends:
        texture = target.device.ctx.texture(image.size, 4, image.convert("RGBa").tobytes())
        inputs = {"legend": texture, "top_left": (left, height - top - 1)}
        area = (left, height - top - image.height, *image.size)
        _run(target, framebuffer, "legend", inputs, {}, OVER, area)
        texture.release()


def _layer_inputs(target: RenderTarget, layered: Inputs) -> Inputs:
    names = ("sums", "nearest_layers", "optical_depths")
    return {**layered, **dict(zip(names, target.layers.color_attachments, strict=True))}


def _unproject_inputs(target: RenderTarget, projection: Floats) -> Inputs:
    (across, down), (width, height) = target.texels, target.size
    to_clip = np.diag([2 / across, 2 / down, 2, 1])
    to_clip[3, :3] = 1 / across - 1, 1 / down - 1, -1
    return {
        "depths": target.depths,
        "from_texels": to_clip @ np.linalg.inv(projection),
        "last_texel": (across - 1, down - 1),
        "last_pixel": (width - 1, height - 1),
    }


def _run(
    target: RenderTarget,
    framebuffer: moderngl.Framebuffer,
    name: str,
    inputs: Inputs,
    defines: Defines = {},
    blending: GlState = {},
    area: Area | None = None,
) -> None:
    """Run a fragment shader on every pixel of the framebuffer, or of `area`."""
    device, files = target.device, ("rendering/screen.vert.glsl", f"rendering/{name}.frag.glsl")
    program = device.program(*files, defines=defines)
    program.bind(inputs)
    with drawing_into(framebuffer, area), device.canvas.bound(moderngl.NOTHING, blending=blending):
        program.no_attributes.render(moderngl.TRIANGLES, 3)
