"""The parts of OpenGL's state that bear on our work, and putting them back as they were.

They are asked of OpenGL, since moderngl knows only what was set through it.
"""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import moderngl

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.raw import Raw

Value = bool | tuple[int, ...]
Call = tuple[Any, ...]  # a function's name, and its arguments
_Calls = list[Callable[[], None]]

_MAX_PLANS = 16


@dataclass(frozen=True, eq=False)
class Flag:
    """A setting that glIsEnabled reports."""

    name: int
    draw_buffer: int | None = None  # the only one that it is set for

    def calls(self, on: Value) -> list[Call]:
        function = "Enable" if on else "Disable"
        if self.draw_buffer is None:
            return [(function, self.name)]
        return [(f"{function}i", self.name, self.draw_buffer)]


@dataclass(frozen=True, eq=False)
class Numbers:
    """A setting that glGetIntegerv reports, with `each` integers for each of `names`."""

    names: tuple[int, ...]
    calls: Callable[..., list[Call]]  # that give it a value
    each: int = 1


Setting = Flag | Numbers
GlState = Mapping[Setting, Value | None]  # None leaves a setting as it is, for the block to change


def holding(gl: Raw, state: GlState) -> contextlib.AbstractContextManager[None]:
    """Set `state` until the block ends."""
    return _holder(gl, tuple(state.items()))


class _Holder:
    """Frames keep finding the same few states, so the calls that each needs are kept."""

    def __init__(self, gl: Raw, wanted: tuple[tuple[Setting, Value | None], ...]) -> None:
        self._gl, self._wanted = gl, wanted
        self._flags = [setting.name for setting, _ in wanted if isinstance(setting, Flag)]
        names = [name for one, _ in wanted if isinstance(one, Numbers) for name in one.names]
        self._answers = (ctypes.c_int * 4 * len(names))()  # no answer has over four integers
        self._questions = list(zip(names, map(ctypes.byref, self._answers), strict=True))
        self._plans: dict[Hashable, tuple[_Calls, _Calls]] = {}
        self._restoring: list[_Calls] = []  # for each block that is open

    def __enter__(self) -> None:
        flags, ask = tuple(map(self._gl.IsEnabled, self._flags)), self._gl.GetIntegerv
        for name, answer in self._questions:
            ask(name, answer)
        if (found := (flags, bytes(self._answers))) not in self._plans:
            if len(self._plans) >= _MAX_PLANS:
                self._plans.clear()
            self._plans[found] = self._plan(flags)
        setting, restoring = self._plans[found]
        self._restoring.append(restoring)
        for call in setting:
            call()

    def __exit__(self, *_: object) -> None:
        for call in self._restoring.pop():
            call()

    def _plan(self, flags: tuple[bool, ...]) -> tuple[_Calls, _Calls]:
        """The calls that lead from the state just found to the wanted one, and those back."""
        there, back = [], []
        each_flag, each_answer = iter(flags), iter(self._answers)
        for setting, value in self._wanted:
            if isinstance(setting, Flag):
                before: Value = next(each_flag)
            else:
                before = tuple(n for _ in setting.names for n in next(each_answer)[: setting.each])
            if value is not None and value != before:
                there += setting.calls(value)
            if value != before or value is True:  # moderngl turns off the flags that it has used
                back += setting.calls(before)
        return self._prepared(there), self._prepared(back)

    def _prepared(self, calls: list[Call]) -> _Calls:
        return [functools.partial(getattr(self._gl, call[0]), *call[1:]) for call in calls]


_holder = functools.lru_cache(_Holder)


def _numbers(names: tuple[int, ...], setter: str, *leading: int, each: int = 1) -> Numbers:
    """Integers that are asked for by `names`, and that `setter` takes after `leading`."""
    return Numbers(names, lambda numbers: [(setter, *leading, *numbers)], each)


def _blending_of(draw_buffer: int) -> Numbers:
    """A blend equation, or none. It is for our own contexts, where it is off between draws."""

    def calls(equation: tuple[int, ...]) -> list[Call]:
        if not equation:
            return [("Disablei", _GL_BLEND, draw_buffer)]
        return [
            ("Enablei", _GL_BLEND, draw_buffer),
            ("BlendEquationSeparatei", draw_buffer, *equation, *equation),
            ("BlendFuncSeparatei", draw_buffer, *[moderngl.ONE] * 4),
        ]

    return Numbers((), calls)


def _pixel_store(name: int) -> Numbers:
    return _numbers((name,), "PixelStorei", name)


