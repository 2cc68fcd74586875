"""The public functions, and the public face of a surface that stays on the GPU."""

import functools
import inspect
import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Error, InputError, warn
from mcubes_gpu.geometry import Bounds, Mesh, Resolution
from mcubes_gpu.gl import Device, Releasable, SharedDevice, shared_device
from mcubes_gpu.live.buffers import MeshBufferCopy, MeshBuffers
from mcubes_gpu.live.drawing import matrix_of, shading_of
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import DEFAULT_MODE
from mcubes_gpu.meshing.extraction import extract_mesh, open_source, source_of
from mcubes_gpu.meshing.labels import Labels
from mcubes_gpu.meshing.options import Names, Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY, level_of
from mcubes_gpu.sources.resolve import SourceLike, find_source, source_from, with_samples

T = TypeVar("T")

_LIVE = ("level", "time", "params")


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
    blur: float = 0.0,
    smooth: int = 0,
    brick: int | None = None,
    lipschitz: float | None = None,
    topology: str = DEFAULT_TOPOLOGY,
    sharp: bool = False,
) -> Mesh:
    """The surface of `source` at `level`, as an indexed mesh with normals.

    Args:
        source: a built-in scene's name, a file, a scene's GLSL, a formula, a function of x, y
            and z or of (N, 3) points, a 3D array, a `Volume`, `Particles`, an image of nibabel's
            or SimpleITK's, or a moderngl `Texture3D` whose context is current.
        level: by default 0; for a volume, midway between its two values or Otsu's threshold.
            "3sigma" is a volume's mean plus three standard deviations.
        resolution: samples along the longest side, or along each. Not for volumes.
        bounds: `(low, high)`, each a number or a triple. Not for volumes.
        time: a scene's `time`, a formula's `t`.
        params: values for a scene's or a formula's parameters.
        inside: "above" (value >= level; the default for volumes) or "below" (value < level).
        closed: cap the surface flat where it meets the grid's outermost samples.
        label: mesh `data == label`, in place of a level.
        blur: the sigma, in samples, of a Gaussian that is applied to the volume.
        smooth: the number of Taubin iterations that are applied to the mesh.
        brick: the side, in samples, of the bricks that the source is cut into. Chosen if needed.
        lipschitz: a promise that the field changes by at most this much per unit of length: 1 for
            a distance. Samples that then cannot be near the surface are skipped. Not for volumes.
        topology: "separate" keeps corners apart that meet only across a diagonal. "trilinear" gives
            the pieces, handles and tunnels of the trilinear interpolant.
        sharp: rebuild edges and corners from the field itself. For scenes, formulas and functions.
    """
    arguments = dict(locals())
    if isinstance(source, moderngl.Texture3D):  # which our own context cannot read
        if arguments.pop("brick") is not None:
            raise InputError(
                "A texture is on the GPU already, and is meshed whole. Leave out brick."
            )
        with Isosurface(**arguments) as surface:
            return surface.mesh()
    options = Options.of(arguments)
    return extract_mesh(Plan.of(open_source(source, options), options, sizes=shared_device().sizes))


def extract_labels(
    source: SourceLike,
    *,
    closed: bool = True,
    blur: float = 0.0,
    smooth: int = 0,
    brick: int | None = None,
    labels: Iterable[int] | None = None,
    names: Names | None = None,
    shared_walls: bool = False,
    topology: str = DEFAULT_TOPOLOGY,
) -> dict[int, Mesh]:
    """For each value in a volume but 0, in rising order, the mesh that `extract(label=)` gives.

    Args:
        labels: which of them to mesh.
        names: `{label: name}`, or a colour table of 3D Slicer's, FreeSurfer's or ITK-SNAP's. By
            default each mesh's `name` and `color` are the file's own, or are made up.
        shared_walls: smooth all the labels together, so that neighbours still touch.
    """
    options = Options.of({**locals(), "all_labels": True})
    return Labels(find_source(source, options.source), options).meshes()


