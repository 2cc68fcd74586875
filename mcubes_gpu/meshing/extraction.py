"""From a source to a mesh, in one call."""

import contextlib
from collections.abc import Callable, Iterable, Mapping

from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.filters.smoothing import smoothed
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.shared import shared_device
from mcubes_gpu.marching_cubes.indexed import BrickMesh
from mcubes_gpu.meshing.bricks import BrickOptions, pieces
from mcubes_gpu.meshing.joining import joined
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.sources.options import Bounds, Options, Resolution
from mcubes_gpu.sources.resolve import SourceLike, open_source


def extract(
    source: SourceLike,
    level: float | None = None,
    *,
    resolution: Resolution | None = None,
    bounds: Bounds | None = None,
    time: float = 0.0,
    params: Mapping[str, float] | None = None,
    inside: str | None = None,
    closed: bool = False,
    label: float | None = None,
    blur: float = 0.0,
    smooth: int = 0,
    brick: int | None = None,
) -> Mesh:
    """The surface of `source` at `level`, as an indexed mesh with normals.

    Args:
        source: a built-in scene's name, a file, a formula, a function of x, y and z,
            a 3D array, a `Volume` or `Particles`.
        level: by default 0; for a volume, midway between its two values or Otsu's threshold.
        resolution: samples along the longest side, or along each. Not for volumes.
        bounds: `(low, high)`, each a number or a triple. Not for volumes.
        time: a scene's `time`, a formula's `t`.
        params: values for a scene's or a formula's parameters.
        inside: "above" (value >= level; the default for volumes) or "below" (value < level).
        closed: cap the surface flat where it meets the grid's outermost samples.
        label: mesh `data == label`, in place of a level.
        blur: the sigma, in samples, of a Gaussian that is applied to the volume.
        smooth: the number of Taubin iterations that are applied to the mesh.
        brick: the side, in samples, of the pieces that the source is cut into. Chosen if needed.
    """
    options = Options(
        level, resolution, bounds, time, params or {}, inside, closed, label, blur, smooth, brick
    )
    plan = Plan.of(open_source(source, options), options)
    return mesh_of(shared_device(), plan)


def mesh_of(device: Device, plan: Plan) -> Mesh:
    wanted = BrickOptions(rim=len(plan.bricks) > 1 or plan.settings.smooth > 0)
    with contextlib.closing(pieces(device, plan, wanted)) as made:
        return finished(lambda: device, plan, made)


def finished(open_device: Callable[[], Device], plan: Plan, made: Iterable[BrickMesh]) -> Mesh:
    """The pieces as one mesh, smoothed. Only that takes a device."""
    mesh, border = joined(plan, made)
    if not plan.settings.smooth:
        return mesh
    device = open_device()
    return device.call(lambda: smoothed(device, mesh, border, plan.settings.smooth))
