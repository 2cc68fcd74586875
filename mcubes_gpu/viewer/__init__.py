"""The window. What it shows is a `ViewerState`, which works and is tested without one.

`Display` draws a state when it has changed, `Readings` measures it without waiting for the GPU,
and the panel is a view of both that keeps next to nothing of its own.
"""

from collections.abc import Mapping
from typing import Any

from mcubes_gpu.core import one_of, warn
from mcubes_gpu.geometry import Bounds, Resolution
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE, MODE_NAMES
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.sources.meshes import Meshes, holds_meshes
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY
from mcubes_gpu.sources.resolve import SourceLike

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
    blur: float = 0.0,
    smooth: int = 0,
    lipschitz: float | None = None,
    topology: str = DEFAULT_TOPOLOGY,
    sharp: bool = False,
    spheres: bool = False,
) -> None:
    """Show a source, a `Mesh`, or a list or a dict of meshes in a window, until that closes.

    `spheres` draws `Particles` one by one. The other options are `extract`'s.
    """
    options = Options.of(locals())
    what = "A mesh" if holds_meshes(source) else options.indexed_only
    if what and mode not in (DEFAULT_MODE, INDEXED_MODE):
        warn(f"mode is ignored: {what} needs the {INDEXED_MODE} mode.")
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import ViewerOptions

    style = Style(one_of("mode", mode, MODE_NAMES), spheres=spheres)
    show(source, options, ViewerOptions(style, Overlays(box=not holds_meshes(source))))
