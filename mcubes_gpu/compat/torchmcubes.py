"""A drop-in replacement for torchmcubes. As there, the results have no gradients."""

import numpy as np
import torch

from mcubes_gpu.core import InputError, on_host

from .classic import classic_surface, single_level

__all__ = ["grid_interp", "marching_cubes"]


def marching_cubes(vol: torch.Tensor, thresh: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Return float32 vertices as (x, y, z) and int32 faces, for a tensor that is (z, y, x).

    The faces look towards the high values. As in torchmcubes, `thresh` is rounded to float32.
    """
    _check("vol", vol, 3, "(z, y, x)")
    level = single_level("thresh", thresh)
    vertices, faces = classic_surface(on_host(vol), level, ties_are_low=False)
    # Reversing the axes mirrors the mesh, which turns its faces over.
    arrays = vertices[:, ::-1].astype(np.float32, order="C"), faces.copy()
    return torch.from_numpy(arrays[0]).to(vol.device), torch.from_numpy(arrays[1]).to(vol.device)


def grid_interp(vol: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
    """Interpolate a (C, z, y, x) tensor at (N, 3) points of (x, y, z), which gives (N, C) float32.

    A point beyond the grid takes the value of the nearest point on it.
    """
    _check("vol", vol, 4, "(C, z, y, x)")
    _check("points", points, 2, "(N, 3)")
    if points.shape[1] != 3:
        raise InputError(f"points must be shaped (N, 3), not {tuple(points.shape)}.")
    places = points.detach().to(vol.device, torch.float32)
    last = places.new_tensor([max(count - 1, 1) for count in reversed(vol.shape[1:])])
    grid = (2 * places / last - 1)[None, None, None]
    values = torch.nn.functional.grid_sample(
        vol.detach().float()[None], grid, padding_mode="border", align_corners=True
    )
    return values[0, :, 0, 0].T.contiguous()


def _check(name: str, given: object, axes: int, shape: str) -> None:
    if not isinstance(given, torch.Tensor):
        raise InputError(f"{name} must be a tensor, not a {type(given).__name__}.")
    if given.ndim != axes:
        raise InputError(f"{name} must be shaped {shape}, not {tuple(given.shape)}.")
