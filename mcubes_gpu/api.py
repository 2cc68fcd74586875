"""The public functions that make meshes, and the public class for a surface on the GPU."""

import functools
import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.advice import warn_of_request
from mcubes_gpu.core import Error, InputError, finite
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.geometry import Bounds, Mesh, Resolution
from mcubes_gpu.gl import Device, Releasable, SharedDevice, shared_device
from mcubes_gpu.live.buffers import MeshBufferCopy, MeshBuffers
from mcubes_gpu.live.draw_arguments import matrix_of, shading_of
from mcubes_gpu.live.filtered import FilteredSurface
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE
from mcubes_gpu.marching_cubes.triangles import Triangles
from mcubes_gpu.meshing.emptiness import only_mesh
from mcubes_gpu.meshing.levels import LevelOptions, level_of, resolve
from mcubes_gpu.meshing.options import (
    LabelOptions,
    LiveOptions,
    Names,
    Options,
    choose_mode,
    split_params,
)
from mcubes_gpu.meshing.pipeline import make_meshes
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, Settings
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import SourceLike, with_samples

T = TypeVar("T")


def extract(
    source: SourceLike,
    level: float | str | None = None,
    *,
    resolution: Resolution | None = None,
    bounds: Bounds | None = None,
    time: float = 0.0,
    params: Mapping[str, Any] | None = None,
    inside: str | None = None,
    closed: bool = False,
    label: float | None = None,
    blur: float | str = 0.0,
    smooth: int = 0,
    brick: int | None = None,
    lipschitz: float | None = None,
    topology: str = DEFAULT_TOPOLOGY,
    sharp: bool = False,
) -> Mesh:
    """Return the surface of `source` at `level`, as an indexed mesh with normals.

    Args:
        source: a built-in scene's name, a file, a scene's GLSL, a formula, a function of x, y
            and z or of (N, 3) points, a `torch.nn.Module` that takes such points, a 3D array or
            tensor, a `Volume`, `Particles`, an image of nibabel's or SimpleITK's, or a moderngl
            `Texture3D` whose context is current. A `Mesh` or a mesh file stands for its signed
            distance, which is negative inside.
        level: the isovalue. It defaults to 0, or for a volume to Otsu's threshold or to midway
            between its only two values. "3sigma" is the mean plus three standard deviations.
        resolution: samples along the longest side, or along each. Not for volumes.
        bounds: `(low, high)`, each a number or a triple. Not for volumes.
        time: the value of a scene's `time` or a formula's `t`.
        params: values for a scene's or a formula's parameters. A value may be a mesh or a volume.
        inside: "above" (value >= level; the default for volumes) or "below" (value < level).
        closed: cap the surface flat where it meets the grid's outermost samples.
        label: mesh `data == label`, in place of a level.
        blur: the sigma of a Gaussian that is applied to the volume: in samples, or such as "2mm".
        smooth: the number of Taubin iterations that are applied to the mesh.
        brick: the side, in samples, of the bricks to work in. By default it is chosen for you.
        lipschitz: a promise that the field changes by at most this much per unit of length: 1 for
            a distance. Only a narrow band around the surface is then sampled. Not for volumes.
        topology: "separate" keeps corners apart that meet only across a diagonal. "trilinear" gives
            the pieces, handles and tunnels of the trilinear interpolant.
        sharp: rebuild edges and corners from the field itself. For scenes, formulas and functions.
    """
    options = Options(
        SourceOptions(resolution, bounds, closed, label, blur, lipschitz),
        LevelOptions(level, inside),
        LiveOptions(time, params, topology, sharp),
        FilterOptions(smooth),
        brick=brick,
    )
    if isinstance(source, moderngl.Texture3D):
        return _mesh_texture(source, options)
    warn_of_request(request := Request.read(source, options))
    return only_mesh(request)


