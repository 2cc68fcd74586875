"""The parts of OpenGL's state that bear on our work, and putting them back as they were.

They are asked of OpenGL, since moderngl knows only what was set through it.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import moderngl

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.raw import Raw


class Setting(NamedTuple):
    read: Callable[[Raw], Any]
    write: Callable[[Raw, Any], None]


State = Mapping[Setting, Any]  # None leaves a setting as it is, for the block to change


@contextlib.contextmanager
def holding(gl: Raw, state: State) -> Iterator[None]:
    """Set `state` until the block ends."""
    before = {setting: setting.read(gl) for setting in state}
    for setting, value in state.items():
        if value is not None and value != before[setting]:
            setting.write(gl, value)
    try:
        yield
    finally:
        for setting, value in before.items():
            setting.write(gl, value)


def _flag(name: int) -> Setting:
    return Setting(
        lambda gl: gl.IsEnabled(name), lambda gl, on: (gl.Enable if on else gl.Disable)(name)
    )


def _numbers(names: tuple[int, ...], setter: str, *leading: int, each: int = 1) -> Setting:
    """Integers that are asked for by `names`, and that `setter` takes after `leading`."""
    return Setting(
        lambda gl: [number for name in names for number in gl.integers(name, each)],
        lambda gl, numbers: getattr(gl, setter)(*leading, *numbers),
    )


def _blending_of(draw_buffer: int) -> Setting:
    """An equation, or None. It is for our own contexts, where it is off between draws."""

    def write(gl: Raw, equation: int | None) -> None:
        (gl.Disablei if equation is None else gl.Enablei)(_GL_BLEND, draw_buffer)
        if equation is not None:
            gl.BlendEquationSeparatei(draw_buffer, equation, equation)
            gl.BlendFuncSeparatei(draw_buffer, *[moderngl.ONE] * 4)

    return Setting(lambda gl: None, write)


def _pixel_store(name: int) -> Setting:
    return _numbers((name,), "PixelStorei", name)


_GL_BLEND, _GL_FRONT_AND_BACK = 0x0BE2, 0x0408
CLOCKWISE, COUNTER_CLOCKWISE, _FILL = [0x0900], [0x0901], [0x1B02]

# Blending and masks are those of the first draw buffer, the only one that we write of a caller's.
BLEND = _flag(_GL_BLEND)._replace(
    write=lambda gl, on: (gl.Enablei if on else gl.Disablei)(_GL_BLEND, 0)
)
BLEND_EQUATION = _numbers((0x8009, 0x883D), "BlendEquationSeparatei", 0)
BLEND_FACTORS = _numbers((0x80C9, 0x80C8, 0x80CB, 0x80CA), "BlendFuncSeparatei", 0)
COLOR_MASK = _numbers((0x0C23,), "ColorMaski", 0, each=4)
DEPTH_MASK = _numbers((0x0B72,), "DepthMask")
DEPTH_TEST, SCISSOR_TEST, CULL_FACE = _flag(0x0B71), _flag(0x0C11), _flag(0x0B44)
RASTERIZER_DISCARD, PRIMITIVE_RESTART = _flag(0x8C89), _flag(0x8F9D)
PROGRAM_POINT_SIZE, POLYGON_SMOOTH, COLOR_LOGIC_OP = _flag(0x8642), _flag(0x0B41), _flag(0x0BF2)
CLIP_DISTANCES = [_flag(0x3000 + plane) for plane in range(8)]
FRONT_FACE = _numbers((0x0B46,), "FrontFace")
POLYGON_MODE = _numbers((0x0B40,), "PolygonMode", _GL_FRONT_AND_BACK)
VIEWPORT = _numbers((0x0BA2,), "Viewport", each=4)
SCISSOR_BOX = _numbers((0x0C10,), "Scissor", each=4)
DRAW_FRAMEBUFFER = _numbers((0x8CA6,), "BindFramebuffer", raw.DRAW_FRAMEBUFFER)
READ_FRAMEBUFFER = _numbers((0x8CAA,), "BindFramebuffer", raw.READ_FRAMEBUFFER)
ACTIVE_TEXTURE = _numbers((0x84E0,), "ActiveTexture")
CLIP_CONTROL, USUAL_CLIPPING = _numbers((0x935C, 0x935D), "ClipControl"), [0x8CA1, 0x935E]

# Pixels lie packed, and in our own memory.
TRANSFERS: State = {
    ACTIVE_TEXTURE: None,
    _numbers((0x88ED,), "BindBuffer", raw.PIXEL_PACK_BUFFER): [0],
    _numbers((0x88EF,), "BindBuffer", raw.PIXEL_UNPACK_BUFFER): [0],
    # Unpacking's and packing's byte order, row length, skipped rows and pixels, and alignment.
    **{_pixel_store(first + at): [0] for first in (0x0CF0, 0x0D00) for at in (0, 2, 3, 4)},
    **{_pixel_store(first + 5): [1] for first in (0x0CF0, 0x0D00)},
    **{_pixel_store(name): [0] for name in range(0x806B, 0x806F)},  # skipped images, image height
}

# Every primitive is drawn whole, and its colour is written as it is.
PLAIN: State = dict.fromkeys(
    [
        *(BLEND, CULL_FACE, COLOR_LOGIC_OP, POLYGON_SMOOTH, PRIMITIVE_RESTART),
        *(RASTERIZER_DISCARD, *CLIP_DISTANCES),
    ],
    False,
)

# What using a framebuffer through moderngl changes.
OF_A_FRAMEBUFFER: State = dict.fromkeys(
    [
        DRAW_FRAMEBUFFER,
        READ_FRAMEBUFFER,
        VIEWPORT,
        SCISSOR_BOX,
        SCISSOR_TEST,
        COLOR_MASK,
        DEPTH_MASK,
    ]
)

# For a texture of data, where each fragment counts.
EXACT: State = {
    **PLAIN,
    SCISSOR_TEST: False,
    PROGRAM_POINT_SIZE: True,
    POLYGON_MODE: _FILL,
    COLOR_MASK: [1, 1, 1, 1],
}
ADDING: State = {
    BLEND: True,
    BLEND_EQUATION: [moderngl.FUNC_ADD] * 2,
    BLEND_FACTORS: [moderngl.ONE] * 4,
}
OVER: State = {**ADDING, BLEND_FACTORS: [moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA] * 2}
LAYERING: State = {**ADDING, _blending_of(1): moderngl.MAX, _blending_of(2): moderngl.FUNC_ADD}
AS_THE_CALLER_BLENDS: State = {BLEND: None, CULL_FACE: None}  # and culls
KEEPING_GREATEST: State = {BLEND: True, BLEND_EQUATION: [moderngl.MAX] * 2}
