"""The few OpenGL functions and constants that moderngl does not offer, or not on 4.1."""

import ctypes
from typing import Any

import moderngl

from mcubes_gpu.gl.loader import PROTOTYPE, lookup_of

DRAW_FRAMEBUFFER, READ_FRAMEBUFFER, COLOR_ATTACHMENT0 = 0x8CA9, 0x8CA8, 0x8CE0
DRAW_FRAMEBUFFER_BINDING, COLOR_BUFFER_BIT = 0x8CA6, 0x4000
PIXEL_PACK_BUFFER, PIXEL_UNPACK_BUFFER = 0x88EB, 0x88EC
DRAW_INDIRECT_BUFFER, DISPATCH_INDIRECT_BUFFER, TRANSFORM_FEEDBACK_BUFFER = 0x8F3F, 0x90EE, 0x8C8E
TEXTURE0, TEXTURE_2D, TEXTURE_3D, TEXTURE_BUFFER = 0x84C0, 0x0DE1, 0x806F, 0x8C2A
_TEXTURE_SIDES = (0x1000, 0x1001, 0x8071)
INT, R32UI, RGBA32UI = 0x1404, 0x8236, 0x8D70
UNSIGNED = {1: 0x1401, 2: 0x1403, 4: 0x1405}  # types, by size in bytes
INTEGER_FORMATS = {1: 0x8D94, 2: 0x8228, 4: 0x8D99}  # formats, by number of components
MAX_IMAGE_UNITS, MAX_TEXTURE_BUFFER_SIZE = 0x8F38, 0x8C2B
MAX_COMPUTE_WORK_GROUP_COUNT, MAX_SHADER_STORAGE_BLOCK_SIZE = 0x91BE, 0x90DE

# An argument is an int (i), or as wide as a pointer (p).
_ARGUMENTS = {
    "ActiveTexture": "i",
    "BeginQuery": "ii",
    "BeginTransformFeedback": "i",
    "BindBuffer": "ii",
    "BindBufferBase": "iii",
    "BindBufferRange": "iiipp",
    "BindFramebuffer": "ii",
    "BindSampler": "ii",
    "BindTexture": "ii",
    "BindVertexArray": "i",
    "BlendEquationSeparatei": "iii",
    "BlendFuncSeparatei": "iiiii",
    "BlitFramebuffer": "iiiiiiiiii",
    "BufferSubData": "ippp",
    "ClipControl": "ii",
    "ColorMaski": "iiiii",
    "DeleteFramebuffers": "ip",
    "DeleteQueries": "ip",
    "DeleteTextures": "ip",
    "DepthMask": "i",
    "Disable": "i",
    "Disablei": "ii",
    "DispatchCompute": "iii",
    "DispatchComputeIndirect": "p",
    "DrawArrays": "iii",
    "DrawArraysIndirect": "ip",
    "DrawElementsIndirect": "iip",
    "Enable": "i",
    "Enablei": "ii",
    "EndQuery": "i",
    "EndTransformFeedback": "",
    "Finish": "",
    "Flush": "",
    "FramebufferTexture": "iiii",
    "FrontFace": "i",
    "GenFramebuffers": "ip",
    "GenQueries": "ip",
    "GenTextures": "ip",
    "GetInteger64v": "ip",
    "GetIntegeri_v": "iip",
    "GetIntegerv": "ip",
    "GetQueryObjectui64v": "iip",
    "GetTexLevelParameteriv": "iiip",
    "IsEnabled": "i",
    "PixelStorei": "ii",
    "PolygonMode": "ii",
    "Scissor": "iiii",
    "TexBuffer": "iii",
    "TexSubImage2D": "iiiiiiiip",
    "TexSubImage3D": "iiiiiiiiiip",
    "UseProgram": "i",
    "Viewport": "iiii",
}
_TYPES = {"i": ctypes.c_int, "p": ctypes.c_void_p}


class Raw:
    """OpenGL functions from moderngl's own loader: `Raw(ctx).Flush()` calls glFlush.

    These calls release the GIL, which moderngl's do not.
    """

    def __init__(self, ctx: moderngl.Context) -> None:
        self._load = lookup_of(ctx.mglo._context)
        self._result = (ctypes.c_int * 4)()

    def __getattr__(self, name: str) -> Any:
        result = ctypes.c_bool if name == "IsEnabled" else None
        prototype = PROTOTYPE(result, *(_TYPES[kind] for kind in _ARGUMENTS[name]))
        function = prototype(self._load(f"gl{name}"))
        setattr(self, name, function)  # cached
        return function

    def integers(self, name: int, count: int = 1) -> list[int]:
        self.GetIntegerv(name, self._result)
        return self._result[:count]

    def indexed(self, name: int, index: int) -> int:
        self.GetIntegeri_v(name, index, self._result)
        return int(self._result[0])

    def long_integer(self, name: int) -> int:
        self.GetInteger64v(name, ctypes.byref(result := ctypes.c_int64()))
        return result.value

    def volume_size(self) -> tuple[int, ...]:
        """Return the size of the 3D texture on the active unit."""

        def side(name: int) -> int:
            self.GetTexLevelParameteriv(TEXTURE_3D, 0, name, self._result)
            return int(self._result[0])

        return tuple(map(side, _TEXTURE_SIDES))

    def generate(self, kind: str) -> int:
        """Create an object and return its name. `kind` is Textures, Framebuffers or Queries."""
        getattr(self, f"Gen{kind}")(1, self._result)
        return int(self._result[0])

    def delete(self, kind: str, name: int) -> None:
        getattr(self, f"Delete{kind}")(1, ctypes.byref(ctypes.c_int(name)))
