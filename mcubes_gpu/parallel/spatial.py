"""Region quadtrees and octrees, read off a spatial pyramid."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Indices
from mcubes_gpu.gl import Device, Offset, Pass, shared_device
from mcubes_gpu.parallel.checks import nonzero_bytes, real_array
from mcubes_gpu.parallel.outputs import read_rows
from mcubes_gpu.parallel.pyramid import Pyramid


def regions(mask: ArrayLike) -> tuple[Indices, Indices]:
    """Return `(origins, sizes)` of the maximal all-true squares (2D) or cubes (3D) of a mask.

    A size is a power of two, and its origin a multiple of it. The smallest come first.
    """
    array = nonzero_bytes(real_array("mask", mask, (2, 3)))
    rows = np.empty((0, 4), np.intp)
    if array.size:
        device = shared_device()
        rows = device.call(lambda: _regions(device, array))
    return rows[:, 3 - array.ndim : 3], rows[:, 3]


def _regions(device: Device, mask: NDArray[np.uint8]) -> Indices:
    # The top tier is one node that reaches beyond the mask, and so is never full.
    size = np.array([*mask.shape[::-1], 1][:3])
    sizes = np.array([-(-size >> tier) for tier in range(int(size.max()).bit_length() + 1)])
    starts = np.cumsum([0, 0, *sizes[1:].prod(axis=1)]).tolist()
    defines = {"DIMENSIONS": mask.ndim}
    with device.arena() as arena:
        inputs = {
            "mask": arena.array_of_bytes(mask, -(-mask.size // 4)),
            "nodes": arena.array(starts[-1]),
            "tiers": arena.array_of(np.column_stack([sizes[1:], starts[2:]]).astype(np.uint32)),
        }
        for tier in range(1, len(sizes)):
            variant = {**defines, "FROM_MASK": int(tier == 1)}
            extent = {
                "size": sizes[tier].tolist(),
                "size_below": sizes[tier - 1].tolist(),
                "first_below": starts[tier - 1],
            }
            build = Pass("parallel/region_tier.pass.glsl", variant)
            outputs = {"full_children": Offset(inputs["nodes"], starts[tier])}
            device.run(build, starts[tier + 1] - starts[tier], {**inputs, **extent}, outputs)
        pyramid = Pyramid(device, arena, starts[-1])
        pyramid.build(Pass("parallel/count_regions.pass.glsl", defines), inputs)
        listing = Pass("parallel/list_regions.pass.glsl", defines)
        return read_rows(device, pyramid, listing, inputs, 4)
