"""A 3D reaction-diffusion that is simulated, meshed and shaded on the GPU, with nothing read back.

Drag to orbit.
"""

from pathlib import Path

import moderngl
import moderngl_window
import numpy as np
from moderngl_window.scene import OrbitCamera
from pyglm import glm

import mcubes_gpu as mc

GLSL = Path(__file__).parent
SIDE = 64
STEPS = 8  # per frame


class Reaction:
    """A Gray-Scott simulation. The surface reads only `v`, a one-channel texture."""

    def __init__(self, ctx: moderngl.Context) -> None:
        seeds = np.random.default_rng(1).random((SIDE // 4,) * 3) < 0.02
        seeded = seeds.repeat(4, 0).repeat(4, 1).repeat(4, 2)[..., None]
        start = np.where(seeded, (0.4, 0.5), (0.6, 0)).astype(np.float32)
        self.state = ctx.texture3d((SIDE,) * 3, 2, start, dtype="f4")
        self.v = ctx.texture3d((SIDE,) * 3, 1, start[..., 1].copy(), dtype="f4")
        self.outputs = [ctx.buffer(reserve=4 * channels * SIDE**3) for channels in (2, 1)]
        program = ctx.program(
            (GLSL / "react.vert.glsl").read_text(),
            varyings=["next_state", "next_v"],
            varyings_capture_mode="separate",
        )
        self.cells = ctx.vertex_array(program, [])

    def advance(self) -> None:
        for _ in range(STEPS):
            self.state.use(0)
            self.cells.transform(self.outputs, moderngl.POINTS, vertices=SIDE**3)
            self.state.write(self.outputs[0])
        self.v.write(self.outputs[1])


class Coral(moderngl_window.WindowConfig):
    title, gl_version, aspect_ratio = "Reaction-diffusion", (4, 1), None

    def __init__(self, **settings: object) -> None:
        super().__init__(**settings)
        self.camera = OrbitCamera(radius=3.2, angles=(45, -70), fov=40, near=0.1)
        self.reaction = Reaction(self.ctx)
        self.surface = mc.Isosurface(self.reaction.v, 0.2, ctx=self.ctx, bounds=(-1, 1))
        self.material = (GLSL / "coral.frag.glsl").read_text()

    def on_render(self, time: float, frame_time: float) -> None:
        self.reaction.advance()
        self.surface.update()

        self.ctx.clear(0.04, 0.06, 0.09)
        self.camera.projection.update(aspect_ratio=self.wnd.aspect_ratio)
        self.surface.draw(
            self.camera.matrix,
            self.camera.projection.matrix,
            model=glm.rotate(0.2 * time, glm.vec3(0, 1, 0)),
            fragment_shader=self.material,
            uniforms={"eye": self.camera.position},
        )

    def on_mouse_drag_event(self, x: int, y: int, dx: int, dy: int) -> None:
        self.camera.rot_state(dx, dy)

    def on_close(self) -> None:
        self.surface.release()


if __name__ == "__main__":
    Coral.run()