_GL_BLEND, _GL_FRONT_AND_BACK = 0x0BE2, 0x0408
CLOCKWISE, COUNTER_CLOCKWISE, _FILL = (0x0900,), (0x0901,), (0x1B02,)

# Blending and masks are those of the first draw buffer, the only one that we write of a caller's.
BLEND = Flag(_GL_BLEND, draw_buffer=0)
BLEND_EQUATION = _numbers((0x8009, 0x883D), "BlendEquationSeparatei", 0)
BLEND_FACTORS = _numbers((0x80C9, 0x80C8, 0x80CB, 0x80CA), "BlendFuncSeparatei", 0)
COLOR_MASK = _numbers((0x0C23,), "ColorMaski", 0, each=4)
DEPTH_MASK = _numbers((0x0B72,), "DepthMask")
DEPTH_TEST, SCISSOR_TEST, CULL_FACE = Flag(0x0B71), Flag(0x0C11), Flag(0x0B44)
RASTERIZER_DISCARD, PRIMITIVE_RESTART = Flag(0x8C89), Flag(0x8F9D)
PROGRAM_POINT_SIZE, POLYGON_SMOOTH, COLOR_LOGIC_OP = Flag(0x8642), Flag(0x0B41), Flag(0x0BF2)
CLIP_DISTANCES = [Flag(0x3000 + plane) for plane in range(8)]
FRONT_FACE = _numbers((0x0B46,), "FrontFace")
POLYGON_MODE = _numbers((0x0B40,), "PolygonMode", _GL_FRONT_AND_BACK)
VIEWPORT = _numbers((0x0BA2,), "Viewport", each=4)
SCISSOR_BOX = _numbers((0x0C10,), "Scissor", each=4)
DRAW_FRAMEBUFFER = _numbers(
    (raw.DRAW_FRAMEBUFFER_BINDING,), "BindFramebuffer", raw.DRAW_FRAMEBUFFER
)
READ_FRAMEBUFFER = _numbers((0x8CAA,), "BindFramebuffer", raw.READ_FRAMEBUFFER)
ACTIVE_TEXTURE = _numbers((0x84E0,), "ActiveTexture")
CLIP_CONTROL, USUAL_CLIPPING = _numbers((0x935C, 0x935D), "ClipControl"), (0x8CA1, 0x935E)

# Pixels lie packed, and in our own memory.
TRANSFERS: GlState = {
    ACTIVE_TEXTURE: None,
    _numbers((0x88ED,), "BindBuffer", raw.PIXEL_PACK_BUFFER): (0,),
    _numbers((0x88EF,), "BindBuffer", raw.PIXEL_UNPACK_BUFFER): (0,),
    # Unpacking's and packing's byte order, row length, skipped rows and pixels, and alignment.
    **{_pixel_store(first + at): (0,) for first in (0x0CF0, 0x0D00) for at in (0, 2, 3, 4)},
    **{_pixel_store(first + 5): (1,) for first in (0x0CF0, 0x0D00)},
    **{_pixel_store(name): (0,) for name in range(0x806B, 0x806F)},  # skipped images, image height
}

# Every primitive is drawn whole, and its colour is written as it is.
PLAIN: GlState = dict.fromkeys(
    [
        *(BLEND, CULL_FACE, COLOR_LOGIC_OP, POLYGON_SMOOTH, PRIMITIVE_RESTART),
        *(RASTERIZER_DISCARD, *CLIP_DISTANCES),
    ],
    False,
)

# What using a framebuffer through moderngl changes.
OF_A_FRAMEBUFFER: GlState = dict.fromkeys(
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
EXACT: GlState = {
    **PLAIN,
    SCISSOR_TEST: False,
    PROGRAM_POINT_SIZE: True,
    POLYGON_MODE: _FILL,
    COLOR_MASK: (1, 1, 1, 1),
}
ADDING: GlState = {
    BLEND: True,
    BLEND_EQUATION: (moderngl.FUNC_ADD,) * 2,
    BLEND_FACTORS: (moderngl.ONE,) * 4,
}
OVER: GlState = {**ADDING, BLEND_FACTORS: (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA) * 2}
LAYERING: GlState = {
    **ADDING,
    _blending_of(1): (moderngl.MAX,),
    _blending_of(2): (moderngl.FUNC_ADD,),
}
AS_THE_CALLER_BLENDS: GlState = {BLEND: None, CULL_FACE: None}  # and culls
KEEPING_GREATEST: GlState = {BLEND: True, BLEND_EQUATION: (moderngl.MAX,) * 2}
