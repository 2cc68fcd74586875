"""The HistoPyramid: from a count for each element to the element behind each output.

The counts are the leaves of a tree in which every node sums five children. Output number k finds
its element, and its rank among that element's outputs, by traversal from the root. A node keeps
the running sums of its first four children in one texel, so each tier costs one fetch.

Nodes are numbered as in a heap: the root is 0, and the children of n are 5n + 1 to 5n + 5.

It follows Dyken, Ziegler, Theobalt and Seidel, "High-speed marching cubes using HistoPyramids"
(2008), whose nodes have four children.
"""

from collections.abc import Sequence

import moderngl
import numpy as np

from mcubes_gpu.gl import COMMAND_BYTES, Arena, Counted, Device, Inputs, Offset, Outputs, Pass

FAN_OUT = 5
SATURATED = 2**32 - 1  # the sum of anything too large for 32 bits
MAX_DRAWN_VERTICES = 2**31 - 1  # gl_VertexID is signed
_NODES_PER_COPY = 1 << 17  # their counts stay in a CPU's cache
_TOP_TIERS = 4  # that one pass builds


def tier_start(tier: int) -> int:
    """The number of the first node in a tier. The root is tier 0."""
    return int((FAN_OUT**tier - 1) // (FAN_OUT - 1))


class Pyramid:
    """A pyramid over `size` counts, which a pass gives it through shaders/parallel/base.glsl."""

    def __init__(self, device: Device, arena: Arena, size: int) -> None:
        self._device = device
        self.tier_sizes = [size]  # from the root down to the leaves
        while self.tier_sizes[0] > 1 or len(self.tier_sizes) < 3:
            self.tier_sizes.insert(0, max(1, -(-self.tier_sizes[0] // FAN_OUT)))
        self.depth = depth = len(self.tier_sizes) - 1
        # A software renderer is slower to start a pass than a GPU, and quicker at a long loop.
        self._top_tiers = _TOP_TIERS + device.capabilities.software
        self.top_totals = arena.buffer(4 * tier_start(self._top_tiers))  # the root's is the first
        nodes = tier_start(depth - 1) + self.tier_sizes[-2]
        self.inputs: Inputs = {
            "hp_totals": arena.array(nodes),
            "hp_nodes": arena.array(nodes, components=4),
            "hp_size": size,
            "hp_depth": depth,
            "hp_first_leaf": tier_start(depth),
        }

    def base(self, name: str = "node", first: int = 0) -> Outputs:
        """Where a pass's outputs `name_sums` and `name_total` go, to be the lowest nodes."""
        return self._nodes_from(tier_start(self.depth - 1) + first, name)

    def build(
        self, count: Pass, inputs: Inputs, more: Outputs = {}, leaves: Counted | None = None
    ) -> None:
        """Run the pass that counts, and sum what it gives. `leaves` may say how many are in use."""
        nodes = self._in_use(self.depth - 1, leaves)
        self._run(count, nodes, inputs, {**self.base(), **more}, leaves)
        self.reduce(leaves)

    def build_from(self, counts: moderngl.Buffer) -> None:
        """Sum a buffer of uint32."""
        device, (nodes, size) = self._device, self.tier_sizes[-2:]
        with device.arena() as arena:
            part = arena.array(FAN_OUT * min(nodes, _NODES_PER_COPY))
            for first in range(0, nodes, _NODES_PER_COPY):
                start, count = FAN_OUT * first, min(_NODES_PER_COPY, nodes - first)
                device.copy(counts, 4 * start, Offset(part, 0), min(FAN_OUT * count, size - start))
                inputs = {**self.inputs, "counts": part, "first_index": first}
                device.run(Pass("parallel/counts.pass.glsl"), count, inputs, self.base(first=first))
        self.reduce()

    def reduce(self, leaves: Counted | None = None) -> None:
        """Sum the lowest nodes, tier by tier, up to the root."""
        highest = min(self._top_tiers, self.depth - 1)
        for tier in reversed(range(highest, self.depth - 1)):
            first = tier_start(tier)
            inputs = {"first_node": first, "leaves_per_child": self._leaves_per_node(tier + 1)}
            code = Pass("parallel/reduce.pass.glsl")
            self._run(code, self._in_use(tier, leaves), inputs, self._nodes_from(first), leaves)
        first = tier_start(highest)
        inputs = {"first_built": first, "leaves_per_built": self._leaves_per_node(highest)}
        outputs = {**self._nodes_from(0), "total": self.top_totals}
        self._run(Pass("parallel/top_tiers.pass.glsl"), first, inputs, outputs, leaves)

    def total(self) -> int:
        """Read back the number of outputs, or `SATURATED`. This waits for the GPU."""
        self._device.read(self.top_totals, root := np.empty(1, np.uint32))
        return int(root[0])

    def _run(
        self, code: Pass, extent: int | Counted, inputs: Inputs, to: Outputs, leaves: Counted | None
    ) -> None:
        inputs = {**inputs, **self.inputs}
        if leaves is not None:
            code = code._replace(defines={**code.defines, "HP_COUNTED": 1})
            inputs["hp_counter"] = leaves.array
        self._device.run(code, extent, inputs, to)

    def _in_use(self, tier: int, leaves: Counted | None) -> int | Counted:
        """How many of a tier's nodes are."""
        return leaves.grouped(self._leaves_per_node(tier)) if leaves else self.tier_sizes[tier]

    def _leaves_per_node(self, tier: int) -> int:
        return int(FAN_OUT ** (self.depth - tier))

    def _nodes_from(self, first: int, name: str = "node") -> Outputs:
        return {
            f"{name}_sums": Offset(self.inputs["hp_nodes"], first),
            f"{name}_total": Offset(self.inputs["hp_totals"], first),
        }


class Commands:
    """Indirect draws of a pyramid's outputs, which the GPU writes.

    Each of `ranges` is the first output, the most to draw, and the number of vertices of each.
    """

    def __init__(
        self, device: Device, arena: Arena, pyramid: Pyramid, ranges: Sequence[tuple[int, int, int]]
    ) -> None:
        self._device, self.count = device, len(ranges)
        self.buffer = arena.buffer(COMMAND_BYTES * len(ranges))
        rows = np.array([(*each, 0) for each in ranges], np.uint32)
        self._inputs = {**pyramid.inputs, "ranges": arena.array_of(rows)}

    def write(self) -> None:
        """Call after each build of the pyramid."""
        code = Pass("parallel/commands.pass.glsl")
        self._device.run(code, self.count, self._inputs, {"command": self.buffer})

    def draw(self, array: moderngl.VertexArray, mode: int, number: int) -> None:
        self._device.draw_indirect(array, mode, self.buffer, number)
