"""The HistoPyramid: from a count for each element to the element behind each output.

The counts are the leaves of a tree in which every node sums five children. Output number k finds
its element, and its rank among that element's outputs, by traversal from the root. A node keeps
the running sums of its first four children in one texel, so each tier costs one fetch.

Nodes are numbered as in a heap: the root is 0, and the children of n are 5n + 1 to 5n + 5.

It follows Dyken, Ziegler, Theobalt and Seidel, "High-speed marching cubes using HistoPyramids"
(2008), whose nodes have four children.
"""

import moderngl
import numpy as np

from mcubes_gpu.gl import Arena, Device, Inputs, Program, Span

FAN_OUT = 5
SATURATED = 2**32 - 1  # the sum of anything too large for 32 bits
MAX_DRAWN_VERTICES = 2**31 - 1  # gl_VertexID is signed
_NODES_PER_BINDING = 1 << 19  # their counts fit the smallest storage block allowed
_TOP_TIERS = 4  # the tiers that shaders/parallel/top_tiers.comp.glsl builds


def tier_start(tier: int) -> int:
    """The number of the first node in a tier. The root is tier 0."""
    return int((FAN_OUT**tier - 1) // (FAN_OUT - 1))


class Pyramid:
    """A pyramid over `size` counts, which a pass gives it through shaders/parallel/base.glsl."""

    def __init__(
        self, device: Device, arena: Arena, size: int, vertices_per_output: int = 1
    ) -> None:
        self._device = device
        self.tier_sizes = [size]  # from the root down to the leaves
        while self.tier_sizes[0] > 1 or len(self.tier_sizes) == 1:
            self.tier_sizes.insert(0, max(1, -(-self.tier_sizes[0] // FAN_OUT)))
        self.depth = depth = len(self.tier_sizes) - 1
        # An indirect draw of all the outputs, or of as many as a draw call can number.
        self.command = arena.buffer(20)
        nodes = tier_start(depth - 1) + self.tier_sizes[-2]
        self.inputs: Inputs = {
            "hp_totals": arena.array(nodes),
            "hp_nodes": arena.array(nodes, components=4),
            "hp_size": size,
            "hp_depth": depth,
            "hp_first_base": tier_start(depth - 1),
            "hp_first_leaf": tier_start(depth),
        }
        highest_built = min(_TOP_TIERS, depth - 1)
        self._top_inputs = {
            **self.inputs,
            "first_node": tier_start(highest_built),
            "node_count": self.tier_sizes[highest_built],
            "Command": self.command,
        }
        self._vertices_per_output = vertices_per_output

    def build(self, base: Program, inputs: Inputs) -> None:
        """Run the pass that counts, and sum what it gives."""
        self._device.run(base, self.tier_sizes[-2], {**inputs, **self.inputs})
        self.reduce()

    def build_from(self, counts: moderngl.Buffer) -> None:
        """Sum a buffer of uint32."""
        base, nodes = self._device.program("parallel/counts.comp.glsl"), self.tier_sizes[-2]
        for first in range(0, nodes, _NODES_PER_BINDING):
            size = min(4 * FAN_OUT * _NODES_PER_BINDING, counts.size - 4 * FAN_OUT * first)
            part = {"Counts": Span(counts, 4 * FAN_OUT * first, size), "first_index": first}
            self._device.run(base, min(_NODES_PER_BINDING, nodes - first), {**self.inputs, **part})
        self.reduce()

    def reduce(self) -> None:
        """Sum the lowest nodes, tier by tier, up to the root, and write the command."""
        reduce = self._device.program("parallel/reduce.comp.glsl")
        for tier in reversed(range(_TOP_TIERS, self.depth - 1)):
            extent = {
                "first_node": tier_start(tier),
                "children_end": tier_start(tier + 1) + self.tier_sizes[tier + 1],
            }
            self._device.run(reduce, self.tier_sizes[tier], {**self.inputs, **extent})
        self._build_top_tiers()

    def command_for(self, vertices_per_output: int) -> None:
        """Write the command again, if it was for another number."""
        if vertices_per_output != self._vertices_per_output:
            self._vertices_per_output = vertices_per_output
            self._build_top_tiers()

    def total(self) -> int:
        """Read back the number of outputs, or `SATURATED`. This waits for the GPU."""
        return int(np.frombuffer(self.command.read(20), np.uint32)[4])

    def _build_top_tiers(self) -> None:
        each = self._vertices_per_output
        command = {"vertices_per_output": each, "max_outputs": MAX_DRAWN_VERTICES // each}
        program = self._device.program("parallel/top_tiers.comp.glsl")
        self._device.dispatch(program, (1, 1, 1), {**self._top_inputs, **command})
