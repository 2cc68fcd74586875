"""From a source to a mesh, in one call."""

from collections.abc import Mapping

from mcubes_gpu.geometry.mesh import Mesh
from mcubes_gpu.gl.shared import shared_device
from mcubes_gpu.sources.options import Bounds, Options, Resolution
from mcubes_gpu.sources.resolve import SourceLike, open_source
from mcubes_gpu.surface.pipeline import Pipeline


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
) -> Mesh:
    """The surface of `source` at `level`, as an indexed mesh with normals.

    Args:
        source: a built-in scene's name, a file, a formula, a function of x, y and z,
            a 3D array or a `Volume`.
        level: by default 0; for a volume, midway between its two values or Otsu's threshold.
        resolution: samples along the longest side, or along each. Not for volumes.
        bounds: `(low, high)`, each a number or a triple. Not for volumes.
        time: a scene's `time`, a formula's `t`.
        params: values for a scene's or a formula's parameters.
        inside: "above" (value >= level; the default for volumes) or "below" (value < level).
        closed: cap the surface flat where it meets the grid's outermost samples.
        label: mesh `data == label`, in place of a level.
    """
    options = Options(level, resolution, bounds, time, params or {}, inside, closed, label)
    opened = open_source(source, options)
    with Pipeline(shared_device(), opened, options) as pipeline:
        return pipeline.device.call(pipeline.mesh)
