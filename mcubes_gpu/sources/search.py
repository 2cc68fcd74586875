"""Finding a level and bounds that give a field a surface, where those that were tried do not.

Points from near and far are moved towards the level by Newton's method, and a box is put around
the nearer of those that arrive. Whatever is suggested has been sampled, and has a surface.
"""

import math
from collections.abc import Callable

import numpy as np

from mcubes_gpu.core import Array, InputError
from mcubes_gpu.geometry import Bounds
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.base import Field, Source, value_range
from mcubes_gpu.sources.options import DEFAULT_RESOLUTION, SourceOptions

_SCALES = 2.0 ** np.arange(9)  # multiples of the bounds that were tried
_SEEDS, _STEPS = 256, 16  # starting points at each scale, and Newton steps for each
_NEARBY = 4  # points are framed up to this many times as far out as the nearest one
_MARGIN = 1.2

_Field = Callable[[Array, Array], Array]
_Regrid = Callable[[SourceOptions], Source]


def what_to_try(source: Field, within: _Regrid, open_device: OpenDevice, settings: Settings) -> str:
    """Suggest flags that give a surface, or nothing. `within` puts the field on another grid."""
    low, high = source.grid.extent()
    side = min(max(source.grid.shape), DEFAULT_RESOLUTION)

    def field(points: Array, offsets: Array) -> Array:
        return source.values_at(open_device, settings, points, offsets).astype(np.float64)

    def level_in(bounds: Bounds) -> float | None:
        try:
            other = within(SourceOptions(side, bounds))
        except InputError:  # too far away for float32
            return None
        least, most = value_range(other, settings, open_device())
        return _level_between(least, most, settings.level, abs(other.grid.axes).max())

    def flags(bounds: Bounds) -> str:
        if (level := level_in(bounds)) is None:
            return ""
        ends = " ".join(f"{end:g}" for end in np.ravel(np.array(bounds)))
        return f"--bounds {ends}" + ("" if level == settings.level else f" --level {level:.9g}")

    centre, reach = (low + high) / 2, float((high - low).max()) / 2
    level = level_in((low.tolist(), high.tolist()))
    here = "" if level in (None, settings.level) else f"--level {level:.9g}"
    found = _on_the_level(field, settings.level, centre, reach)
    elsewhere = flags(_box_around(found, centre, reach)) if len(found) else ""
    if ((found >= low) & (found <= high)).all(axis=1).any():  # it touches the level, at least
        return ", or ".join(filter(None, [here, "" if "--level" in elsewhere else elsewhere]))
    if elsewhere or level is not None:
        return elsewhere or here
    ends = (float(abs(centre).max() + reach) * scale for scale in _SCALES[2::2])
    return next(filter(None, (flags((-end, end)) for end in ends)), "")  # it is constant here


def _on_the_level(field: _Field, level: float, centre: Array, reach: float) -> Array:
    """Find (n, 3) points where the field crosses the level or touches it."""
    seeds = np.random.default_rng(0).uniform(-reach, reach, (len(_SCALES), _SEEDS, 3))
    points, step = centre + (seeds * _SCALES[:, None, None]).reshape(-1, 3), reach / 256
    offsets = np.column_stack([np.zeros(3), step * np.eye(3)])
    with np.errstate(all="ignore"):
        for _ in range(_STEPS):
            here, *beside = field(points.T, offsets) - level
            gradient = (np.array(beside) - here).T / step
            moves = gradient * (here / (gradient * gradient).sum(axis=1))[:, None]
            kept = (abs(points - moves - centre) < 4 * reach * _SCALES[-1]).all(axis=1)
            points, moves = (points - moves)[kept], moves[kept]
            if not len(points):
                break
    arrived: Array = points[np.linalg.norm(moves, axis=1) < 2 * step]
    return arrived


def _box_around(points: Array, centre: Array, reach: float) -> Bounds:
    """Choose a cube in round numbers, centred on the origin if that costs little."""
    distances = abs(points - centre).max(axis=1)
    near = points[distances <= _NEARBY * max(distances.min(), reach)]
    middle, half = (near.min(axis=0) + near.max(axis=0)) / 2, np.ptp(near, axis=0).max() / 2
    half = _MARGIN * half if half > reach / 100 else reach
    unit = 10.0 ** math.floor(math.log10(half)) / 2
    if abs(middle).max() <= half / 2:
        end = unit * math.ceil(max(_MARGIN * abs(near).max(), half) / unit)
        return -end, end
    low, high = unit * np.floor((middle - half) / unit), unit * np.ceil((middle + half) / unit)
    return low.tolist(), high.tolist()


def _level_between(least: float, most: float, level: float, step: float) -> float | None:
    """Return `level` if it is in the range, or else a round level just within the nearer end.

    For a distance with no inside, that is about a step, which makes a shell with no holes.
    """
    if not least < most:
        return None
    if least < level <= most:
        return level
    inset = max(0.02 * (most - least), min(step, (most - least) / 2))
    wanted = least + inset if level <= least else most - inset
    rounded = (float(f"{wanted:.{digits}g}") for digits in range(1, 10))
    return next((one for one in rounded if abs(one - wanted) < inset / 4), None)
