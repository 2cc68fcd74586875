"""A box of a source on the GPU, classified: samples, sign words and the triangles' pyramid."""

import math
from collections.abc import Hashable

from mcubes_gpu.core.box import Box, box_of, grown, overlap, shape_of, slices
from mcubes_gpu.core.errors import TooLargeError, dimensions
from mcubes_gpu.gl.context import Capabilities
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import ARRAY_WIDTH
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.marching_cubes.placement import Placement
from mcubes_gpu.marching_cubes.table import case_table
from mcubes_gpu.parallel.pyramid import MAX_DRAWN_VERTICES, SATURATED, Pyramid
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.blur import blur, reach
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.texture import VolumeTexture, texel_counts

WORD_CELLS = 31  # as in shaders/marching_cubes/words.glsl
MAX_SURFACE_TRIANGLES = MAX_DRAWN_VERTICES // 3
_NEVER = object()


class Classifier:
    """The stages that come before any drawing. Each reruns only when what it reads has changed."""

    def __init__(self, device: Device, source: Source, box: Box) -> None:
        self.device, self.source, self.box = device, source, box
        check_limits(device.capabilities, source, box)
        self.size, word_counts = shape_of(box)[::-1], _word_counts(box)
        self.words = math.prod(word_counts)

        self.arena = device.arena()
        try:
            self.samples = VolumeTexture(self.arena, window(source, box), source.dtype)
            self.placement = Placement(self.arena, source.grid)
            self.pyramid = Pyramid(device, self.arena, self.words, vertices_per_output=3)
            self.inputs = {
                **self.samples.inputs,
                **self.placement.inputs,
                **self.pyramid.inputs,
                "signs": self.arena.array(self.words),
                "case_table": self.arena.array_of(case_table().reshape(-1, 4)),
                "word_counts": word_counts,
                "grid_size": self.size,
                "grid_start": [cut.start for cut in slices(box, self.samples.box)[::-1]],
            }
        except TooLargeError as error:
            self.arena.release()
            raise TooLargeError(
                f"A {source.grid} grid is beyond the device's limits. {error} Use a smaller grid."
            ) from None
        self.defines = self.samples.defines | self.placement.defines
        self.revision = 0  # counts the classifications
        self._summed = 0
        self._filled: Hashable = _NEVER
        self._classified: Hashable = _NEVER

    def evaluate(self, settings: Settings) -> None:
        """Bring the samples up to date."""
        wanted = self.source.depends_on(settings)
        if wanted != self._filled:
            self.forget()
            self._fill(settings)
            self._filled = wanted

    def _fill(self, settings: Settings) -> None:
        if not any(self.source.blur):
            self.source.fill(self.device, self.samples, settings)
            return
        with self.device.arena() as arena:
            scratch = VolumeTexture(arena, self.samples.box, self.samples.dtype)
            self.source.fill(self.device, scratch, settings)
            blur(self.device, scratch, self.samples, self.source.blur)

    def classify(self, settings: Settings) -> None:
        """Bring the sign words up to date, and the samples before them."""
        self.evaluate(settings)
        wanted = (settings.level, settings.inside)
        if wanted != self._classified:
            self.inputs |= self.source.threshold(settings)
            signs = self.device.program(
                "marching_cubes/classify.comp.glsl", defines=self.samples.defines
            )
            self.device.run(signs, self.words, self.inputs)
            self._classified = wanted
            self.revision += 1

    def sum_triangles(self) -> None:
        """Bring the pyramid up to date with the sign words."""
        if self._summed != self.revision:
            self._count({})

    def sum_vertices(self, vertices: Pyramid) -> None:
        """Build a pyramid over the words' vertices. The one over triangles comes with it."""
        inputs = vertices.inputs
        self._count({"vertex_nodes": inputs["hp_nodes"], "vertex_totals": inputs["hp_totals"]})
        vertices.reduce()

    def _count(self, vertices: Inputs) -> None:
        defines = {"COUNT_VERTICES": int(bool(vertices))}
        count = self.device.program("marching_cubes/count.comp.glsl", defines=defines)
        self.pyramid.build(count, {**self.inputs, **vertices})
        self._summed = self.revision

    def triangle_count(self) -> int:
        """Read back the number of triangles. This waits for the GPU."""
        self.sum_triangles()
        total = self.pyramid.total()
        if total > MAX_SURFACE_TRIANGLES:
            raise TooLargeError(
                f"The surface has {'over ' * (total == SATURATED)}{total:,} triangles, and the "
                f"limit is {MAX_SURFACE_TRIANGLES:,}. Use a smaller grid."
            )
        return total

    def forget(self) -> None:
        """Make every stage run again."""
        self._filled = self._classified = _NEVER

    def release(self) -> None:
        self.arena.release()


def whole_box(source: Source, closed: bool) -> Box:
    """All the samples, and for a closed surface a layer of outside ones around them."""
    return grown(box_of(source.grid.shape), [int(bool(closed))] * 3)


def margins(source: Source) -> list[int]:
    """How far beyond a box its mesh looks: a step for the normals, and the blur's reach."""
    return [1 + reach(sigma) for sigma in source.blur]


def window(source: Source, box: Box) -> Box:
    """The samples that `box` needs. Each keeps its place in a texel, and so its exact value."""
    first, second, last = overlap(grown(box, margins(source)), box_of(source.grid.shape))
    return first, second, range(last.start - last.start % 4, last.stop)


def _word_counts(box: Box) -> tuple[int, int, int]:
    z, y, x = shape_of(box)
    return -(-x // WORD_CELLS), y, z


def check_limits(device: Capabilities, source: Source, box: Box) -> None:
    shape = shape_of(window(source, box))
    beyond = f"A {dimensions(shape)} grid is beyond the limits of {device.renderer}"
    if max(texel_counts(shape, source.dtype)) > device.texture_3d_side:
        side = device.texture_3d_side
        largest = dimensions((side, side, side * 16 // source.dtype.itemsize))
        raise TooLargeError(f"{beyond}, whose 3D textures reach {largest}. Use a smaller grid.")
    max_words = min(device.texture_side, 1 << 16) * ARRAY_WIDTH // 3  # for the directory's sake
    if math.prod(_word_counts(box)) > max_words:
        cells = f"{max_words * WORD_CELLS / 1e9:.1f} billion cells"
        raise TooLargeError(f"{beyond}, which can index about {cells}. Use a smaller grid.")
