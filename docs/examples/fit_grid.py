"""Fit a grid of samples to a cloud of points, by gradient descent through the mesh.

    python docs/examples/fit_grid.py [STEPS]

A ball grows into a starfish. The result is written to fit.glb, and drawn in fit.png.
"""

import sys

import torch
from scipy.spatial import KDTree
from torch import Tensor

import mcubes_gpu as mc
from mcubes_gpu.torch import marching_cubes

SIDE = 48
SHAPE = "sqrt(x^2 + y^2 + 3*z^2) - 0.62 - 0.25*cos(5*atan2(y, x)) * tanh(4*(x^2 + y^2))"


def chamfer(points: Tensor, target: Tensor) -> Tensor:
    """Return the mean distance from each cloud to the nearest point of the other."""
    ours, theirs = points.detach().numpy(), target.numpy()
    there = points - target[KDTree(theirs).query(ours)[1]]
    back = target - points[KDTree(ours).query(theirs)[1]]
    return there.norm(dim=1).mean() + back.norm(dim=1).mean()


def fit(target: Tensor, steps: int) -> Tensor:
    """Return a field whose surface is near the target's points."""
    axis = torch.linspace(-1, 1, SIDE)
    ball = torch.cartesian_prod(axis, axis, axis).norm(dim=1).view(SIDE, SIDE, SIDE) - 0.5
    # Only the samples beside the surface get a gradient. Coarse grids pass it on to those beyond.
    grids = [torch.zeros(1, 1, side, side, side, requires_grad=True) for side in (6, 12, 24)]
    optimiser = torch.optim.Adam(grids, lr=0.005)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for step in range(1, steps + 1):
        finer = (torch.nn.functional.interpolate(one, SIDE, mode="trilinear") for one in grids)
        field = ball + sum(finer)[0, 0]
        vertices, _ = marching_cubes(field, bounds=(-1, 1), closed=True)
        loss = chamfer(vertices, target)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 25 == 0 or step in (1, steps):
            print(f"step {step}: loss {loss.item():.4f}")
    return field


def main(steps: int = 150) -> None:
    target = torch.from_numpy(mc.extract(SHAPE, resolution=96).vertices)
    field = fit(target, steps)
    mesh = mc.extract(mc.Volume(field, spacing=2 / (SIDE - 1), origin=-1), 0, inside="below")
    mesh = mesh.with_colors(0.5 + 0.5 * mesh.normals)
    mesh.save("fit.glb")
    mc.render(mesh, "fit.png", camera=(20, 55, "fit"))
    print(f"{len(mesh.faces):,} triangles are in fit.glb and fit.png")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
