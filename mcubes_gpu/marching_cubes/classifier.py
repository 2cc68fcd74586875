"""Classification: from samples to sign words, and from those to a pyramid of triangle counts.

A sample's sign says whether it is inside. A sign word holds the signs of 32 samples along a row,
which are the corners of 31 cells. The method is that of Dyken et al. (2008), except that each
leaf of the pyramid counts the triangles of a whole word's cells, and not of one cell.
"""

import functools
import math
from collections.abc import Hashable

import moderngl
import numpy as np

from mcubes_gpu.core import Box, TooLargeError, dimensions
from mcubes_gpu.core.box import shape_of, slices
from mcubes_gpu.gl import Arena, Capabilities, Counted, Defines, Inputs, Pass, Replay, Scatter
from mcubes_gpu.marching_cubes.blocks import Blocks
from mcubes_gpu.marching_cubes.domain import Domain
from mcubes_gpu.marching_cubes.placement import Placement
from mcubes_gpu.marching_cubes.table import case_table
from mcubes_gpu.parallel.pyramid import MAX_DRAWN_VERTICES, SATURATED, Pyramid
from mcubes_gpu.samples.sampled_grid import SampledGrid
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, Settings
from mcubes_gpu.samples.texture import VolumeTexture, texel_counts
from mcubes_gpu.samples.threshold import threshold

WORD_CELLS = 31  # as in shaders/marching_cubes/words.glsl
MIN_WORDS_TO_SKIP = 1 << 16  # fewer words are quicker to classify than to list
MAX_SURFACE_TRIANGLES = MAX_DRAWN_VERTICES // 3
_COUNT = "marching_cubes/count.pass.glsl"
_ROOM_STEPS = 16  # the number of sizes that a mesh's scratch memory comes in


