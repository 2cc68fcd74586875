"""`extract` on a Dask cluster."""

from collections.abc import Mapping
from typing import Any

from mcubes_gpu.geometry import Bounds, Mesh, Resolution
from mcubes_gpu.meshing.bricks import MAX_BRICK_TRIANGLES
from mcubes_gpu.meshing.cluster import connected
from mcubes_gpu.meshing.extraction import extract_mesh, open_source
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY
from mcubes_gpu.sources.resolve import SourceLike

__all__ = ["extract"]


def extract(
    array: SourceLike,
    level: float | str | None = None,
    *,
    client: Any = None,
    brick: int | None = None,
    resolution: Resolution | None = None,
    bounds: Bounds | None = None,
    time: float = 0.0,
    params: Mapping[str, Any] | None = None,
    inside: str | None = None,
    closed: bool = False,
    label: float | None = None,
    blur: float = 0.0,
    smooth: int = 0,
    lipschitz: float | None = None,
    topology: str = DEFAULT_TOPOLOGY,
    sharp: bool = False,
) -> Mesh:
    """What `mcubes_gpu.extract` gives, from the workers of a `dask.distributed.Client`.

    With no client it starts processes on this machine, so a script must then call it under
    `if __name__ == "__main__":`.
    """
    options = Options.of(locals())
    source = open_source(array, options)
    with connected(client) as mesher:
        return extract_mesh(Plan.of(source, options), mesher, MAX_BRICK_TRIANGLES)