class Isosurface(Releasable):
    """A source kept on the GPU, whose `level`, `time` and `params` can be changed cheaply.

    To draw it, give it your moderngl context as `ctx`, and use it only while that is current.
    A one-channel `Texture3D` of that context is a source, whose x is its width. It needs a level.
    The other arguments are those of `extract`. Use it in a `with` block, or call `release`.
    """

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
        blur: float = 0.0,
        smooth: int = 0,
        lipschitz: float | None = None,
        topology: str = DEFAULT_TOPOLOGY,
        sharp: bool = False,
    ) -> None:
        if ctx is not None and not isinstance(ctx, moderngl.Context):
            raise InputError(f"ctx must be a moderngl context, not {ctx!r}.")
        self._options = options = Options.of(locals())
        self._surface: Surface | None = None
        if ctx is None and isinstance(source, moderngl.Texture3D):
            ctx = source.ctx
        self._found = find_source(source, options.source, ctx)
        self._array: Any = source if isinstance(source, np.ndarray | list) else None
        opened = source_of(self._found, options)
        self._device = shared_device() if ctx is None else Device(ctx)
        self._handover = MeshBufferCopy(self._device)
        try:
            surface = self._open(opened, options)
        except BaseException:
            self._release_device()
            raise
        self.level: float = surface.settings.level
        self.time: float = surface.settings.time
        self.params: dict[str, Any] = dict(surface.settings.params)

    def __setattr__(self, name: str, value: object) -> None:
        """A program may keep attributes of its own here, but none that passes for an option."""
        if type(self) is Isosurface and name not in _LIVE and _passes_for_an_option(name):
            raise AttributeError(
                f"An Isosurface's {name} cannot be set: only its {', '.join(_LIVE)} can change. "
                f"For anything else, make a new one."
            )
        super().__setattr__(name, value)

    def update(self, array: ArrayLike | moderngl.Texture3D | None = None) -> None:
        """Take the samples anew: from the texture, the array or the function, or from `array`.

        That is an array for an array and a texture for a texture, of the same shape.
        """
        surface, array = self._updated(), self._array if array is None else array
        found = with_samples(self._found, array)
        source = source_from(found, self._options.source)
        if source.dtype == surface.source.dtype:
            source.load()
            source.prepare(surface.settings)
            surface.samples.take_from(source)
            self._device.call(surface.evaluate, frame=True)
        else:
            self._open(source, replace(self._options, live=surface.settings))
            self._device.on_thread(surface.release)
        self._found, self._array = found, array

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
            model: places the surface in the world.
            color: any that matplotlib takes.
            fragment_shader: a whole shader of your own, which is compiled once for each mode.
                It may read `in vec3 world_position;` and `in vec3 world_normal;`.
            uniforms: that shader's, by name: numbers, vectors, matrices, textures or their units.
        """
        if isinstance(self._device, SharedDevice):
            warn("This draws where no one can see: give the Isosurface ctx=.")
        matrices = matrix_of("view", view), matrix_of("projection", projection)
        placed = None if model is None else matrix_of("model", model)
        shading = shading_of(color, fragment_shader, uniforms)
        self._use(lambda surface: surface.draw(*matrices, mode, shading, model=placed), frame=True)

    def buffers(self) -> MeshBuffers:
        """The indexed mesh on the GPU, valid until the next change. Only its counts are read back.

        It has the buffers `vertices`, `normals` and `faces`, and `vertex_count` and `face_count`.
        """
        if isinstance(self._device, SharedDevice):
            raise InputError("Buffers can be used only in your context: give the Isosurface ctx=.")
        return self._use(self._handover.of, frame=True)

    def triangles(self, mode: str = DEFAULT_MODE) -> NDArray[np.floating[Any]]:
        """The corners of the triangles that a mode's shaders emit, as (F, 3, 3)."""
        return self._use(lambda surface: surface.build(mode).triangles())

    def mesh(self) -> Mesh:
        """The surface as an indexed mesh."""
        return self._updated().mesh()

    def release(self) -> None:
        """Free the GPU's memory. Releasing twice is harmless."""
        if self._surface is not None:
            self._device.on_thread(self._surface.release)
            self._surface = None
            self._release_device()

    def _open(self, source: Source, options: Options) -> Surface:
        self._surface = surface = Surface.open(self._device, source, options)
        if isinstance(self._device, SharedDevice):  # a caller's context may be gone by then
            weakref.finalize(self, self._device.defer, surface.release)
        return surface

    def _release_device(self) -> None:
        if not isinstance(self._device, SharedDevice):
            self._handover.release()
            self._device.release()

    def _use(self, work: Callable[[Surface], T], frame: bool = False) -> T:
        surface = self._updated()
        has_own_thread = isinstance(self._device, SharedDevice)
        if surface.calls_back and has_own_thread:
            surface.finished = [surface.mesh()]
        return self._device.call(lambda: work(surface), frame)

    def _updated(self) -> Surface:
        surface = self._surface
        if surface is None:
            raise Error("This Isosurface has been released.")
        source = surface.source
        level, params = source.resolved(level_of(self.level)), source.parameter_values(self.params)
        settings = replace(surface.settings, level=level, time=self.time, params=params)
        source.prepare(settings)
        surface.settings = settings
        return surface


@functools.lru_cache
def _passes_for_an_option(name: str) -> bool:
    is_slip = any(sorted(name.rstrip("s")) == sorted(known.rstrip("s")) for known in _LIVE)
    return is_slip or name in (*inspect.signature(extract).parameters, "mode", "isovalue", "ctx")
