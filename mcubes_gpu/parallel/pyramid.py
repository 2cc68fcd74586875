"""The HistoPyramid, which maps each output to the element that emits it, given their counts.

The counts are the leaves of a tree in which every node sums five children. Output number k finds
its element, and its rank among that element's outputs, by traversal from the root. A node keeps the
running sums of its first four children in one texel, so each tier costs one fetch.

Nodes are numbered as in a heap: the root is 0, and the children of n are 5n + 1 to 5n + 5.

This follows Dyken, Ziegler, Theobalt and Seidel, "High-speed marching cubes using HistoPyramids"
(2008), whose nodes have four children.
"""

import copy
from collections.abc import Sequence

import moderngl
import numpy as np

from mcubes_gpu.gl import COMMAND_BYTES, Arena, Counted, Device, Inputs, Offset, Outputs, Pass

FAN_OUT = 5
SATURATED = 2**32 - 1  # the value of any sum too large for 32 bits
MAX_DRAWN_VERTICES = 2**31 - 1  # gl_VertexID is signed


def tier_start(tier: int) -> int:
    """Return a tier's first node. The root is tier 0."""
    return int((FAN_OUT**tier - 1) // (FAN_OUT - 1))


class Pyramid:
    """A pyramid over `size` counts, which a pass gives it through shaders/parallel/base.glsl."""

    def __init__(self, device: Device, arena: Arena, size: int) -> None:
        self._device = device
        self.tier_sizes = [size]  # node counts, from the root down to the leaves
        while self.tier_sizes[0] > 1 or len(self.tier_sizes) < 3:
            self.tier_sizes.insert(0, max(1, -(-self.tier_sizes[0] // FAN_OUT)))
        self.depth = depth = len(self.tier_sizes) - 1
        self._nodes = tier_start(depth - 1) + self.tier_sizes[-2]
        self.top_totals = arena.buffer(8 * tier_start(device.sizes.top_tiers))  # root first
        self.inputs: Inputs = {
            "hp_totals": arena.array(self._nodes, components=2),
            "hp_nodes": arena.array(self._nodes, components=4),
            "hp_size": size,
            "hp_depth": depth,
            "hp_first_leaf": tier_start(depth),
            "hp_is_twin": False,
        }

    def twin(self, arena: Arena) -> "Pyramid":
        """Return a pyramid over other counts of the same elements, for `build` to sum as well.

        The twin is valid until this pyramid is built without it.
        """
        twin, nodes = copy.copy(self), arena.array(self._nodes, components=4)
        twin.inputs = {**self.inputs, "hp_nodes": nodes, "hp_is_twin": True}
        return twin

    def build(
        self,
        count: Pass,
        inputs: Inputs,
        more: Outputs = {},
        leaves: Counted | None = None,
        twin: "Pyramid | None" = None,
    ) -> None:
        """Run the `count` pass and sum its counts. `leaves` may say how many are in use."""
        nodes, first = self._nodes_in_use(self.depth - 1, leaves), tier_start(self.depth - 1)
        self._run(count, nodes, first, {**inputs, **self.inputs}, more, leaves, twin)
        self._reduce(leaves, twin)

    def build_from(self, counts: moderngl.Buffer) -> None:
        """Sum a buffer of uint32."""
        device, (nodes, size) = self._device, self.tier_sizes[-2:]
        code, lowest = Pass("parallel/counts.pass.glsl"), tier_start(self.depth - 1)
        at_once = min(nodes, device.sizes.range // 4)
        with device.arena() as arena:
            part = arena.array(FAN_OUT * at_once)
            for first in range(0, nodes, at_once):
                start, count = FAN_OUT * first, min(at_once, nodes - first)
                device.copy(counts, 4 * start, Offset(part, 0), min(FAN_OUT * count, size - start))
                self._run(code, count, lowest + first, {"counts": part, "hp_size": size - start})
        self._reduce()

    def total(self) -> int:
        """Read back the number of outputs, or `SATURATED`. This waits for the GPU."""
        return self.totals()[0]

    def totals(self) -> tuple[int, int]:
        """Read back this pyramid's total and its twin's, with one wait."""
        self._device.read(self.top_totals, root := np.empty(2, np.uint32))
        return int(root[0]), int(root[1])

    def _reduce(self, leaves: Counted | None = None, twin: "Pyramid | None" = None) -> None:
        highest = min(self._device.sizes.top_tiers, self.depth - 1)
        for tier in reversed(range(highest, self.depth - 1)):
            code, first = Pass("parallel/reduce.pass.glsl"), tier_start(tier)
            inputs = {"first_node": first, "leaves_per_child": self._leaves_per_node(tier + 1)}
            self._run(code, self._nodes_in_use(tier, leaves), first, inputs, {}, leaves, twin)
        code, first = Pass("parallel/top_tiers.pass.glsl"), tier_start(highest)
        inputs = {"first_built": first, "leaves_per_built": self._leaves_per_node(highest)}
        self._run(code, first, 0, inputs, {"readable_totals": self.top_totals}, leaves, twin)

    def _run(
        self,
        code: Pass,
        nodes: int | Counted,
        first_node: int,
        inputs: Inputs,
        more: Outputs = {},
        leaves: Counted | None = None,
        twin: "Pyramid | None" = None,
    ) -> None:
        """Run a pass that is built on shaders/parallel/node.glsl."""
        defines, inputs = dict(code.defines), {**self.inputs, **inputs}
        outputs = {
            "node_sums": Offset(self.inputs["hp_nodes"], first_node),
            "node_totals": Offset(self.inputs["hp_totals"], first_node),
            **more,
        }
        if leaves is not None:
            defines["HP_COUNTED"], inputs["hp_counter"] = 1, leaves.array
        if twin is not None:
            defines["HP_TWINS"] = 1
            outputs["twin_sums"] = Offset(twin.inputs["hp_nodes"], first_node)
        self._device.run(Pass(code.file, defines), nodes, inputs, outputs)

    def _nodes_in_use(self, tier: int, leaves: Counted | None) -> int | Counted:
        return leaves.grouped(self._leaves_per_node(tier)) if leaves else self.tier_sizes[tier]

    def _leaves_per_node(self, tier: int) -> int:
        return int(FAN_OUT ** (self.depth - tier))


class Commands:
    """Indirect draw commands for a pyramid's outputs, which the GPU writes.

    Each of `ranges` is (first output, most outputs to draw, vertices per output).
    """

    def __init__(
        self, device: Device, arena: Arena, pyramid: Pyramid, ranges: Sequence[tuple[int, int, int]]
    ) -> None:
        self._device, self.count = device, len(ranges)
        self.buffer = arena.buffer(COMMAND_BYTES * len(ranges))
        rows = np.array([(*each, 0) for each in ranges], np.uint32)
        self._inputs = {**pyramid.inputs, "ranges": arena.array_of(rows)}

    def write(self) -> None:
        code = Pass("parallel/commands.pass.glsl")
        self._device.run(code, self.count, self._inputs, {"command": self.buffer})

    def draw(self, array: moderngl.VertexArray, mode: int, first: int, count: int = 1) -> None:
        self._device.draw_indirect(array, mode, self.buffer, range(first, first + count))
