"""A moderngl backend for Dear ImGui."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

import imgui_bundle
import moderngl
from imgui_bundle import imgui

from mcubes_gpu.gl import Device

_FONT = Path(imgui_bundle.__file__).parent / "assets" / "fonts" / "Roboto" / "Roboto-Regular.ttf"
_FONT_SIZE = 15


class Gui:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._previous, self._context = imgui.get_current_context(), imgui.create_context()
        imgui.set_current_context(self._context)
        self.io = imgui.get_io()
        self.io.set_ini_filename(None)
        self.io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        self.io.fonts.add_font_from_file_ttf(str(_FONT), _FONT_SIZE)
        self._textures: dict[int, moderngl.Texture] = {}
        self._vertices, self._indices = (device.ctx.buffer(reserve=4, dynamic=True) for _ in "vi")

    def reference(self, texture: moderngl.Texture) -> imgui.ImTextureRef:
        """Register a texture, and return the handle that `imgui.image` takes."""
        self._textures[texture.glo] = texture
        return imgui.ImTextureRef(texture.glo)

    def lay_out(
        self, build: Callable[[], None], size: tuple[int, int], scale: float, seconds: float
    ) -> None:
        """Build one frame of widgets. `size` is in pixels, and `scale` is pixels per GUI unit."""
        self.io.display_size = imgui.ImVec2(size[0] / scale, size[1] / scale)
        self.io.display_framebuffer_scale = imgui.ImVec2(scale, scale)
        self.io.delta_time = max(seconds, 1e-4)
        imgui.new_frame()
        build()
        imgui.render()

    def draw(self, screen: moderngl.Framebuffer) -> None:
        """Draw the widgets into `screen`, which must be bound."""
        for texture in imgui.get_platform_io().textures:
            self._update_texture(texture)
        program = self._device.program("viewer/gui.vert.glsl", "viewer/gui.frag.glsl")
        program.bind({"display_size": tuple(self.io.display_size)})
        content = [(self._vertices, "2f 2f 4f1", "position", "uv", "vertex_color")]
        with self._device.canvas.bound(moderngl.BLEND):
            for commands in imgui.get_draw_data().cmd_lists:
                _upload(self._vertices, commands.vtx_buffer, imgui.VERTEX_SIZE)
                _upload(self._indices, commands.idx_buffer, imgui.INDEX_SIZE)
                with program.reading(content, self._indices, imgui.INDEX_SIZE) as array:
                    for command in commands.cmd_buffer:
                        screen.scissor = self._scissor(command.clip_rect)
                        program.bind({"picture": self._textures[command.get_tex_id()]})
                        array.render(moderngl.TRIANGLES, command.elem_count, command.idx_offset)
            screen.scissor = screen.viewport

    def close(self) -> None:
        imgui.destroy_context(self._context)
        if self._previous is not None:
            imgui.set_current_context(self._previous)

    def _scissor(self, clip: imgui.ImVec4) -> tuple[int, int, int, int]:
        scale, height = self.io.display_framebuffer_scale.x, self.io.display_size.y
        box = (clip.x, height - clip.w, max(clip.z - clip.x, 0), max(clip.w - clip.y, 0))
        left, bottom, width, tall = (round(scale * side) for side in box)
        return left, bottom, width, tall

    def _update_texture(self, wanted: imgui.ImTextureData) -> None:
        """Create, update or destroy a texture. ImGui adds glyphs as it meets them."""
        status = imgui.ImTextureStatus
        if wanted.status == status.want_create:
            texture = self._device.ctx.texture((wanted.width, wanted.height), 4)
            wanted.set_tex_id(self.reference(texture).get_tex_id())
        if wanted.status in (status.want_create, status.want_updates):
            self._textures[wanted.tex_id].write(wanted.get_pixels_array())
            wanted.set_status(status.ok)
        elif wanted.status == status.want_destroy and wanted.unused_frames > 0:
            self._textures.pop(wanted.tex_id).release()
            wanted.set_tex_id(0)
            wanted.set_status(status.destroyed)


def _upload(buffer: moderngl.Buffer, vector: Any, item_size: int) -> None:
    size = vector.size() * item_size
    buffer.orphan(max(size, 4))
    buffer.write(ctypes.string_at(vector.data_address(), size))
