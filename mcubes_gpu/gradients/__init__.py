"""Gradients of a mesh's vertices with respect to the samples and the level, for PyTorch.

The GPU places the vertices, and nothing is added to that forward pass. The backward pass runs on
the host. There a vertex's position tells which samples placed it, and by which formula:

    edges   a vertex on a grid edge slides along it, and one on a cap stays where it is
    inner   the trilinear topology also has vertices inside cells
"""

from typing import Any

import torch
from torch import Tensor

from mcubes_gpu.core import Array

from .edges import Gradients, add_edge_gradients
from .inner import add_inner_gradients


class Vertices(torch.autograd.Function):
    """A mesh's vertices, in the grid's indices, as a function of a field on the CPU and a level.

    `faces` are given only if there may be vertices inside cells.
    """

    @staticmethod
    def forward(
        ctx: Any, field: Tensor, level: Tensor, vertices: Array, faces: Array | None
    ) -> Tensor:
        kept = (None if one is None else torch.from_numpy(one) for one in (vertices, faces))
        ctx.save_for_backward(field, level, *kept)
        return torch.from_numpy(vertices.astype("f4"))  # a copy, which the caller may change

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, of_vertices: Tensor) -> tuple[Tensor, Tensor, None, None]:
        field, level, vertices, faces = ctx.saved_tensors
        gradients = Gradients(field.numpy(force=True), level.item())
        points, outputs = vertices.numpy(), of_vertices.numpy(force=True)
        if faces is not None:
            outputs = add_inner_gradients(gradients, points, faces.numpy(), outputs)
        add_edge_gradients(gradients, points, outputs)
        of_field = torch.from_numpy(gradients.of_samples.reshape(field.shape))
        return of_field, level.new_tensor(gradients.of_level), None, None
