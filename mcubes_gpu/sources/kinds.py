"""Making the right kind of `Source` from a parsed input and its options."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import moderngl
import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.formats.units import Length, in_unit, length_of, stated_unit
from mcubes_gpu.geometry import Volume
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.samples.blur import blur_reach
from mcubes_gpu.samples.lipschitz import LipschitzBound
from mcubes_gpu.samples.resampling import resampled
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.binding import Binder, mesh_source
from mcubes_gpu.sources.caller_texture import TextureSource
from mcubes_gpu.sources.function import FunctionSource
from mcubes_gpu.sources.glsl import GlslSource
from mcubes_gpu.sources.narrow_band import NarrowBandFunction
from mcubes_gpu.sources.options import MAX_BLUR_SIGMA, SourceOptions
from mcubes_gpu.sources.parsing import FOR_VOLUMES, ParsedInput
from mcubes_gpu.sources.particle_grid import Framing
from mcubes_gpu.sources.particles import Particles
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.volume import LabelSource, VolumeSource

_MAX_UNEVENNESS = 1.1  # the longest step over the shortest, for a blur of a given length


def make_source(
    parsed: ParsedInput,
    options: SourceOptions,
    levels: Sequence[float] = (0,),
    params: Mapping[str, Any] = {},
    has_labels: bool = False,
) -> Source:
    """Make a source. The default grid of particles or a mesh suits the `levels` and `params`."""
    _check_options_apply(parsed, options)
    if isinstance(parsed.content, Volume):
        parsed = parsed._replace(content=_on_its_grid(parsed.content, options, has_labels))
    make = functools.partial(_of_its_kind, parsed, options, levels, params)
    source = make(0.0 if isinstance(options.blur, Length) else float(options.blur))
    unit = stated_unit(source.unit, options.unit)
    if options.blur:
        sigmas = _sigmas(length_of("blur", options.blur), source, unit)
        if isinstance(options.blur, Length) and source.skips_samples:
            source = make(max(sigmas))  # only its grid could tell how wide its band must be
        source.blur, source.dtype = sigmas, np.dtype(np.float32)
    source.unit, source.closed = unit, bool(options.closed)
    return source


def _on_its_grid(volume: Volume, options: SourceOptions, has_labels: bool) -> Volume:
    volume = volume if options.crop is None else volume.crop(*options.crop)
    if options.resample is None:
        return volume
    unit = stated_unit(volume.unit, options.unit)
    return resampled(volume, options.resample, has_labels or options.label is not None, unit)


def _sigmas(blur: float | Length, source: Source, unit: str | None) -> tuple[float, ...]:
    """Return a blur's width along each of the grid's axes, in samples."""
    if not isinstance(blur, Length):
        return (float(blur),) * 3
    steps = [np.diff(source.grid.places(axis)) for axis in range(3)]
    if any(along.max() > _MAX_UNEVENNESS * along.min() for along in steps):
        raise InputError(f"A blur of {blur} needs even steps, which --resample gives this volume.")
    sigmas = in_unit(blur, unit, source.space) / np.linalg.norm(source.grid.axes, axis=0)
    if sigmas.max() > MAX_BLUR_SIGMA:
        raise InputError(
            f"A blur of {blur} is {sigmas.max():,.0f} samples, and the limit is {MAX_BLUR_SIGMA:,}."
        )
    return tuple(sigmas.tolist())


def _of_its_kind(
    parsed: ParsedInput,
    options: SourceOptions,
    levels: Sequence[float],
    params: Mapping[str, Any],
    sigma: float,
) -> Source:
    content, name, label = parsed.content, parsed.name, options.label
    if isinstance(content, Volume):
        return VolumeSource(name, content) if label is None else LabelSource(name, content, label)
    if isinstance(content, Particles):
        return ParticleSource(name, Framing(content, options, levels))
    if isinstance(content, moderngl.Texture3D):
        return TextureSource(content, options)
    # A blur reads a cube of samples, around a surface that it may have moved.
    margin = 2 * blur_reach(sigma) + 2 if sigma else 0
    if isinstance(content, MeshField):
        return mesh_source(content, options, LipschitzBound(1, margin), levels)
    bound = None if options.lipschitz is None else LipschitzBound(options.lipschitz, margin)
    if parsed.sources:
        return Binder(parsed, options).source(bound, levels, params)
    if isinstance(content, GlslField):
        return GlslSource.of(content, options, bound)
    if bound is None:
        return FunctionSource(content, options)
    return NarrowBandFunction(content, options, bound)


def _check_options_apply(parsed: ParsedInput, options: SourceOptions) -> None:
    content = parsed.content
    is_sampled = isinstance(content, Volume | moderngl.Texture3D)
    if options.radius is not None and not isinstance(content, Particles):
        raise InputError("--radius is for particles.")
    if options.lipschitz is not None and (is_sampled or isinstance(content, Particles)):
        raise InputError("lipschitz is for scenes, formulas and functions.")
    if options.lipschitz not in (None, 1) and isinstance(content, MeshField):
        raise InputError("A mesh's distances have a slope of 1, so leave out lipschitz.")
    if options.label is not None and not is_sampled:
        raise InputError("label is for sampled volumes, not scenes, formulas or functions.")
    if options.resample is not None and not parsed.has_volume:
        raise InputError("--resample is for volumes. Other sources take a --resolution.")
    if isinstance(content, Volume):
        if options.resolution is not None or options.bounds is not None:
            raise InputError("A sampled volume has its own grid: leave out resolution and bounds.")
    elif options.reading is not None and not parsed.sources:
        raise InputError(FOR_VOLUMES)
