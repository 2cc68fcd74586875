"""The window. What it shows is a `State`, which works and is tested without one.

`Display` draws a state when it has changed, `Readings` measures it without waiting for the GPU,
and the panel is a view of both that keeps next to nothing of its own.
"""

from collections.abc import Mapping

from mcubes_gpu.errors import one_of
from mcubes_gpu.sources.options import Bounds, Options, Resolution
from mcubes_gpu.sources.resolve import SourceLike
from mcubes_gpu.surface.modes import DEFAULT_MODE, MODES

__all__: list[str] = []


def view(
    source: SourceLike = "cayley",
    level: float | None = None,
    *,
    mode: str = DEFAULT_MODE,
    resolution: Resolution | None = None,
    bounds: Bounds | None = None,
    time: float = 0.0,
    params: Mapping[str, float] | None = None,
    inside: str | None = None,
    closed: bool = False,
    label: float | None = None,
) -> None:
    """Show `source` in a window, and return when that closes. The options are `extract`'s."""
    from mcubes_gpu.viewer.app import show
    from mcubes_gpu.viewer.state import Start

    options = Options(level, resolution, bounds, time, params or {}, inside, closed, label)
    show(source, options, Start(one_of("mode", mode, MODES)))
