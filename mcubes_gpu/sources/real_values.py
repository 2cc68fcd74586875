"""A source's real values, for slices. Its surface may come from a mask, a blur or a narrow band."""

import copy
import math

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, decimals_for
from mcubes_gpu.geometry import Grid, Volume, real_values
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.samples import statistics
from mcubes_gpu.samples.label_maps import LabelLevel
from mcubes_gpu.samples.missing import NO_GAPS
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Field, Range, Source
from mcubes_gpu.sources.glsl import GlslSource
from mcubes_gpu.sources.narrow_band import NarrowBandFunction
from mcubes_gpu.sources.particle_grid import BAND
from mcubes_gpu.sources.particles import batches_of
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.subsampling import full_resolution
from mcubes_gpu.sources.volume import LabelSource, VolumeSource
from mcubes_gpu.storage import store

_SURVEYED_SAMPLES, _SURVEYED_SIDE = 1 << 21, 25  # for a volume's window, and for a field's
_NO_OFFSET = np.zeros((3, 1))
_OUTLIERS = 0.1  # the percentage of values that a window leaves beyond each of its ends


def stores_real_values(source: Source, settings: Settings) -> bool:
    """Say whether the texture that a surface is taken from holds the source's own values."""
    is_mask = isinstance(source, LabelSource) or isinstance(settings.level, LabelLevel)
    return not (is_mask or source.blur or source.skips_samples)


def unprocessed(source: Source) -> Source:
    """Return a source on the same grid, with no mask, no blur and no narrow band."""
    if isinstance(source, NarrowBandFunction):
        return VolumeSource(source.name, Volume(source.values, affine=source.grid.affine))
    if isinstance(source, ArraySource):
        return VolumeSource(source.name, source.volume)
    plain = source.without_bound() if isinstance(source, GlslSource) else copy.copy(source)
    plain.blur = ()
    return plain


def ready_to_fill(plain: Source, box: Box) -> Source:
    """Return an `unprocessed` source that needs no more of a user's function to fill `box`."""
    if not isinstance(plain, ArraySource):
        return plain
    return plain.holding(box, store.read(plain.volume.data, box), lambda: NO_GAPS)


def value_at(source: Source, settings: Settings, open_device: OpenDevice, point: Floats) -> float:
    """Return a field's value at a point of the world, or the value of a volume's nearest sample."""
    if isinstance(source, Field):
        return float(source.values_at(open_device, settings, point[:, None], _NO_OFFSET)[0, 0])
    if isinstance(source, ParticleSource):
        batches = batches_of(source.particles, point, step := float(source.grid.axes.max()))
        gaps = (np.linalg.norm(rows[:, :3], axis=1) - rows[:, 3] for rows in batches)
        return step * float(min((some.min() for some in gaps), default=math.inf))
    whole = full_resolution(source)
    assert isinstance(whole, ArraySource)
    box = tuple(range(at, at + 1) for at in nearest_sample(whole.grid, point))
    stored: float = store.read(whole.volume.data, box).item() + 0  # a bool becomes 0 or 1
    return real_values(whole.volume, stored)


def nearest_sample(grid: Grid, point: Floats) -> list[int]:
    index = np.rint(grid.to_indices(point[None])[0]).clip(0, np.subtract(grid.shape, 1))
    return list(map(int, index))


def default_window(
    source: Source, settings: Settings, open_device: OpenDevice, has_labels: bool
) -> Range:
    """Choose the values that a slice shows as black and as white."""
    if isinstance(source, ParticleSource):  # their distances are known only near the surface
        reach = BAND * float(source.grid.axes.max())
        return _rounded(settings.level - reach, settings.level + reach)
    if isinstance(source, Field):
        axes = np.linspace(*source.grid.extent(), _SURVEYED_SIDE).T
        points = np.reshape(np.meshgrid(*axes), (3, -1))
        values = source.values_at(open_device, settings, points, _NO_OFFSET)
        whole = statistics.value_range(Volume(values.reshape([_SURVEYED_SIDE] * 3)))
    else:
        assert isinstance(source, ArraySource)
        volume = source.volume  # it is in memory, even if it is a subsample of one that is not
        step = math.ceil((math.prod(volume.data.shape) / _SURVEYED_SAMPLES) ** (1 / 3))
        values = real_values(volume, np.asarray(volume.data[::step, ::step, ::step], np.float64))
        whole = statistics.value_range(volume)
    if has_labels:
        return _rounded(*whole)
    low, high = _without_outliers(values)
    if not low < high:
        return _rounded(*whole)
    # A small feature may be all outliers, and the values around its level must still be seen.
    level = settings.level
    low, high = min(low, level - (high - level) / 8), max(high, level + (level - low) / 8)
    return _rounded(max(low, whole[0]), min(high, whole[1]))


def _without_outliers(values: Array) -> Range:
    """Return the range of most values. The least is often a background, so it counts only once."""
    if not len(known := values[np.isfinite(values)].astype(np.float64)):
        return math.nan, math.nan
    above = np.append(known[known > known.min()], known.min())
    return float(np.percentile(known, _OUTLIERS)), float(np.percentile(above, 100 - _OUTLIERS))


def _rounded(low: float, high: float) -> Range:
    """Round to about a thousandth of the range, which is widened if it is empty."""
    if not low < high:
        middle = low if math.isfinite(low) else 0.0
        low, high = middle - (abs(middle) or 1), middle + (abs(middle) or 1)
    digits = decimals_for(high / 2 - low / 2, 3)
    return round(low, digits) + 0.0, round(high, digits) + 0.0
