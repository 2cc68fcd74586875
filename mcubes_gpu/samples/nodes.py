"""Coarse-to-fine evaluation of a field on the GPU. See samples/lipschitz.py.

The nodes' centres form a coarser texture. Writing a sample costs about as much as evaluating it,
so most stay unwritten: the classifier takes their signs from the nodes.
"""

from typing import TYPE_CHECKING

from mcubes_gpu.core import Box, clamp32
from mcubes_gpu.core.box import shape_of
from mcubes_gpu.gl import Counted, Inputs, Pass
from mcubes_gpu.parallel.selection import Selection, mask_count
from mcubes_gpu.samples.lipschitz import nodes_of

if TYPE_CHECKING:
    from mcubes_gpu.samples.texture import VolumeTexture

NODE_SIDE = 4  # as in shaders/samples/nodes.glsl
_NODE_TEXELS = 16


def centres_box(box: Box, side: int) -> Box:
    """Return the box of the nodes' texture. Each keeps its texel slot, and so its exact value."""
    first, second, last = nodes_of(box, side)
    return first, second, range(last.start - last.start % 4, last.stop)


class Nodes:
    """The nodes of a float32 texture."""

    def __init__(self, samples: "VolumeTexture") -> None:
        device, arena, box = samples.device, samples.arena, nodes_of(samples.box, NODE_SIDE)
        self._device, self._texture, self._size = device, samples.texture, shape_of(box)[::-1]
        self.centres = type(samples)(
            device, arena, samples.source, centres_box(samples.box, NODE_SIDE), samples.temporary
        )
        self._selection = Selection(device, arena, self._size)
        self.inputs: Inputs = {
            "centres": self.centres.texture,
            "first_centre": box[2].start % 4,
            "node_sides": arena.array(mask_count(self._size), components=2),
            "mc_listed_nodes": self._selection.new_list(arena),
            "mc_node_counts": self._size,
            "mc_node_phase": tuple(r.start % NODE_SIDE for r in samples.box[::-1]),
            "mc_texel_counts": samples.texels,
        }

    def find_sides(self, near_values: tuple[float, float]) -> None:
        """Classify the nodes as below, above or near the level. Evaluate `centres` first."""
        inputs = {**self.inputs, "near_values": tuple(map(clamp32, near_values))}
        code, sides = Pass("samples/node_sides.pass.glsl"), {"sides": inputs["node_sides"]}
        self._device.run(code, mask_count(self._size), inputs, sides)

    def inherit(self) -> None:
        """Give every sample its node's value, for passes that ignore nodes."""
        code, extent = Pass("samples/inherit.pass.glsl"), self.inputs["mc_texel_counts"]
        self._device.run(code, extent, self.inputs, {"texel": self._texture})

    def near_texels(self) -> Counted:
        """List the nodes that are near the surface, for shaders/samples/listed_texels.glsl."""
        nodes = self._selection.choose(Pass("samples/near_nodes.pass.glsl"), self.inputs)
        self._selection.write(nodes, self.inputs["mc_listed_nodes"])
        return nodes._replace(times=_NODE_TEXELS)
