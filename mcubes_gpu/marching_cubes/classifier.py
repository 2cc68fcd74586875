"""Classification: from samples to sign words, and from those to a pyramid of triangle counts.

As in Dyken et al. (2008), but a leaf of the pyramid is a word of 31 cells, not one cell.
"""

import math
from collections.abc import Hashable

from mcubes_gpu.core import Box, TooLargeError, dimensions
from mcubes_gpu.core.box import shape_of, slices
from mcubes_gpu.gl import Arena, Capabilities, Outputs, Pass
from mcubes_gpu.marching_cubes.placement import Placement
from mcubes_gpu.marching_cubes.table import case_table
from mcubes_gpu.parallel.pyramid import MAX_DRAWN_VERTICES, SATURATED, Pyramid
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.texture import VolumeTexture, texel_counts
from mcubes_gpu.sources.threshold import threshold

WORD_CELLS = 31  # as in shaders/marching_cubes/words.glsl
MAX_SURFACE_TRIANGLES = MAX_DRAWN_VERTICES // 3


class Classifier:
    """The cells of `box`, at one level. Each stage reruns only when what it reads has changed."""

    def __init__(self, arena: Arena, samples: VolumeTexture, box: Box) -> None:
        self.samples, self.box = samples, box
        self.device, self.source = samples.device, samples.source
        self.size, word_counts = shape_of(box)[::-1], _word_counts(box)
        self.words = math.prod(word_counts)
        self.placement = Placement(arena, self.source.grid)
        self.pyramid = Pyramid(self.device, arena, self.words)
        self.inputs = {
            **samples.inputs,
            **self.placement.inputs,
            **self.pyramid.inputs,
            "signs": arena.array(self.words),
            "case_table": self.device.constant(case_table),
            "word_counts": word_counts,
            "grid_size": self.size,
            "grid_start": [cut.start for cut in slices(box, samples.box)[::-1]],
        }
        self.defines = samples.defines | self.placement.defines
        self.revision = 0  # counts the classifications
        self._summed = 0
        self._classified: Hashable = None

    def classify(self, settings: Settings) -> None:
        """Bring the sign words up to date, and the samples before them."""
        device, samples, level, inside = self.device, self.samples, settings.level, settings.inside
        samples.refresh(settings)
        if (wanted := (samples.contents, level, inside)) != self._classified:
            self._classified = None  # in case this is interrupted
            self.inputs |= threshold(samples.dtype, self.source.encoding(settings), level, inside)
            code = Pass("marching_cubes/classify.pass.glsl", samples.defines)
            device.run(code, self.words, self.inputs, {"word_signs": self.inputs["signs"]})
            self._classified = wanted
            self.revision += 1

    def sum_triangles(self) -> None:
        """Bring the pyramid up to date with the sign words."""
        if self._summed != self.revision:
            self._count({})

    def sum_vertices(self, vertices: Pyramid) -> None:
        """Build a pyramid over the words' vertices. The one over triangles comes with it."""
        self._count(vertices.base("vertex"))
        vertices.reduce()

    def _count(self, vertices: Outputs) -> None:
        defines = {"COUNT_VERTICES": 1 if vertices else 0}
        self.pyramid.build(Pass("marching_cubes/count.pass.glsl", defines), self.inputs, vertices)
        self._summed = self.revision

    def triangle_count(self) -> int:
        """Read back the number of triangles. This waits for the GPU."""
        self.sum_triangles()
        total = self.pyramid.total()
        if total > MAX_SURFACE_TRIANGLES:
            raise TooLargeError(
                f"The surface has {'over ' if total == SATURATED else ''}{total:,} triangles, and "
                f"the limit is {MAX_SURFACE_TRIANGLES:,}. Use a smaller grid."
            )
        return total


def check_limits(device: Capabilities, source: Source, box: Box) -> None:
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
