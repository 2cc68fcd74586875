"""Differentiable marching cubes for PyTorch. Importing this module imports torch."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from mcubes_gpu.core import InputError, finite, on_host, one_of
from mcubes_gpu.geometry import Bounds, Volume, bounding_corners
from mcubes_gpu.gradients import Vertices
from mcubes_gpu.meshing.bare import vertices_and_faces
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LiveOptions, Options
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, SIDES, TRILINEAR
from mcubes_gpu.sources.options import SourceOptions

__all__ = ["marching_cubes"]


def marching_cubes(
    field: torch.Tensor,
    level: float | torch.Tensor = 0.0,
    *,
    inside: str = "below",
    bounds: Bounds | None = None,
    closed: bool = False,
    topology: str = DEFAULT_TOPOLOGY,
) -> tuple[Any, Any]:
    """Return the surface's (V, 3) float32 vertices and (F, 3) int64 faces, on the field's device.

    The vertices' gradients reach `field`, and `level` if that is a tensor.

    Args:
        field: an (X, Y, Z) tensor. A (B, X, Y, Z) batch gives two lists of B tensors.
        level: the isovalue. A batch may have a tensor of B levels.
        inside: "below" (value < level), as for signed distances, or "above" (value >= level).
        bounds: `(low, high)`, the places of the first and the last sample, each a number or a
            triple. By default the vertices are indices into `field`.
        closed: cap the surface flat where it meets the grid's outermost samples.
        topology: "separate" or "trilinear", as for `extract`.
    """
    if torch.compiler.is_compiling():  # as a decorator, `disable` would import the whole compiler
        untraced: Callable[..., tuple[Any, Any]]
        untraced = torch.compiler.disable(marching_cubes)  # type: ignore[no-untyped-call]
        return untraced(
            field, level, inside=inside, bounds=bounds, closed=closed, topology=topology
        )
    if not isinstance(field, torch.Tensor):
        raise InputError(
            f"field must be a tensor, not a {type(field).__name__}. For other sources, and a mesh "
            f"with no gradients, use extract."
        )
    if field.ndim not in (3, 4) or field.is_complex():
        raise InputError(
            f"field must hold real numbers, shaped (X, Y, Z) or (B, X, Y, Z), not {field.dtype} "
            f"shaped {tuple(field.shape)}."
        )
    if field.is_meta:
        raise InputError("field is on the meta device, so it has no data.")
    sides = LevelOptions(inside=one_of("inside", inside, SIDES))
    options = Options(SourceOptions(closed=closed), sides, LiveOptions(topology=topology))
    samples = field.cpu().to_dense()
    samples = samples if samples.dtype == torch.float64 else samples.float()
    fields = samples.unbind() if field.ndim == 4 else [samples]
    vertices, faces = [], []
    for one, own_level in zip(fields, _levels(level, len(fields)), strict=True):
        indices, corners = _surface(one, own_level, options)
        vertices.append(_placed(indices.to(field.device), bounds, one.shape))
        faces.append(corners.to(field.device))
    return (vertices, faces) if field.ndim == 4 else (vertices[0], faces[0])


def _levels(level: float | torch.Tensor, count: int) -> list[float | torch.Tensor]:
    if not isinstance(level, torch.Tensor):
        return [level] * count
    if level.numel() not in (1, count):
        raise InputError(
            f"level must be one number, or one for each field of a batch, not a tensor shaped "
            f"{tuple(level.shape)}."
        )
    return list(level.reshape(-1).expand(count))


def _surface(
    field: torch.Tensor, level: float | torch.Tensor, options: Options
) -> tuple[torch.Tensor, torch.Tensor]:
    options = replace(options, levels=replace(options.levels, level=finite("level", level)))
    vertices, faces = vertices_and_faces(Volume(on_host(field)), options)
    level = torch.as_tensor(level, dtype=field.dtype, device="cpu")
    around_inner = faces if options.live.topology == TRILINEAR else None
    indices = Vertices.apply(field, level, vertices, around_inner)  # type: ignore[no-untyped-call]
    return indices, torch.from_numpy(faces.astype(np.int64))


def _placed(indices: torch.Tensor, bounds: Bounds | None, shape: torch.Size) -> torch.Tensor:
    if bounds is None:
        return indices
    low, high = bounding_corners(bounds)
    steps = (high - low) / np.subtract(shape, 1)
    return torch.addcmul(indices.new_tensor(low), indices, indices.new_tensor(steps))
