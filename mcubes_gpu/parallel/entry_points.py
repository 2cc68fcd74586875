"""EntryPoints, which let a walk skip the top of a HistoPyramid.

Neighbouring outputs share most of their way down. So the outputs are cut into equal blocks, and a
block's signpost names the lowest node that holds all of it. The GPU picks the blocks' length, from
the total, so that any surface fits.
"""

from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid

_MIN_BLOCK_OUTPUTS = 96


class EntryPoints:
    """At most about one for each of the pyramid's lowest nodes, and fewer if `total` allows."""

    def __init__(
        self, device: Device, arena: Arena, pyramid: Pyramid, total: int = SATURATED
    ) -> None:
        self._device = device
        bits = max(1, min(pyramid.tier_sizes[-2], total // _MIN_BLOCK_OUTPUTS).bit_length())
        self._count = 1 << bits
        self._inputs: Inputs = {
            **pyramid.inputs,
            "entry_points": arena.array(self._count, components=4),
            "entry_point_bits": bits,
        }

    def build(self) -> Inputs:
        """Call after each build of the pyramid. Gives what shaders/parallel/traverse.glsl needs."""
        program = self._device.program("parallel/entry_points.comp.glsl")
        self._device.run(program, self._count, self._inputs)
        return self._inputs
