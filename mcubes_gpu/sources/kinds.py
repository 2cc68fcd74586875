"""Making the right kind of `Source` from a parsed input and its options."""

from collections.abc import Sequence

import moderngl
import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.formats.units import stated_unit
from mcubes_gpu.geometry import Volume
from mcubes_gpu.samples.blur import blur_reach
from mcubes_gpu.samples.lipschitz import LipschitzBound
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.caller_texture import TextureSource
from mcubes_gpu.sources.function import FunctionSource
from mcubes_gpu.sources.glsl import GlslSource
from mcubes_gpu.sources.narrow_band import NarrowBandFunction
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import ParsedInput
from mcubes_gpu.sources.particle_grid import Framing
from mcubes_gpu.sources.particles import Particles
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.volume import LabelSource, VolumeSource


def make_source(
    parsed: ParsedInput, options: SourceOptions, levels: Sequence[float] = (0,)
) -> Source:
    """Make a source without reading any file. Particles' default grid suits the `levels`."""
    _check_options_apply(parsed.content, options)
    source = _of_its_kind(parsed, options, levels)
    source.unit, source.closed = stated_unit(source.unit, options.unit), bool(options.closed)
    if options.blur:
        source.blur, source.dtype = (float(options.blur),) * 3, np.dtype(np.float32)
    return source


def cropped(volume: Volume, options: SourceOptions) -> Volume:
    return volume if options.crop is None else volume.crop(*options.crop)


def _of_its_kind(parsed: ParsedInput, options: SourceOptions, levels: Sequence[float]) -> Source:
    content, name = parsed.content, parsed.name
    if isinstance(content, Volume):
        volume, label = cropped(content, options), options.label
        return VolumeSource(name, volume) if label is None else LabelSource(name, volume, label)
    if isinstance(content, Particles):
        return ParticleSource(name, Framing(content, options, levels))
    if isinstance(content, moderngl.Texture3D):
        return TextureSource(content, options)
    # A blur reads a cube of samples, around a surface that it may have moved.
    margin = 2 * blur_reach(options.blur) + 2 if options.blur else 0
    bound = None if options.lipschitz is None else LipschitzBound(options.lipschitz, margin)
    if isinstance(content, GlslField):
        return GlslSource(content, options, bound)
    if bound is None:
        return FunctionSource(content, options)
    return NarrowBandFunction(content, options, bound)


def _check_options_apply(content: object, options: SourceOptions) -> None:
    is_sampled = isinstance(content, Volume | moderngl.Texture3D)
    if options.radius is not None and not isinstance(content, Particles):
        raise InputError("--radius is for particles.")
    if options.lipschitz is not None and (is_sampled or isinstance(content, Particles)):
        raise InputError("lipschitz is for scenes, formulas and functions.")
    if options.label is not None and not is_sampled:
        raise InputError("label is for sampled volumes, not scenes, formulas or functions.")
    if isinstance(content, Volume):
        if options.resolution is not None or options.bounds is not None:
            raise InputError("A sampled volume has its own grid: leave out resolution and bounds.")
    elif options.reading is not None:
        flags = "--timepoint, --series, --channel, --spacing, --shape, --dtype and --axes"
        raise InputError(f"{flags} are for volumes.")