class Classifier:
    """Classifies the cells of `box` at one level. A stage reruns only when its inputs change."""

    def __init__(self, arena: Arena, samples: VolumeTexture, box: Box) -> None:
        self.samples, self.box = samples, box
        self.device = samples.device
        self.size, word_counts = shape_of(box)[::-1], _word_counts(box)
        self.words = math.prod(word_counts)
        self.placement = Placement(arena, self.source.grid)
        self.pyramid = Pyramid(self.device, arena, self.words)
        self.inputs = {
            **samples.inputs,
            **self.placement.inputs,
            **self.pyramid.inputs,
            "case_table": self.device.constant(case_table),
            "word_counts": word_counts,
            "grid_size": self.size,
            "grid_start": [cut.start for cut in slices(box, samples.box)[::-1]],
        }
        self.topology = DEFAULT_TOPOLOGY  # the indexed mesh's, from the last settings
        self.revision = 0  # counts the classifications
        self._arena, self._summed, self._signs = arena, 0, arena.array(self.words)
        self._bordered = 0
        self._classifying, self._summing = Replay(self.device), Replay(self.device)
        self.threshold: Inputs = {}  # the inputs that change with the level
        self._classified: tuple[Hashable, ...] = (None,)
        self._listed: Counted | None = None  # the words that were classified, if not all
        self.domain: Domain | None = None  # set if only some of the cells may hold surface

    @property
    def source(self) -> SampledGrid:
        return self.samples.source

    @property
    def word_defines(self) -> Defines:
        """The defines of a shader that finds the word of a leaf of the pyramid."""
        return {} if self._listed is None else {"LISTED": 1}

    @property
    def cell_defines(self) -> Defines:
        """The defines of a shader that counts or finds the triangles or the vertices of a word."""
        return {**self.word_defines, **(self.domain.defines if self.domain else {})}

    @property
    def defines(self) -> Defines:
        """The defines of a shader that places vertices."""
        return {**self.samples.defines, **self.placement.defines, **self.cell_defines}

    @property
    def layout(self) -> Hashable:
        """A key for replays. It follows `defines` and all the `inputs` except `threshold`."""
        words = self.inputs["signs"], self.inputs.get("listed_words")
        return self.samples.nodes, self.domain, self._listed, words

    def classify(self, settings: Settings, every_word: bool = False, meshing: bool = False) -> None:
        """Bring the sign words up to date, and the samples before them.

        Once the same samples have had two levels, they will likely have more. From then on, only
        the words near the surface are listed and classified, unless the caller needs `every_word`.
        For `meshing`, the list's length is read back, since it sizes the scratch memory.
        """
        samples, level, inside = self.samples, settings.level, settings.inside
        self.topology = settings.topology
        samples.refresh(settings)
        wanted = (samples.contents, level, inside)
        wrong_list = self._listed and (every_word or (meshing and not self._listed.is_known))
        if wanted == self._classified and not wrong_list:
            return
        may_skip = samples.contents == self._classified[0] or samples.nodes is not None
        self._classified, self._listed = (None,), None  # in case this is interrupted
        self.threshold = threshold(samples.dtype, self.source.encoding(settings), level, inside)
        self.inputs |= self.threshold
        self.inputs |= {} if samples.nodes is None else samples.nodes.inputs
        has_gaps, is_cut = samples.gap_levels.include(level), self.source.grid.cut is not None
        self.domain = self._domain if has_gaps or is_cut else None
        if self.domain:
            self.threshold = {**self.threshold, "has_gaps": has_gaps}
            self.inputs |= {**self.domain.inputs, **self.threshold}
            self.domain.refresh(self.inputs, self.defines, settings)
        # A block that is all inside has a cap if a cut passes through it.
        if may_skip and not is_cut and not every_word and self.words >= MIN_WORDS_TO_SKIP:
            self._listed = self._blocks.list_words(self.inputs, read_back=meshing)
        self.inputs |= self._blocks.inputs if self._listed else {"signs": self._signs}
        self._classifying.run(self.layout, self._write_signs, self.threshold)
        self._classified = wanted
        self.revision += 1

    def _write_signs(self) -> None:
        defines = {**self.samples.defines, **self.cell_defines}
        code = Pass("marching_cubes/classify.pass.glsl", defines)
        if self._listed is None:
            self.device.run(code, self.words, self.inputs, {"word_signs": self._signs})
        else:
            scattered = {"listed_signs": Scatter(self._blocks.inputs["signs"])}
            self.device.run(code, self._listed, self.inputs, scattered)

    @functools.cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self._arena, self.samples, _word_counts(self.box))

    @functools.cached_property
    def _domain(self) -> Domain:
        return Domain(self._arena, self.samples, _word_counts(self.box))

    @property
    def room_for_leaves(self) -> int:
        """The number of leaves in use, rounded up so that the memory pool sees few sizes."""
        if self._listed is None:
            return self.words
        step = -(-self.words // _ROOM_STEPS)
        return min(self.words, (self._listed.most // step + 1) * step)

    def sum_triangles(self) -> None:
        if self._summed != self.revision:
            self._summing.run(self.layout, self._sum_triangles)
            self._summed = self.revision

    def _sum_triangles(self) -> None:
        self.pyramid.build(Pass(_COUNT, self.cell_defines), self.inputs, leaves=self._listed)

    def sum_mesh(self, triangles: Pyramid, vertices: Pyramid, defines: Defines) -> None:
        """Build one pyramid over the words' triangles and another over their vertices."""
        triangles.build(Pass(_COUNT, defines), self.inputs, leaves=self._listed, twin=vertices)
        if triangles is self.pyramid:
            self._summed = self.revision

    def sum_cells(self, pyramid: Pyramid, defines: Defines = {}) -> None:
        """Build a pyramid over the words' cells that hold surface."""
        code = Pass("marching_cubes/count_cells.pass.glsl", {**self.cell_defines, **defines})
        pyramid.build(code, self.inputs, leaves=self._listed)

    def surface_cell_share(self) -> float:
        """Read back the share of the cells that hold surface. This waits for the GPU."""
        with self.device.arena() as arena:
            self.sum_cells(cells := Pyramid(self.device, arena, self.room_for_leaves))
            return cells.total() / math.prod(side - 1 for side in self.size)

    def border(self) -> Inputs:
        """Find on the GPU whether the surface is open. Every word must have been classified.

        In the inputs returned, `stamped` holds `stamp` if a sample on the border is inside, or if
        the surface reaches the end of its domain.
        """
        inputs = {"stamped": self._stamped, "stamp": self.revision}
        if self._bordered != self.revision:
            code = Pass("marching_cubes/border.pass.glsl", self.cell_defines)
            rows = math.prod(self.size[1:])
            self.device.run(code, rows, self.inputs | inputs, {"mark": Scatter(self._stamped)})
            self._bordered = self.revision
        return inputs

    @functools.cached_property
    def _stamped(self) -> moderngl.Texture:
        return self._arena.array_of(np.zeros((1, 1), np.uint32))

    def triangle_count(self) -> int:
        """Read back the number of triangles, by the case table. This waits for the GPU."""
        self.sum_triangles()
        return within_limit(self.pyramid.total())


def within_limit(triangles: int) -> int:
    if triangles > MAX_SURFACE_TRIANGLES:
        raise TooLargeError(
            f"The surface has {'over ' if triangles >= SATURATED else ''}{triangles:,} triangles, "
            f"and the limit is {MAX_SURFACE_TRIANGLES:,}. Use a smaller grid."
        )
    return triangles


def check_limits(device: Capabilities, source: SampledGrid, box: Box) -> None:
    """Refuse a box whose samples or words no texture could hold, before anything is allocated."""
    shape = shape_of(source.with_halo(box))
    beyond = f"A {dimensions(shape)} grid is beyond the limits of {device.renderer}"
    if max(texel_counts(shape, source.dtype)) > device.texture_3d_side:
        side = device.texture_3d_side
        largest = dimensions((side, side, side * 16 // source.dtype.itemsize))
        raise TooLargeError(f"{beyond}, whose 3D textures reach {largest}. Use a smaller grid.")
    max_words = device.scatter_length // 3  # three vertex offsets each
    if math.prod(_word_counts(box)) > max_words:
        cells = f"{max_words * WORD_CELLS / 1e9:.1f} billion cells"
        raise TooLargeError(f"{beyond}, which can index about {cells}. Use a smaller grid.")


def _word_counts(box: Box) -> tuple[int, int, int]:
    z, y, x = shape_of(box)
    return -(-x // WORD_CELLS), y, z
