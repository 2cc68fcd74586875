"""Telling what kind of source the user gave."""

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from mcubes_gpu.core import InputError, built_in_scenes, suggestion
from mcubes_gpu.fields.formula import read_formula
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.fields.scene import is_glsl, parse_scene, read_scene
from mcubes_gpu.formats.particles import holds_particles
from mcubes_gpu.formats.units import stated_unit
from mcubes_gpu.formats.volumes import read_volume
from mcubes_gpu.formats.volumes.images import image_volume
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Volume, with_data
from mcubes_gpu.geometry.segments import own_samples
from mcubes_gpu.geometry.volume import as_samples, library_of
from mcubes_gpu.samples.blur import Blurred, blur_reach
from mcubes_gpu.samples.lipschitz import LipschitzBound
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.caller_texture import TextureSource, checked_texture
from mcubes_gpu.sources.function import FunctionSource
from mcubes_gpu.sources.glsl import GlslSource
from mcubes_gpu.sources.label import Labelled
from mcubes_gpu.sources.meshes import MeshSource
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.particles import Particles
from mcubes_gpu.sources.refinement import Refined
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.volume import VolumeSource
from mcubes_gpu.sources.wrapper import Closed
from mcubes_gpu.storage.store import is_lazy

_InMemory = Volume | Particles | moderngl.Texture3D | Callable[..., Any]
SourceLike = str | os.PathLike[str] | _InMemory | ArrayLike

_SCENE_SUFFIXES = (".glsl", ".frag", ".fs", ".comp")
_EXTENSION = re.compile(r"[^.]\.(?![eE][-+]?\d)[A-Za-z]\w*$|^(~|\.*/|[A-Za-z]:)|\\|/$")
_COORDINATE = re.compile(r"(?<![A-Za-z_])[xyz](?![A-Za-z_0-9])")


class ParsedInput(NamedTuple):
    """What has been read or parsed already."""

    content: _InMemory | GlslField | MeshSource
    name: str = ""  # where the content has none of its own
    inputs: tuple[Path, ...] = ()  # the files that it was read from

    @property
    def timepoints(self) -> int:
        """Of the file that it is one volume of."""
        if self.inputs and isinstance(self.content, Volume):
            return self.content._provenance.timepoints
        return 1


def find_source(
    given: SourceLike, options: SourceOptions, ctx: moderngl.Context | None = None
) -> ParsedInput:
    """Read or parse what the user gave. `ctx` is the caller's, where that is to be used."""
    if isinstance(given, str | os.PathLike):
        return _read(given, options)
    if hasattr(given, "mglo"):
        return ParsedInput(checked_texture(given, ctx))
    if callable(given):
        return ParsedInput(given)
    if isinstance(given, Particles):
        return ParsedInput(given, "particles")
    if library_of(given):
        return ParsedInput(image_volume(given), "image")
    return ParsedInput(given if isinstance(given, Volume) else Volume(_array(given)), "volume")


def with_samples(found: ParsedInput, array: Any) -> ParsedInput:
    """With an array's samples in place of its own, or with none given, as it now is."""
    content = found.content
    if isinstance(content, GlslField | Particles):
        raise InputError(
            "update is for a texture, an array or a function. A scene or a formula changes with "
            "its time and params, and other particles take a new Isosurface."
        )
    if array is None:
        return found
    if isinstance(content, moderngl.Texture3D) and hasattr(array, "mglo"):
        if (texture := checked_texture(array, content.ctx)).size != content.size:
            raise InputError(f"update needs a texture of size {content.size}, not {texture.size}.")
        return found._replace(content=texture)
    if not isinstance(content, Volume):
        raise InputError("Only an array's samples can be replaced. Call update() with nothing.")
    if isinstance(array, Volume | str | os.PathLike) or hasattr(array, "mglo"):
        raise InputError(f"update takes an array, not a {type(array).__name__}.")
    if (shape := np.shape(array := as_samples(array))) != content.data.shape:
        raise InputError(
            f"update needs an array of the same shape, {content.data.shape}, not {shape}. "
            f"Another shape takes a new Isosurface."
        )
    return found._replace(content=with_data(content, array))


