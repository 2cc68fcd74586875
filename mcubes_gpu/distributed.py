"""The public function that meshes a source on a Dask cluster."""

from collections.abc import Mapping
from typing import Any

from mcubes_gpu.advice import warn_of_request
from mcubes_gpu.bricks.cluster import connected
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.geometry import Bounds, Mesh, Resolution
from mcubes_gpu.meshing.emptiness import only_mesh
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LiveOptions, Options
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import SourceLike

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
    blur: float | str = 0.0,
    smooth: int = 0,
    lipschitz: float | None = None,
    topology: str = DEFAULT_TOPOLOGY,
    sharp: bool = False,
) -> Mesh:
    """Do what `mcubes_gpu.extract` does, on the workers of a `dask.distributed.Client`.

    With no client it starts processes on this machine, so a script must then call it under
    `if __name__ == "__main__":`.
    """
    options = Options(
        SourceOptions(resolution, bounds, closed, label, blur, lipschitz),
        LevelOptions(level, inside),
        LiveOptions(time, params, topology, sharp),
        FilterOptions(smooth),
        brick=brick,
    )
    warn_of_request(request := Request.read(array, options))
    with connected(client) as mesher:
        return only_mesh(request, mesher)
