"""Stream compaction of a box's elements, into a list for later passes to run over."""

import math

import moderngl

from mcubes_gpu.gl import Arena, Counted, Device, Inputs, Pass
from mcubes_gpu.parallel.outputs import EntryPoints
from mcubes_gpu.parallel.pyramid import FAN_OUT, Pyramid

_SPARSITY = 4  # entry points are sized for one selected element in this many


def mask_count(size: tuple[int, int, int]) -> int:
    """Return the number of 32-bit masks in a box, as laid out in shaders/parallel/masks.glsl."""
    return -(-size[0] // 32) * size[1] * size[2]


class Selection:
    """A subset of the elements of a box of `size`, which are numbered with x fastest."""

    def __init__(self, device: Device, arena: Arena, size: tuple[int, int, int]) -> None:
        self._device, self._elements = device, math.prod(size)
        self._pyramid = Pyramid(device, arena, mask_count(size))
        expected = self._elements // _SPARSITY
        self._entry_points = EntryPoints(device, arena, self._pyramid, expected)
        self._masks = arena.array(mask_count(size) + FAN_OUT, components=2)
        self._inputs = {"selection_size": size, "selection_masks": self._masks}

    def choose(self, code: Pass, inputs: Inputs, read_back: bool = False) -> Counted:
        """Select by a pass that is built on shaders/parallel/selection.glsl, and return the count.

        Only a frame leaves the count on the GPU, and only without `read_back`.
        """
        self._pyramid.build(code, {**inputs, **self._inputs}, {"masks": self._masks})
        count = Counted(self._pyramid.inputs["hp_totals"], self._elements)
        if read_back or self._device.submitter.may_wait:
            return count._replace(most=self._pyramid.total(), is_known=True)
        return count

    def new_list(self, arena: Arena) -> moderngl.Texture:
        return arena.array(self._elements + 3)

    def write(self, count: Counted, entries: moderngl.Texture) -> None:
        """List the selected elements' numbers in `entries`, an array from `new_list`."""
        inputs = {**self._entry_points.build(), **self._inputs}
        listing = Pass("parallel/list_selection.pass.glsl")
        self._device.run(listing, count.grouped(4), inputs, {"entries": entries})