def source_from(found: ParsedInput, options: SourceOptions, level: float = 0) -> Source:
    """This reads no file. The default bounds of particles make room for `level`."""
    source = _innermost(found, options, level)
    source.unit = stated_unit(source.unit, options.unit)
    if options.label is not None and not isinstance(source, TextureSource):
        if not isinstance(source, VolumeSource) or source.has_resolution:
            raise InputError("label is for sampled volumes, not scenes, formulas or functions.")
        source = Labelled(source, options.label)
    if options.blur:
        source = Blurred(source, (float(options.blur),) * 3)
    return Closed(source) if options.closed else source


def segmentation(found: ParsedInput, options: SourceOptions) -> Volume:
    if not isinstance(found.content, Volume):
        raise InputError("Labels are for sampled volumes, not scenes, formulas or functions.")
    return _cropped(found.content, options)


def _cropped(volume: Volume, options: SourceOptions) -> Volume:
    return volume if options.crop is None else volume.crop(*options.crop)


def _array(given: Any) -> Any:
    if isinstance(given, np.ndarray) or is_lazy(given):
        return given
    with contextlib.suppress(TypeError, ValueError):
        if (array := np.asarray(given)).dtype.kind in "biuf" and array.ndim:
            return array
    advice = " If it holds arrays by name, pick one." if hasattr(given, "keys") else ""
    raise InputError(
        f"This {type(given).__name__} is not a source. A source is a file's path, a scene's name, "
        f"GLSL, a formula, a function, a 3D array or texture, a Volume, Particles, or an image of "
        f"nibabel's or SimpleITK's.{advice}"
    )


def _innermost(found: ParsedInput, options: SourceOptions, level: float) -> Source:
    content, name, _ = found
    if isinstance(content, MeshSource):
        return content
    if options.radius is not None and not isinstance(content, Particles):
        raise InputError("--radius is for particles.")
    if options.lipschitz is not None and isinstance(
        content, Volume | Particles | moderngl.Texture3D
    ):
        raise InputError("lipschitz is for scenes, formulas and functions.")
    if isinstance(content, Volume):
        if options.resolution is not None or options.bounds is not None:
            raise InputError("A sampled volume has its own grid: leave out resolution and bounds.")
        content = _cropped(content, options)
        if options.label is not None and (alone := own_samples(content, options.label)) is not None:
            content = with_data(content, alone)
        return VolumeSource(name, content, narrowed=options.label is None)
    if options.reading is not None:
        flags = "--timepoint, --series, --channel, --spacing, --shape, --dtype and --axes"
        raise InputError(f"{flags} are for volumes.")
    if isinstance(content, Particles):
        return ParticleSource(name, content, options, level)
    if isinstance(content, moderngl.Texture3D):
        return TextureSource(content, options)
    # A blur takes in a cube of samples, around a surface that it may have moved.
    margin = 2 * blur_reach(options.blur) + 2 if options.blur else 0
    promise = None if options.lipschitz is None else LipschitzBound(options.lipschitz, margin)
    if isinstance(content, GlslField):
        return GlslSource(content, options, promise)
    function = FunctionSource(content, options)
    return function if promise is None else Refined(function, promise)


def _read(given: str | os.PathLike[str], options: SourceOptions) -> ParsedInput:
    if isinstance(given, str) and given in built_in_scenes():
        return ParsedInput(read_scene(built_in_scenes()[given]))
    text = os.fspath(given)
    path = Path(os.path.expanduser(text))
    if text and os.path.exists(path):
        if path.suffix.lower() in _SCENE_SUFFIXES:
            return ParsedInput(scene := read_scene(path), inputs=scene.files)
        if holds_particles(path):
            return ParsedInput(Particles(path, options.radius), path.name, (path,))
        if options.radius is not None:
            raise InputError(f"--radius is for particles, and {path} is no file of particles.")
        volume = read_volume(path, options.reading or ReadOptions())
        return ParsedInput(volume, path.resolve().name, volume._provenance.files)

    if isinstance(given, str) and is_glsl(text):
        return ParsedInput(scene := parse_scene(text), inputs=scene.files)
    hint = suggestion(text, built_in_scenes()) if len(text) < 100 else ""
    if not isinstance(given, str) or (_EXTENSION.search(text) and not re.search(r"[=^*]", text)):
        raise InputError(f"The file {text} does not exist.{hint}")
    if _COORDINATE.search(text):
        return ParsedInput(read_formula(text))
    hint = hint or f" The scenes are {', '.join(built_in_scenes())}."
    raise InputError(
        f"{text[:100]!r} is not a built-in scene, an existing file or a formula in x, y, z.{hint}"
    )
