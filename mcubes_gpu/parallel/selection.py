"""Listing some of a box's elements, for later passes to run over."""

import math

from mcubes_gpu.gl import Arena, Counted, Device, Inputs, Pass
from mcubes_gpu.parallel.outputs import EntryPoints
from mcubes_gpu.parallel.pyramid import FAN_OUT, Pyramid

_USUAL_SHARE = 4  # one element in so many, which sets the number of entry points


def mask_count(size: tuple[int, int, int]) -> int:
    """As in shaders/parallel/masks.glsl."""
    return -(-size[0] // 32) * size[1] * size[2]


class Selection:
    """`entries` has the chosen elements' numbers, x fastest."""

    def __init__(self, device: Device, arena: Arena, size: tuple[int, int, int]) -> None:
        self._device, elements = device, math.prod(size)
        self._pyramid = Pyramid(device, arena, mask_count(size))
        self._entry_points = EntryPoints(device, arena, self._pyramid, elements // _USUAL_SHARE)
        self._masks = arena.array(mask_count(size) + FAN_OUT, components=2)
        self._inputs = {"selection_size": size, "selection_masks": self._masks}
        self.entries = arena.array(elements + 3)
        self._elements = elements

    def choose(self, code: Pass, inputs: Inputs) -> Counted:
        """By a pass that is built on shaders/parallel/selection.glsl. Gives how many it chose.

        A frame leaves that number on the GPU. Other work reads it, and can plan by it.
        """
        self._pyramid.build(code, {**inputs, **self._inputs}, {"masks": self._masks})
        count = Counted(self._pyramid.inputs["hp_totals"], self._elements)
        if self._device.submitter.may_wait:
            return count._replace(most=self._pyramid.total(), is_known=True)
        return count

    def write_entries(self, count: Counted) -> None:
        """`count` is what `choose` gave."""
        inputs = {**self._entry_points.build(), **self._inputs}
        listing = Pass("parallel/list_selection.pass.glsl")
        self._device.run(listing, count.grouped(4), inputs, {"entries": self.entries})
