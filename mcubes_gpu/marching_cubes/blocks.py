"""Listing the words near a surface, so that a new level need visit no others.

Each block keeps its least and greatest sample, as in Liu et al., "Parallel Marching Blocks" (2016).
A level can pass through only those blocks that hold it between the two.
"""

import math
from collections.abc import Hashable

from mcubes_gpu.gl import Arena, Counted, Inputs, Pass
from mcubes_gpu.parallel.selection import Selection, mask_count
from mcubes_gpu.sources.texture import VolumeTexture

_BLOCK_SIDE = 4  # as in shaders/marching_cubes/blocks.glsl


class Blocks:
    """Of a grid with `word_counts` words."""

    def __init__(
        self, arena: Arena, samples: VolumeTexture, word_counts: tuple[int, int, int]
    ) -> None:
        self._samples, self._device = samples, samples.device
        x, y, z = word_counts
        self._counts = (x, -(-y // _BLOCK_SIDE), -(-z // _BLOCK_SIDE))
        self._ranges = arena.array(math.prod(self._counts), components=2)
        self._mixed = arena.array(mask_count(self._counts))
        self._words = Selection(self._device, arena, word_counts)
        self._most_worth_listing = math.prod(word_counts) // 2  # a listed word costs twice another
        self.inputs: Inputs = {  # for the shaders that are given LISTED
            "listed_words": self._words.entries,
            "signs": arena.array(math.prod(word_counts), components=2),
        }
        self._measured: Hashable = None

    def list_words(self, inputs: Inputs) -> Counted | None:
        """List them, unless they prove too many. `inputs` have the grid, samples and level."""
        samples, run, counts = self._samples, self._device.run, self._counts
        own = {"block_counts": counts, "block_ranges": self._ranges, "mixed_blocks": self._mixed}
        inputs = {**inputs, **own}
        if self._measured != samples.contents:
            self._measured = None  # in case this is interrupted
            code = self._pass("block_ranges" if samples.nodes is None else "coarse_ranges")
            run(code, math.prod(counts), inputs, {"block_range": self._ranges})
            self._measured = samples.contents
        run(self._pass("mixed_blocks"), mask_count(counts), inputs, {"mask": self._mixed})
        needed = self._words.choose(self._pass("needed_words"), inputs)
        if needed.is_known and needed.most > self._most_worth_listing:
            return None
        self._words.write_entries(needed)
        return needed

    def _pass(self, name: str) -> Pass:
        return Pass(f"marching_cubes/{name}.pass.glsl", self._samples.defines)
