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

from mcubes_gpu.core import Error, InputError, Mesh, warn
from mcubes_gpu.gl import Device, Releasable, SharedDevice, shared_device
from mcubes_gpu.marching_cubes import DEFAULT_MODE
from mcubes_gpu.meshing.extraction import extract_mesh, open_source
from mcubes_gpu.meshing.labels import Labels
from mcubes_gpu.meshing.options import Names, Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY, Bounds, Resolution, level_of
from mcubes_gpu.sources.resolve import SourceLike, find_source

T = TypeVar("T")

_LIVE = ("level", "time", "params")


def extract(
    source: SourceLike,
    level: float | str | None = None,
    *,
    resolution: Resolution | None = None,
    bounds: Bounds | None = None,
    time: float = 0.0,
    params: Mapping[str, float] | None = None,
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
        source: a built-in scene's name, a file, a formula, a function of x, y and z,
            a 3D array, a `Volume`, `Particles`, or an image of nibabel's or SimpleITK's.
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
    options = Options.of(locals())
    return extract_mesh(Plan.of(open_source(source, options), options))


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
        params: Mapping[str, float] | None = None,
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
        options = Options.of(locals())
        opened = open_source(source, options)
        self._device = shared_device() if ctx is None else Device(ctx)
        try:
            surface = Surface.open(self._device, opened, options)
        except BaseException:
            self._release_device()
            raise
        self._surface: Surface | None = surface
        self.level: float = surface.settings.level
        self.time: float = surface.settings.time
        self.params: dict[str, float] = dict(surface.settings.params)
        if isinstance(self._device, SharedDevice):  # a caller's context may be gone by then
            weakref.finalize(self, self._device.defer, surface.release)

    def __setattr__(self, name: str, value: object) -> None:
        """A program may keep attributes of its own here, but none that passes for an option."""
        if type(self) is Isosurface and name not in _LIVE and _passes_for_an_option(name):
            raise AttributeError(
                f"An Isosurface's {name} cannot be set: only its {', '.join(_LIVE)} can change. "
                f"For anything else, make a new one."
            )
        super().__setattr__(name, value)

    def draw(self, view: ArrayLike, projection: ArrayLike, mode: str = DEFAULT_MODE) -> None:
        """Draw into the bound framebuffer, with depth testing. The matrices are pyrr's."""
        if isinstance(self._device, SharedDevice):
            warn("This draws where no one can see: give the Isosurface ctx=.")
        self._use(lambda surface: surface.draw(view, projection, mode), frame=True)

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

    def _release_device(self) -> None:
        if not isinstance(self._device, SharedDevice):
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