def extract_labels(
    source: SourceLike,
    *,
    closed: bool = True,
    blur: float | str = 0.0,
    smooth: int = 0,
    brick: int | None = None,
    labels: Iterable[int] | None = None,
    names: Names | None = None,
    shared_walls: bool = False,
    topology: str = DEFAULT_TOPOLOGY,
) -> dict[int, Mesh]:
    """Mesh each value of a volume but 0, in rising order, as `extract(label=)` would.

    Args:
        labels: the values to mesh, if not all.
        names: `{label: name}`, or a colour table of 3D Slicer's, FreeSurfer's or ITK-SNAP's. By
            default each mesh's `name` and `color` are the file's own, or are made up.
        shared_walls: smooth all the labels together, so that neighbours still touch.
    """
    options = Options(
        SourceOptions(closed=closed, blur=blur),
        live=LiveOptions(topology=topology),
        filters=FilterOptions(smooth, shared_walls),
        labels=LabelOptions(labels, names),
        brick=brick,
    )
    results = make_meshes(Request.read(source, options))
    return {cast(int, result.part.label): result.mesh for result in results}


def _mesh_texture(texture: moderngl.Texture3D, options: Options) -> Mesh:
    """Mesh a texture in its own context, since no other can read it."""
    if options.brick is not None:
        raise InputError("A texture is on the GPU already, and is meshed whole. Leave out brick.")
    warn_of_request(request := Request.read(texture, options, texture.ctx))
    device = Device(texture.ctx)
    try:
        with FilteredSurface.open(device, request) as surface:
            return surface.mesh()
    finally:
        device.release()


