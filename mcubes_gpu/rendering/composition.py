"""Full-screen passes: ambient occlusion, compositing of layers, and legends."""

from collections.abc import Sequence

import moderngl
import numpy as np

from mcubes_gpu.gl import OVER, Defines, GlState, Inputs
from mcubes_gpu.rendering.frame import Frame
from mcubes_gpu.rendering.legends import Legend
from mcubes_gpu.rendering.target import Area, RenderTarget, drawing_into

_OCCLUSION_RADIUS = 0.14  # as a share of the picture's shorter side
_THICKNESS = 24  # pixels: a greater depth step separates two surfaces


def estimate_occlusion(frame: Frame) -> None:
    """Compute ambient occlusion from the depths so far, if the target is supersampled."""
    if not (target := frame.target).supersampled:
        return
    noisy, blurred = target.occlusion
    inputs = {
        **_unproject_inputs(frame),
        "supersampling": target.supersampling,
        "radius": max(_OCCLUSION_RADIUS * min(target.texels), 1.0),
        "occlusion": noisy.color_attachments[0],
        "thickness": _THICKNESS * frame.camera.span / min(target.size),
    }
    _run(target, noisy, "occlusion", inputs)
    _run(target, blurred, "occlusion_blur", inputs)
    target.opaque.use()


def compose(frame: Frame, layered: Area | None = None) -> None:
    """Turn texels into pixels. `layered` is the area that has translucent layers, if any."""
    target, inputs, defines = frame.target, {}, {"SUPERSAMPLING": frame.target.supersampling}
    if layered:
        names = ("sums", "nearest_layers", "optical_depths")
        inputs = dict(zip(names, target.layers.color_attachments, strict=True), **frame.fading)
        defines["TRANSLUCENT"] = 1
    if target.supersampled:
        inputs |= _unproject_inputs(frame)
        inputs["colors"] = target.opaque.color_attachments[0]
        inputs["occlusion"] = target.occlusion[1].color_attachments[0]
        _run(target, target.output, "compose", inputs, defines)
    elif layered:
        _run(target, target.opaque, "blend_layers", inputs, {}, OVER, layered)


def lay_over(target: RenderTarget, legends: Sequence[Legend]) -> None:
    height = target.size[1]
    for image, left, top, _ in legends:
        texture = target.device.ctx.texture(image.size, 4, image.convert("RGBa").tobytes())
        inputs = {"legend": texture, "top_left": (left, height - top - 1)}
        area = (left, height - top - image.height, *image.size)
        _run(target, target.output, "legend", inputs, {}, OVER, area)
        texture.release()


def _unproject_inputs(frame: Frame) -> Inputs:
    (across, down), (width, height) = frame.target.texels, frame.target.size
    to_clip = np.diag([2 / across, 2 / down, 2, 1])
    to_clip[3, :3] = 1 / across - 1, 1 / down - 1, -1
    return {
        "depths": frame.target.depths,
        "from_texels": to_clip @ np.linalg.inv(frame.projection),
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
