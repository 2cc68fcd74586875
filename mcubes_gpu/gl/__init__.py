"""The OpenGL layer: contexts, shader composition, memory and passes. Start at `Device`."""

from mcubes_gpu.gl.binding import Binding, Inputs, Span
from mcubes_gpu.gl.borrowed import as_stored
from mcubes_gpu.gl.context import (
    GPU_VARIABLE,
    Capabilities,
    adopt_current,
    default_context_kept,
    in_use,
    versions_to_try,
)
from mcubes_gpu.gl.device import COMMAND_BYTES, Device, OpenDevice, hardware_gpus, headless
from mcubes_gpu.gl.glsl import RENAMED, Code, Defines, Line, compose
from mcubes_gpu.gl.material import Material, MaterialProgram
from mcubes_gpu.gl.memory import Arena, Releasable
from mcubes_gpu.gl.painting import Painting
from mcubes_gpu.gl.passes.definition import (
    RUNS,
    Counted,
    Offset,
    Outputs,
    Pass,
    Runs,
    Scatter,
    Tally,
    Texels,
)
from mcubes_gpu.gl.passes.replay import Replay
from mcubes_gpu.gl.passes.rows import run_over_rows, uploaded
from mcubes_gpu.gl.program import Program
from mcubes_gpu.gl.published import Published
from mcubes_gpu.gl.shared import SharedDevice, shared_device
from mcubes_gpu.gl.sizes import CACHE_SIZES, Sizes
from mcubes_gpu.gl.slabs import Slab
from mcubes_gpu.gl.state import (
    ADDING,
    AS_THE_CALLER_BLENDS,
    KEEPING_GREATEST,
    LAYERING,
    OVER,
    GlState,
)
from mcubes_gpu.gl.triton import load_triton_first
