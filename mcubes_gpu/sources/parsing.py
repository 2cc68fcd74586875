"""Telling what kind of input the user gave, and reading or parsing it."""

import contextlib
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from mcubes_gpu.core import InputError, built_in_scenes, on_host, suggestion, warn
from mcubes_gpu.fields.formula import read_formula
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.fields.scene import is_glsl, parse_scene, read_scene
from mcubes_gpu.formats.meshes.reading import holds_mesh, read_mesh_file
from mcubes_gpu.formats.particles import holds_particles, is_trajectory
from mcubes_gpu.formats.volumes import read_volume
from mcubes_gpu.formats.volumes.images import image_volume
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Mesh, Volume, with_data
from mcubes_gpu.geometry.libraries import library_of
from mcubes_gpu.geometry.volume import as_samples
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.sources.caller_texture import checked_texture
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.particles import Particles
from mcubes_gpu.storage.store import is_lazy

_InMemory = Volume | Particles | moderngl.Texture3D | Callable[..., Any]
SourceLike = str | os.PathLike[str] | _InMemory | Mesh | ArrayLike

MAX_SOURCES = 16
FOR_VOLUMES = (
    "--timepoint, --series, --channel, --spacing, --shape, --dtype and --axes are for volumes."
)
_SCENE_SUFFIXES = (".glsl", ".frag", ".fs", ".comp")
_BARE_ARRAYS = (".npy", ".npz", ".h5", ".hdf5")
_EXTENSION = re.compile(r"[^.]\.(?![eE][-+]?\d)[A-Za-z]\w*$|^(~|\.*/|[A-Za-z]:)|\\|/$")
_COORDINATE = re.compile(r"(?<![A-Za-z_])[xyz](?![A-Za-z_0-9])")


class ParsedInput(NamedTuple):
    """What the user gave, once it has been read or parsed. Sources are made from it."""

    content: _InMemory | GlslField | MeshField
    name: str = ""  # for content that has no name of its own
    inputs: tuple[Path, ...] = ()  # the files that it was read from
    argument: str | None = None  # the word that opens it from a command line, if any does
    sources: Mapping[str, "ParsedInput"] = {}  # the parameters that are sources, in their order

    @property
    def timepoints(self) -> int:
        if self.inputs and isinstance(self.content, Volume):
            return self.content._provenance.timepoints
        return 1

    @property
    def has_volume(self) -> bool:
        """Whether it is a volume, or has one as a parameter."""
        return any(isinstance(one.content, Volume) for one in (self, *self.sources.values()))

    @property
    def is_shadertoy(self) -> bool:
        return isinstance(self.content, GlslField) and self.content.is_shadertoy


def parse_input(
    given: SourceLike, options: SourceOptions, ctx: moderngl.Context | None = None
) -> ParsedInput:
    """Read or parse what the user gave. `ctx` is the context of a caller's texture."""
    if options.sources:
        return _with_sources(given, options, options.sources)
    if isinstance(given, str | os.PathLike):
        return _read(given, options)._replace(argument=os.fspath(given))
    if isinstance(given, Mesh):
        return ParsedInput(MeshField(given, given.name or "The mesh"), given.name or "mesh")
    if hasattr(given, "mglo"):
        return ParsedInput(checked_texture(given, ctx))
    if callable(given):
        return ParsedInput(given)
    if isinstance(given, Particles):
        return ParsedInput(given, "particles")
    if library_of(given) and (volume := image_volume(given)) is not None:
        return ParsedInput(volume, "image")
    return ParsedInput(given if isinstance(given, Volume) else Volume(_array(given)), "volume")


def is_source(given: object) -> bool:
    """Tell a parameter that is a source from one that is a number or a vector."""
    if isinstance(given, str | os.PathLike | Mesh | Volume | Particles) or hasattr(given, "mglo"):
        return True
    shape = given.shape if hasattr(given, "shape") else getattr(on_host(given), "shape", ())
    is_large = hasattr(given, "faces") or len(shape) > 2
    return is_large or callable(given) or bool(library_of(given))


def names_a_mesh(given: object, options: SourceOptions) -> bool:
    """Say whether this is the path of a mesh file. With a radius, a PLY's points are particles."""
    if not isinstance(given, str | os.PathLike) or not os.path.isfile(os.path.expanduser(given)):
        return False
    path = Path(os.path.expanduser(given))
    return holds_mesh(path) and (options.radius is None or not holds_particles(path))


def with_samples(parsed: ParsedInput, array: Any) -> ParsedInput:
    """Replace the input's samples by `array`, or with None, check that they can be read again."""
    content = parsed.content
    if isinstance(content, GlslField | Particles | MeshField):
        raise InputError(
            "update is for a texture, an array or a function. A scene or a formula changes with "
            "its time and params, and other particles or meshes take a new Isosurface."
        )
    if array is None:
        return parsed
    if isinstance(content, moderngl.Texture3D) and hasattr(array, "mglo"):
        if (texture := checked_texture(array, content.ctx)).size != content.size:
            raise InputError(f"update needs a texture of size {content.size}, not {texture.size}.")
        return parsed._replace(content=texture)
    if not isinstance(content, Volume):
        raise InputError("Only an array's samples can be replaced. Call update() with nothing.")
    if isinstance(array, Volume | str | os.PathLike) or hasattr(array, "mglo"):
        raise InputError(f"update takes an array, not a {type(array).__name__}.")
    if (shape := np.shape(array := as_samples(array))) != content.data.shape:
        raise InputError(
            f"update needs an array of the same shape, {content.data.shape}, not {shape}. "
            f"Another shape takes a new Isosurface."
        )
    return parsed._replace(content=with_data(content, array))


