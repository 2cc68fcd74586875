"""How much work and memory a device is given at once. docs/design.md gives the reasons.

No size changes a surface, though bricks change the order of its vertices and faces.
"""

from dataclasses import dataclass, replace

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.context import Capabilities
from mcubes_gpu.gl.raw import Raw

GROUP_SIZE = 256  # invocations in a compute shader's work group
SUBMISSION = 1 << 24  # the most invocations or triangles at once, for a driver's watchdog

_MB = 1 << 20
_MIN_MEMORY = 64 * _MB
_MAX_TRANSFER = 120 * _MB  # an upload fits most GPUs' storage blocks, and is short for Ctrl-C
_HOST_SHARE = 4  # a GPU that reports no free memory is assumed to have a quarter of the host's
_FREE_KILOBYTES = {"GL_NVX_gpu_memory_info": 0x9049, "GL_ATI_meminfo": 0x87FC}


@dataclass(frozen=True)
class Sizes:
    """The defaults suit a software renderer."""

    slab: int = 1 << 19  # invocations in one dispatch
    # A slab is capped at this if a user's code has loops, whose cost can jump with any input.
    looping_slab: int = 1 << 20
    slab_bytes: int = 16 * _MB  # one buffer output of one dispatch
    inline_invocations: int = 0  # the longest pass that `Device.small_job` runs inline
    range: int = 1 << 19  # vertices, faces or other rows that are made and read back at once
    upload_bytes: int = 8 * _MB  # samples uploaded at once
    repacks: bool = False  # a pass pads and transposes samples, in place of NumPy
    top_tiers: int = 5  # pyramid tiers that are built together, by one pass with a long loop
    draw_triangles: int = SUBMISSION  # triangles in one draw command
    draw_cells: int = 1 << 22  # cells in one draw of the geometry shader
    # This many draw commands come first, are short and are submitted one by one, so that a software
    # renderer rasterises one while it shades the next.
    short_draws: int = 32
    whole_bytes: int = 200 * _MB  # a larger source is meshed in bricks
    brick_bytes: int | None = None  # None uses the blocks in which the source is read
    spare_bytes: int = 256 * _MB  # textures and buffers kept for reuse


CACHE_SIZES = Sizes()


def sizes_for(capabilities: Capabilities, gl: Raw) -> Sizes:
    sizes = CACHE_SIZES if capabilities.software else gpu_sizes(free_memory(capabilities, gl))
    if not capabilities.has_compute:
        # On OpenGL 4.1 every output goes through a small staging buffer, a slab at a time. Large
        # bricks and ranges would save few calls there, and would cost fresh memory.
        return Sizes(
            slab_bytes=4 * _MB,
            top_tiers=sizes.top_tiers,
            short_draws=sizes.short_draws,
            whole_bytes=min(sizes.whole_bytes, CACHE_SIZES.whole_bytes),
            spare_bytes=min(sizes.spare_bytes, CACHE_SIZES.spare_bytes),
        )
    block_bytes = gl.long_integer(raw.MAX_SHADER_STORAGE_BLOCK_SIZE)
    return replace(
        sizes,
        slab=min(sizes.slab, GROUP_SIZE * gl.indexed(raw.MAX_COMPUTE_WORK_GROUP_COUNT, 0)),
        slab_bytes=min(sizes.slab_bytes, block_bytes),
        inline_invocations=1 << 14 if capabilities.renderer.startswith("llvmpipe") else 0,
        # The pass reads each upload as one storage block.
        repacks=sizes.repacks and block_bytes > _MAX_TRANSFER,
    )


def gpu_sizes(memory: int) -> Sizes:
    """Return the sizes for a GPU with `memory` bytes free, before its limits are applied."""
    memory = max(memory, _MIN_MEMORY)
    # Beside its samples, a brick needs room for its pyramids, its mesh and the spare memory.
    brick_bytes, transfer_bytes = min(memory // 3, 1024 * _MB), min(memory // 32, _MAX_TRANSFER)
    return Sizes(
        slab=SUBMISSION,
        slab_bytes=1024 * _MB,
        range=transfer_bytes // 16 // GROUP_SIZE * GROUP_SIZE,
        upload_bytes=transfer_bytes,
        repacks=True,
        top_tiers=4,
        draw_cells=SUBMISSION,
        short_draws=0,
        whole_bytes=brick_bytes,
        brick_bytes=brick_bytes,
        spare_bytes=min(memory // 6, 1024 * _MB),
    )


def free_memory(capabilities: Capabilities, gl: Raw) -> int:
    """Estimate the GPU's free bytes. If the estimate proves too high, bricks are halved."""
    for extension, name in _FREE_KILOBYTES.items():
        if extension in capabilities.extensions and (kilobytes := gl.integers(name)[0]) > 0:
            return 1024 * kilobytes
    import psutil

    return psutil.virtual_memory().total // _HOST_SHARE