class Isosurface(Releasable):
    """A source kept on the GPU, whose `level`, `time` and `params` can be changed cheaply.

    To draw it, give it your moderngl context as `ctx`, and use it only while that is current.
    A one-channel `Texture3D` of that context is a source, whose x is its width. It needs a level.
    The other arguments are those of `extract`. The end of a `with` block or `release` frees the
    GPU's memory at once. If you only drop the surface, the next call in its context does.
    """

    __slots__ = (
        *("__weakref__", "_array", "_copy", "_device", "_finalizer", "_surface"),
        *("level", "params", "time"),
    )

    def __init__(
        self,
        source: SourceLike,
        level: float | str | None = None,
        ctx: moderngl.Context | None = None,
        *,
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
    ) -> None:
        if ctx is not None and not isinstance(ctx, moderngl.Context):
            raise InputError(f"ctx must be a moderngl context, not {ctx!r}.")
        options = Options(
            SourceOptions(resolution, bounds, closed, label, blur, lipschitz),
            LevelOptions(level, inside),
            LiveOptions(time, params, topology, sharp),
            FilterOptions(smooth),
        )
        if ctx is None and isinstance(source, moderngl.Texture3D):
            ctx = source.ctx
        warn_of_request(request := Request.read(source, options, ctx))
        is_array = isinstance(source, list) or hasattr(source, "__dlpack__")
        self._array: Any = source if is_array else None  # what it converts to may be a copy
        self._device = shared_device() if ctx is None else Device(ctx)
        self._copy = MeshBufferCopy(self._device)
        self._surface: FilteredSurface | None = None
        self._finalizer: weakref.finalize[..., Isosurface]
        try:
            settings = self._open(request).settings
        except BaseException:
            self._device.release()
            raise
        self.level: float = settings.level
        self.time: float = settings.time
        self.params: dict[str, Any] = {**(options.source.sources or {}), **settings.params}

    def update(self, array: ArrayLike | moderngl.Texture3D | None = None) -> None:
        """Read the source's samples again, or replace them with `array`.

        An array replaces an array, and a texture a texture, of the same shape.
        """
        surface, array = self._updated(), self._array if array is None else array
        request = Request.of(with_samples(surface.request.parsed, array), surface.request.options)
        if request.source.dtype == surface.source.dtype:
            request.source.load(surface.settings.level)
            surface.take_samples_from(request)
            self._device.call(surface.evaluate, frame=True)
        else:
            self._open(request, surface.settings)
        self._array = array

    def draw(
        self,
        view: Any,
        projection: Any,
        mode: str = DEFAULT_MODE,
        *,
        model: Any = None,
        color: Any = None,
        fragment_shader: str | None = None,
        uniforms: Mapping[str, Any] | None = None,
    ) -> None:
        """Draw into the bound framebuffer, with depth testing. Matrices are pyrr's or PyGLM's.

        Args:
            model: a matrix that places the surface in the world.
            color: any colour that matplotlib takes. By default a scene's own `color` shows.
            fragment_shader: a whole shader of your own, which is compiled once for each mode.
                It may read `in vec3 world_position;` and `in vec3 world_normal;`.
            uniforms: its uniforms by name, as numbers, vectors, matrices, textures or their units.
        """
        self._check_has_ctx("A surface can be drawn")
        matrices = matrix_of("view", view), matrix_of("projection", projection)
        placed = None if model is None else matrix_of("model", model)
        shading = shading_of(color, fragment_shader, uniforms)

        def draw(built: Triangles) -> None:
            surface = cast(FilteredSurface, self._surface)
            built.draw(*matrices, shading or surface.own_shading(), placed)

        self._use(mode, draw, frame=True)

    def buffers(self) -> MeshBuffers:
        """Return the indexed mesh on the GPU, which is valid until the next change.

        It has the buffers `vertices`, `normals` and `faces`. Only `vertex_count` and `face_count`
        are read back.
        """
        self._check_has_ctx("Buffers can be used")
        return self._use(INDEXED_MODE, self._copy.of, frame=True)

    def triangles(self, mode: str = DEFAULT_MODE) -> NDArray[np.floating[Any]]:
        """Read back the corners of the triangles that a mode's shaders emit, as (F, 3, 3)."""
        return self._use(mode, lambda built: built.triangles())

    def mesh(self) -> Mesh:
        """Read the surface back as an indexed mesh."""
        return self._updated().mesh()

    def release(self) -> None:
        """Free the GPU's memory. Releasing twice is harmless."""
        if self._surface is not None:
            self._device.on_thread(self._surface.release)
            self._surface = None
            self._finalizer.detach()
            self._copy.release()
            self._device.release()

    def _check_has_ctx(self, what: str) -> None:
        if isinstance(self._device, SharedDevice):
            raise InputError(f"{what} only in your context: give the Isosurface ctx=.")

    def _open(self, request: Request, settings: Settings | None = None) -> FilteredSurface:
        surface = FilteredSurface.open(self._device, request, settings)
        if self._surface is not None:
            self._finalizer.detach()
            self._device.on_thread(self._surface.release)
        free = functools.partial(_release_dropped, surface)
        self._surface, self._finalizer = surface, weakref.finalize(self, self._device.defer, free)
        return surface

    def _use(self, mode: str, work: Callable[[Triangles], T], frame: bool = False) -> T:
        surface = self._updated()
        mode = choose_mode(mode, surface.request.options.needs_indexed_mode)
        if isinstance(self._device, SharedDevice):
            surface.filtered()  # on this thread, as a filter may call the user's function
        return self._device.call(lambda: work(surface.build(mode)), frame)

    def _updated(self) -> FilteredSurface:
        """Return the surface, with the settings that the public attributes now hold."""
        if (surface := self._surface) is None:
            raise Error("This Isosurface has been released.")
        source, old = surface.source, surface.settings
        level, time = resolve(source, level_of(self.level)), finite("time", self.time)
        params, sources = split_params(self.params)
        if sources and not _are_same(sources, surface.request.options.source.sources or {}):
            raise InputError("A source among the params gives the grid: make a new Isosurface.")
        params = source.parameters.completed(params)
        settings = Settings(level, old.inside, time, params, old.topology, old.sharp)
        if level > source.highest_level:
            options = replace(surface.request.options, levels=LevelOptions(level))
            return self._open(Request.of(surface.request.parsed, options), settings)
        if source.calls_back:
            source.load(level)
        surface.settings = settings
        return surface


def _are_same(some: Mapping[str, Any], others: Mapping[str, Any]) -> bool:
    pairs = ((one, others.get(name)) for name, one in some.items())
    return all(a is b or (isinstance(a, str | os.PathLike) and str(a) == str(b)) for a, b in pairs)


def _release_dropped(surface: FilteredSurface) -> None:
    surface.release()
    surface.device.release()