def _array(given: Any) -> Any:
    if is_lazy(given) or isinstance(given := on_host(given), np.ndarray):
        return given
    with contextlib.suppress(RuntimeError, TypeError, ValueError):
        if (array := np.asarray(given)).dtype.kind in "biuf" and array.ndim:
            return array
    advice = " If it holds arrays by name, pick one." if hasattr(given, "keys") else ""
    advice = " For a mesh, give Mesh(vertices, faces)." if hasattr(given, "faces") else advice
    raise InputError(
        f"This {type(given).__name__} is not a source. A source is a file's path, a scene's name, "
        f"GLSL, a formula, a function, a 3D array, tensor or texture, a Volume, a Mesh, Particles, "
        f"or a volume of xarray's, VTK's, nibabel's or SimpleITK's.{advice}"
    )


def _with_sources(given: Any, options: SourceOptions, sources: Mapping[str, Any]) -> ParsedInput:
    """Parse a scene or a formula, and then its sources. `options.reading` is for the first."""
    if len(sources) > MAX_SOURCES:
        raise InputError(f"Up to {MAX_SOURCES} parameters may be sources, not {len(sources)}.")
    is_text = isinstance(given, str | os.PathLike)
    parsed = _read(given, SourceOptions(), sources) if is_text else None
    if parsed is None or not isinstance(field := parsed.content, GlslField):
        raise InputError("Only a scene or a formula has parameters.")
    read, reading = dict[str, ParsedInput](), options.reading
    for name, source in sources.items():
        _check_takes_source(field, name, source)
        try:
            read[name] = one = parse_input(source, SourceOptions(reading=reading))
        except InputError as error:
            raise InputError(f"The parameter {name} is no number and no source. {error}") from error
        if isinstance(one.content, Particles):
            raise InputError(f"The parameter {name} is particles. Give their mesh instead.")
        if isinstance(one.content, MeshField) and not one.inputs:
            one.content.name = f"The mesh {name}"
        if one.timepoints > 1 and reading is None:
            warn(f"{one.name} has {one.timepoints} timepoints, and the parameter takes the first.")
        reading = None if isinstance(one.content, Volume) and one.inputs else reading
    if reading is not None:
        raise InputError(FOR_VOLUMES)
    inputs = (file for one in (parsed, *read.values()) for file in one.inputs)
    return parsed._replace(inputs=tuple(inputs), argument=os.fspath(given), sources=read)


def _check_takes_source(field: GlslField, name: str, source: object) -> None:
    if name in field.functions:
        return
    if name not in field.parameters:
        known = [*dict.fromkeys([*field.parameters, *field.functions])]
        listed = f"It has: {', '.join(known) or 'none'}.{suggestion(str(name), known)}"
        raise InputError(f"{field.name} has no parameter {name!r}. {listed}")
    try:
        field.parameters[name].checked(name, source)
    except InputError as error:
        raise InputError(f"{error} For a source, declare `float {name}(vec3 p);`.") from None


def _read(
    given: str | os.PathLike[str], options: SourceOptions, sources: Collection[str] = ()
) -> ParsedInput:
    if isinstance(given, str) and given in built_in_scenes():
        return ParsedInput(read_scene(built_in_scenes()[given]))
    text = os.fspath(given)
    path = Path(os.path.expanduser(text))
    if text and os.path.exists(path):
        if path.suffix.lower() in _SCENE_SUFFIXES:
            return ParsedInput(scene := read_scene(path), inputs=scene.files)
        if names_a_mesh(path, options):
            return ParsedInput(MeshField(read_mesh_file(path), path.name), path.name, (path,))
        if holds_particles(path):
            return ParsedInput(Particles(path, options.radius), path.name, (path,))
        volume = read_volume(path, reading := options.reading or ReadOptions())
        _refuse_trajectory(path, volume, reading)
        if options.radius is not None:
            raise InputError(f"--radius is for particles, and {path} is no file of particles.")
        return ParsedInput(volume, path.resolve().name, volume._provenance.files)

    if isinstance(given, str) and is_glsl(text):
        return ParsedInput(scene := parse_scene(text), inputs=scene.files)
    hint = suggestion(text, built_in_scenes()) if len(text) < 100 else ""
    if not isinstance(given, str) or (_EXTENSION.search(text) and not re.search(r"[=^*]", text)):
        raise InputError(f"The file {text} does not exist.{hint}")
    if _COORDINATE.search(text) or sources:
        return ParsedInput(read_formula(text, sources))
    hint = hint or f" The scenes are {', '.join(built_in_scenes())}."
    raise InputError(
        f"{text[:100]!r} is not a built-in scene, an existing file or a formula in x, y, z.{hint}"
    )


def _refuse_trajectory(path: Path, volume: Volume, reading: ReadOptions) -> None:
    is_bare = path.suffix.lower() in _BARE_ARRAYS and reading.axes is reading.spacing is None
    if is_bare and "axes" not in volume._provenance.contents and is_trajectory(volume.data):
        frames, count, _ = shape = volume.data.shape
        raise InputError(
            f"{path} has the shape {shape}, and seems to hold {frames:,} frames of {count:,} "
            f"particles. Save one frame as an .npy file, or give it to Particles. If it is a "
            f"volume, give --axes xyz, or open it with Volume.load."
        )
