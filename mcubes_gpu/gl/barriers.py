"""Memory barriers, which order a compute shader's stores against the work around them.

One follows each dispatch, and one precedes it after other work, which may still be reading.
"""

import moderngl

AFTER_TEXTURES = (
    moderngl.TEXTURE_FETCH_BARRIER_BIT
    | moderngl.SHADER_IMAGE_ACCESS_BARRIER_BIT
    | moderngl.TEXTURE_UPDATE_BARRIER_BIT
)
AFTER_BUFFERS = (
    moderngl.SHADER_STORAGE_BARRIER_BIT
    | moderngl.COMMAND_BARRIER_BIT
    | moderngl.VERTEX_ATTRIB_ARRAY_BARRIER_BIT
    | moderngl.ELEMENT_ARRAY_BARRIER_BIT
    | moderngl.BUFFER_UPDATE_BARRIER_BIT
    | moderngl.PIXEL_BUFFER_BARRIER_BIT
    | moderngl.TRANSFORM_FEEDBACK_BARRIER_BIT
)


class Barriers:
    """A context's barriers. None is needed before OpenGL 4.3, where no shader stores anything."""

    def __init__(self, ctx: moderngl.Context, has_compute: bool) -> None:
        self._ctx, self._has_compute = ctx, has_compute
        self._has_other_work = True

    def note_other_work(self) -> None:
        """Record a draw, a copy, or anything that a caller may have issued."""
        self._has_other_work = True

    def wait_for_other_work(self) -> None:
        """Have the GPU finish that work before what follows. The host does not wait."""
        if self._has_other_work and self._has_compute:
            self._ctx.memory_barrier(AFTER_TEXTURES | AFTER_BUFFERS)
        self._has_other_work = False
