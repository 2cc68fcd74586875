"""Empty-space skipping: a new level visits only the words near the surface.

Each block keeps its minimum and maximum, as in Liu et al., "Parallel Marching Blocks" (2016). The
surface passes only through blocks whose range holds the level.
"""

import math
from collections.abc import Hashable

from mcubes_gpu.gl import Arena, Counted, Inputs, Pass
from mcubes_gpu.parallel.selection import Selection, mask_count
from mcubes_gpu.samples.texture import VolumeTexture

_BLOCK_SIDE = 4  # as in shaders/marching_cubes/blocks.glsl
_MAX_LISTED_SHARE = 0.5  # a listed word costs twice as much as an unlisted one


class Blocks:
    def __init__(
        self, arena: Arena, samples: VolumeTexture, word_counts: tuple[int, int, int]
    ) -> None:
        self._samples, self._device = samples, samples.device
        x, y, z = word_counts
        self._counts = (x, -(-y // _BLOCK_SIDE), -(-z // _BLOCK_SIDE))
        self._ranges = arena.array(math.prod(self._counts), components=2)
        self._mixed = arena.array(mask_count(self._counts))
        self._selection = Selection(self._device, arena, word_counts)
        self._words, self._list_arena = math.prod(word_counts), arena.part()
        self.inputs: Inputs = {}  # the inputs of shaders that define LISTED
        self._measured: Hashable = None

    def list_words(self, inputs: Inputs, read_back: bool) -> Counted | None:
        """List the words near the surface and return their count, or None if there are too many."""
        samples, run, counts = self._samples, self._device.run, self._counts
        own = {"block_counts": counts, "block_ranges": self._ranges, "mixed_blocks": self._mixed}
        inputs = {**inputs, **own}
        if self._measured != samples.contents:
            self._measured = None  # in case this is interrupted
            code = self._pass("block_ranges" if samples.nodes is None else "coarse_ranges")
            run(code, math.prod(counts), inputs, {"block_range": self._ranges})
            self._measured = samples.contents
        run(self._pass("mixed_blocks"), mask_count(counts), inputs, {"mask": self._mixed})
        needed = self._selection.choose(self._pass("needed_words"), inputs, read_back)
        if needed.is_known and needed.most > _MAX_LISTED_SHARE * self._words:
            self.inputs = {}
            self._list_arena.release()  # a mesh of every word needs the room
            return None
        self.inputs = self.inputs or {
            "listed_words": self._selection.new_list(self._list_arena),
            "signs": self._list_arena.array(self._words, components=2),
        }
        self._selection.write(needed, self.inputs["listed_words"])
        return needed

    def _pass(self, name: str) -> Pass:
        return Pass(f"marching_cubes/{name}.pass.glsl", self._samples.defines)
