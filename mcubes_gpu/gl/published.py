"""An array that a caller's own shaders can read, with no uniform set."""

import moderngl

from mcubes_gpu.core import TooLargeError
from mcubes_gpu.gl import raw, state
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.passes.definition import Pass
from mcubes_gpu.gl.program import set_unit

UNIT = 15  # the last unit that every stage has, so the least likely to be in use


class Published:
    """An array on a fixed texture unit, which shaders declare with shaders/gl/published.glsl.

    Before GLSL 4.20 a shader cannot name a unit, and reads unit 0. There it gets a copy as a buffer
    texture, which displaces no 2D or 3D texture and is affected by no sampler object.
    """

    def __init__(self, device: Device, arena: Arena, array: moderngl.Texture) -> None:
        self._device, self._array = device, array
        self._copy: moderngl.Buffer | None = None
        if not device.capabilities.has_compute:
            if array.width * array.height > device.gl.integers(raw.MAX_TEXTURE_BUFFER_SIZE)[0]:
                raise TooLargeError("This is more than the device's buffer textures can hold.")
            self._copy = arena.buffer(16 * array.width * array.height)
            self._texture = device.gl.generate("Textures")
        self.defines = {"HP_UNIT": UNIT, "HP_AS_BUFFER": int(self._copy is not None)}

    def update(self) -> None:
        if self._copy is not None:
            array, outputs = self._array, {"texel": self._copy}
            length = array.width * array.height
            self._device.run(Pass("gl/copy.pass.glsl"), length, {"array": array}, outputs)

    def bind(self, uniform: object = None) -> None:
        """Bind the array. Point `uniform`, if given, away from unit 0, which may be in use."""
        gl = self._device.gl
        with state.scoped(gl, {state.ACTIVE_TEXTURE: None}):
            if self._copy is None:
                self._array.use(UNIT)
                gl.BindSampler(UNIT, 0)
                return
            for unit in (0, UNIT):
                gl.ActiveTexture(raw.TEXTURE0 + unit)
                gl.BindTexture(raw.TEXTURE_BUFFER, self._texture)
            gl.TexBuffer(raw.TEXTURE_BUFFER, raw.RGBA32UI, self._copy.glo)
        if uniform is not None:
            set_unit(uniform, UNIT)

    def release(self) -> None:
        if self._copy is not None:
            self._device.gl.delete("Textures", self._texture)
            self._copy = None
