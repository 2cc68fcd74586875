"""OpenGL plumbing: contexts, shader composition, memory and passes. Nothing here knows of cubes.

A `Device` wraps one context with its compiled programs and a pool of spare textures. The library's
own context lives on a thread of its own, so it never displaces the one that a caller has current.
"""

from mcubes_gpu.gl.context import GPU_VARIABLE, Capabilities, default_context_kept
from mcubes_gpu.gl.device import Device, hardware_gpus, headless
from mcubes_gpu.gl.glsl import Code, Line, compose, read_text
from mcubes_gpu.gl.memory import ARRAY_WIDTH, Arena, Releasable, read_array
from mcubes_gpu.gl.program import Inputs, Program, Span
from mcubes_gpu.gl.shared import SharedDevice, shared_device
