"""How much work and memory a device is given at once.

A software renderer is quickest when each step fits a CPU's cache. A GPU is quickest when it is
asked seldom, so its sizes are as large as its limits and its memory allow. No size changes a
surface, though bricks change the order of its vertices and faces.
"""

from dataclasses import dataclass, replace

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.context import Capabilities
from mcubes_gpu.gl.raw import Raw

GROUP_SIZE = 256  # invocations in a compute shader's work group
SUBMISSION = 1 << 24  # invocations or triangles at a time, to keep a driver's watchdog quiet

_MB = 1 << 20
_MIN_MEMORY = 64 * _MB
_MAX_TRANSFER = 120 * _MB  # within the storage blocks of most GPUs, and short enough for Ctrl-C
_HOST_SHARE = 4  # a GPU whose driver names no figure is taken to have a quarter of the host's
_FREE_KILOBYTES = {"GL_NVX_gpu_memory_info": 0x9049, "GL_ATI_meminfo": 0x87FC}


@dataclass(frozen=True)
class Sizes:
    """The defaults are those of a software renderer."""

    slab: int = 1 << 19  # invocations in one dispatch
    # The most where a user's code has loops, whose cost may leap with a place or a parameter.
    looping_slab: int = 1 << 20
    slab_bytes: int = 16 * _MB  # of one output that a dispatch writes to a buffer
    inline_invocations: int = 0  # the most in a pass that `Device.small_job` runs inline
    range: int = 1 << 19  # vertices, faces or other rows that are made and read back at once
    upload_bytes: int = 8 * _MB  # of samples that are uploaded at once
    repacks: bool = False  # whether a pass pads and transposes them, and not NumPy
    top_tiers: int = 5  # of a pyramid, which one pass builds by a long loop
    draw_triangles: int = SUBMISSION  # in one draw command
    draw_cells: int = 1 << 22  # in one draw of the geometry shader
    # These first commands are short and are submitted one by one, so that a software renderer
    # rasterises one while it shades the next.
    short_draws: int = 32
    whole_bytes: int = 200 * _MB  # of samples: a larger source is meshed in bricks
    brick_bytes: int | None = None  # None keeps to the blocks in which the source is read
    spare_bytes: int = 256 * _MB  # of textures and buffers that are kept for reuse


CACHE_SIZES = Sizes()


def sizes_for(capabilities: Capabilities, gl: Raw) -> Sizes:
    """The sizes for the device whose context is current."""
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
    """The sizes for a GPU with that many bytes free, before its limits are applied."""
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
    """The bytes that a GPU can give us. If that proves too many, bricks are halved."""
    for extension, name in _FREE_KILOBYTES.items():
        if extension in capabilities.extensions and (kilobytes := gl.integers(name)[0]) > 0:
            return 1024 * kilobytes
    import psutil

    return psutil.virtual_memory().total // _HOST_SHARE
