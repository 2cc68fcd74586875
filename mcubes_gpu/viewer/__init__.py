"""The window. What it shows is a `ViewerState`, which works and is tested without one.

`Display` draws a state when it has changed, `Readings` measures it without waiting for the GPU,
and the panel shows both.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.formats.structures import AtomFile
from mcubes_gpu.geometry import Bounds, Resolution
from mcubes_gpu.marching_cubes import DEFAULT_MODE
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LiveOptions, Options, choose_mode
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.mesh_set import Meshes
from mcubes_gpu.rendering.style import Overlays, Slicing, Style
from mcubes_gpu.rendering.subject import open_subject
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import SourceLike

__all__: list[str] = []


def view(
    source: SourceLike | Meshes = "cayley",
    level: float | str | None = None,
    *,
    mode: str = DEFAULT_MODE,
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
    spheres: bool = False,
    slices: bool | str | Sequence[bool | str] | None = None,
    window: Sequence[float] | None = None,
    atoms: str | os.PathLike[str] | None = None,
    legend: bool = False,
) -> None:
    """Show a source, a `Mesh`, or a list or a dict of meshes in a window, until that closes.

    `spheres`, `slices`, `window`, `atoms` and `legend` are `render`'s, and the others `extract`'s.
    """
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import ViewerOptions

    options = Options(
        SourceOptions(resolution, bounds, closed, label, blur, lipschitz),
        LevelOptions(level, inside),
        LiveOptions(time, params, topology, sharp),
        FilterOptions(smooth),
    ).for_showing(source)
    has_source = isinstance(subject := open_subject(source, options), Request)
    needs_indexed = options.needs_indexed_mode if has_source else "A mesh"
    mode = choose_mode(None if mode == DEFAULT_MODE else mode, needs_indexed)
    file = None if atoms is None else AtomFile.of(atoms)
    style = Style(mode, spheres=spheres, slicing=Slicing.of(slices, window), atoms=file)
    show(subject, ViewerOptions(style, Overlays(box=has_source, legend=legend)))
