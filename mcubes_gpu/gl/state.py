"""Setting and restoring the OpenGL state that affects our work.

The state is queried from OpenGL, since moderngl knows only what was set through it.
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
    draw_buffer: int | None = None  # the one draw buffer that it is set for, or None for all

    def calls(self, on: Value) -> list[Call]:
        function = "Enable" if on else "Disable"
        if self.draw_buffer is None:
            return [(function, self.name)]
        return [(f"{function}i", self.name, self.draw_buffer)]


@dataclass(frozen=True, eq=False)
class Integers:
    """A setting that glGetIntegerv reports, with `each` integers for each of `names`."""

    names: tuple[int, ...]
    calls: Callable[..., list[Call]]  # returns the calls that set a value
    each: int = 1


Setting = Flag | Integers
GlState = Mapping[Setting, Value | None]  # None leaves a setting as it is, but restores it on exit


def scoped(gl: Raw, state: GlState) -> contextlib.AbstractContextManager[None]:
    return _cached_scope(gl, tuple(state.items()))


class _Scope:
    """A scoped change of state. It caches its calls for the few states that it starts from."""

    def __init__(self, gl: Raw, wanted: tuple[tuple[Setting, Value | None], ...]) -> None:
        self._gl, self._wanted = gl, wanted
        self._flags = [setting.name for setting, _ in wanted if isinstance(setting, Flag)]
        names = [name for one, _ in wanted if isinstance(one, Integers) for name in one.names]
        self._results = (ctypes.c_int * 4 * len(names))()  # no result has over four integers
        self._queries = list(zip(names, map(ctypes.byref, self._results), strict=True))
        self._plans: dict[Hashable, tuple[_Calls, _Calls]] = {}
        self._restoring: list[_Calls] = []  # one list for each open `with` block

    def __enter__(self) -> None:
        flags, query = tuple(map(self._gl.IsEnabled, self._flags)), self._gl.GetIntegerv
        for name, result in self._queries:
            query(name, result)
        if (found := (flags, bytes(self._results))) not in self._plans:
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
        """Return the calls that change the queried state to the wanted one, and back."""
        changes, undo = [], []
        enabled, results = iter(flags), iter(self._results)
        for setting, value in self._wanted:
            if isinstance(setting, Flag):
                before: Value = next(enabled)
            else:
                before = tuple(n for _ in setting.names for n in next(results)[: setting.each])
            if value is not None and value != before:
                changes += setting.calls(value)
            if value != before or value is True:  # moderngl turns off the flags that it has used
                undo += setting.calls(before)
        return self._prepared(changes), self._prepared(undo)

    def _prepared(self, calls: list[Call]) -> _Calls:
        return [functools.partial(getattr(self._gl, call[0]), *call[1:]) for call in calls]


_cached_scope = functools.lru_cache(_Scope)


def _integers(names: tuple[int, ...], setter: str, *leading: int, each: int = 1) -> Integers:
    """Define a setting that is queried by `names`, and passed to `setter` after `leading`."""
    return Integers(names, lambda numbers: [(setter, *leading, *numbers)], each)


def _blending_of(draw_buffer: int) -> Integers:
    """Define a draw buffer's blend equation, for our own contexts, where blending is left off."""

    def calls(equation: tuple[int, ...]) -> list[Call]:
        if not equation:
            return [("Disablei", _GL_BLEND, draw_buffer)]
        return [
            ("Enablei", _GL_BLEND, draw_buffer),
            ("BlendEquationSeparatei", draw_buffer, *equation, *equation),
            ("BlendFuncSeparatei", draw_buffer, *[moderngl.ONE] * 4),
        ]

    return Integers((), calls)


def _pixel_store(name: int) -> Integers:
    return _integers((name,), "PixelStorei", name)


_GL_BLEND, _GL_FRONT_AND_BACK = 0x0BE2, 0x0408
CLOCKWISE, COUNTER_CLOCKWISE, _FILL = (0x0900,), (0x0901,), (0x1B02,)

# Blending and masks apply to draw buffer 0, the only one of a caller's that we write.
BLEND = Flag(_GL_BLEND, draw_buffer=0)
BLEND_EQUATION = _integers((0x8009, 0x883D), "BlendEquationSeparatei", 0)
BLEND_FACTORS = _integers((0x80C9, 0x80C8, 0x80CB, 0x80CA), "BlendFuncSeparatei", 0)
COLOR_MASK = _integers((0x0C23,), "ColorMaski", 0, each=4)
DEPTH_MASK = _integers((0x0B72,), "DepthMask")
DEPTH_TEST, SCISSOR_TEST, CULL_FACE = Flag(0x0B71), Flag(0x0C11), Flag(0x0B44)
RASTERIZER_DISCARD, PRIMITIVE_RESTART = Flag(0x8C89), Flag(0x8F9D)
PROGRAM_POINT_SIZE, POLYGON_SMOOTH, COLOR_LOGIC_OP = Flag(0x8642), Flag(0x0B41), Flag(0x0BF2)
CLIP_DISTANCES = [Flag(0x3000 + plane) for plane in range(8)]
FRONT_FACE = _integers((0x0B46,), "FrontFace")
POLYGON_MODE = _integers((0x0B40,), "PolygonMode", _GL_FRONT_AND_BACK)
VIEWPORT = _integers((0x0BA2,), "Viewport", each=4)
SCISSOR_BOX = _integers((0x0C10,), "Scissor", each=4)
DRAW_FRAMEBUFFER = _integers(
    (raw.DRAW_FRAMEBUFFER_BINDING,), "BindFramebuffer", raw.DRAW_FRAMEBUFFER
)
READ_FRAMEBUFFER = _integers((0x8CAA,), "BindFramebuffer", raw.READ_FRAMEBUFFER)
ACTIVE_TEXTURE = _integers((0x84E0,), "ActiveTexture")
CLIP_CONTROL, DEFAULT_CLIPPING = _integers((0x935C, 0x935D), "ClipControl"), (0x8CA1, 0x935E)

# Pixel transfers are tightly packed, and use host memory.
TRANSFERS: GlState = {
    ACTIVE_TEXTURE: None,
    _integers((0x88ED,), "BindBuffer", raw.PIXEL_PACK_BUFFER): (0,),
    _integers((0x88EF,), "BindBuffer", raw.PIXEL_UNPACK_BUFFER): (0,),
    # Unpack and pack: byte order, row length, skipped rows and pixels, and alignment.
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

# moderngl changes these settings when it binds a framebuffer.
FRAMEBUFFER: GlState = dict.fromkeys(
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

# A data texture needs every fragment to be written.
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
AS_THE_CALLER_BLENDS: GlState = {BLEND: None, CULL_FACE: None}  # culling is left alone too
KEEPING_GREATEST: GlState = {BLEND: True, BLEND_EQUATION: (moderngl.MAX,) * 2}
