"""Signposts, which let a walk skip the top of a HistoPyramid.

Neighbouring outputs share most of their way down. So the outputs are cut into equal blocks, and a
block's signpost names the lowest node that holds all of it. The GPU picks the blocks' length, from
the total, so that any surface fits.
"""

from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.parallel.pyramid import Pyramid


class Signposts:
    def __init__(self, device: Device, arena: Arena, pyramid: Pyramid) -> None:
        self._device = device
        bits = max(1, pyramid.tier_sizes[-2].bit_length())  # about one for each lowest node
        self._count = 1 << bits
        self.inputs: Inputs = {
            **pyramid.inputs,
            "signposts": arena.array(self._count, components=4),
            "signpost_bits": bits,
        }

    def build(self) -> None:
        """Call after each build of the pyramid, before shaders/parallel/follow.glsl is used."""
        program = self._device.program("parallel/signposts.comp.glsl")
        self._device.run(program, self._count, self.inputs)
