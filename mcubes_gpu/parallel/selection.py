"""Listing some of a box's elements, for later passes to run over."""

import math

import moderngl

from mcubes_gpu.gl import Arena, Counted, Device, Inputs, Pass
from mcubes_gpu.parallel.outputs import EntryPoints
from mcubes_gpu.parallel.pyramid import FAN_OUT, Pyramid

_USUAL_SHARE = 4  # one element in so many, which sets the number of entry points


def mask_count(size: tuple[int, int, int]) -> int:
    """As in shaders/parallel/masks.glsl."""
    return -(-size[0] // 32) * size[1] * size[2]


class Selection:
    """Of a box of that size, whose elements are numbered x fastest."""

    def __init__(self, device: Device, arena: Arena, size: tuple[int, int, int]) -> None:
        self._device, elements = device, math.prod(size)
        self._pyramid = Pyramid(device, arena, mask_count(size))
        self._entry_points = EntryPoints(device, arena, self._pyramid, elements // _USUAL_SHARE)
        self._masks = arena.array(mask_count(size) + FAN_OUT, components=2)
        self._inputs = {"selection_size": size, "selection_masks": self._masks}
        self._elements = elements

    def choose(self, code: Pass, inputs: Inputs, read_back: bool = False) -> Counted:
        """By a pass that is built on shaders/parallel/selection.glsl. Gives how many it chose.

        A frame leaves that number on the GPU, unless told to `read_back`. Other work reads it.
        """
        self._pyramid.build(code, {**inputs, **self._inputs}, {"masks": self._masks})
        count = Counted(self._pyramid.inputs["hp_totals"], self._elements)
        if read_back or self._device.submitter.may_wait:
            return count._replace(most=self._pyramid.total(), is_known=True)
        return count

    def new_list(self, arena: Arena) -> moderngl.Texture:
        return arena.array(self._elements + 3)

    def write(self, count: Counted, entries: moderngl.Texture) -> None:
        """The chosen elements' numbers. `count` is from `choose`, and `entries` from `new_list`."""
        inputs = {**self._entry_points.build(), **self._inputs}
        listing = Pass("parallel/list_selection.pass.glsl")
        self._device.run(listing, count.grouped(4), inputs, {"entries": entries})
