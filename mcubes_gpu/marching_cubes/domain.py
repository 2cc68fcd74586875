"""The part of the grid in which a surface is made, if that is not the whole grid.

The domain is the cells that have no gap at a corner. Its end is like the grid's border: the surface
stops there, or is capped there if it is closed. shaders/marching_cubes/domain.glsl has the masks.
"""

import math
from collections.abc import Hashable

from mcubes_gpu.gl import Arena, Defines, Inputs, Pass
from mcubes_gpu.samples.texture import VolumeTexture


class Domain:
    def __init__(
        self, arena: Arena, samples: VolumeTexture, word_counts: tuple[int, int, int]
    ) -> None:
        self._samples, self._words = samples, math.prod(word_counts)
        x, y, z = word_counts
        self._rows = x * (y + 2) * (z + 2)  # the cells around the box count too
        self.defines: Defines = {"DOMAIN": 1, "CLOSED": int(samples.source.closed)}
        self.inputs: Inputs = {"domain_interior": arena.array(self._words, components=4)}
        self._outputs = {"interior": self.inputs["domain_interior"]}
        if not samples.source.closed:
            self._outputs["kept"] = arena.array(self._words, components=4)
            self.inputs = {**self.inputs, "domain_kept": self._outputs["kept"]}
        self._found_for: Hashable = None

    def refresh(self, inputs: Inputs) -> None:
        """Bring the masks up to date with the samples."""
        samples, device = self._samples, self._samples.device
        if self._found_for == samples.contents:
            return
        self._found_for = None  # in case this is interrupted
        defines = {**samples.defines, **self.defines}
        with device.arena() as arena:
            inputs = {**inputs, "rows": (rows := arena.array(self._rows))}
            code = Pass("marching_cubes/domain_rows.pass.glsl", defines)
            device.run(code, self._rows, inputs, {"row": rows})
            code = Pass("marching_cubes/domain_masks.pass.glsl", defines)
            device.run(code, self._words, inputs, self._outputs)
        self._found_for = samples.contents
