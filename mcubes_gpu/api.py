"""The public face of a surface that stays on the GPU."""

import dataclasses
import warnings
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core.errors import Error, InputError, finite
from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.shared import SharedDevice, shared_device
from mcubes_gpu.marching_cubes import DEFAULT_MODE
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.sources.options import Bounds, Options, Resolution
from mcubes_gpu.sources.resolve import SourceLike, open_source

T = TypeVar("T")


class Isosurface:
    """A source kept on the GPU, whose `level`, `time` and `params` can be changed cheaply.

    To draw it, give it your moderngl context as `ctx`, and use it only while that is current.
    The other arguments are those of `extract`. Use it in a `with` block, or call `release`.
    """

    def __init__(
        self,
        source: SourceLike,
        level: float | None = None,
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
    ) -> None:
        if ctx is not None and not isinstance(ctx, moderngl.Context):
            raise InputError(f"ctx must be a moderngl context, not {ctx!r}.")
        options = Options(
            level, resolution, bounds, time, params or {}, inside, closed, label, blur, smooth
        )
        opened = open_source(source, options)
        self._device = shared_device() if ctx is None else Device(ctx)
        try:
            surface = Surface(self._device, opened, options)
        except BaseException:
            self._release_device()
            raise
        self._surface: Surface | None = surface
        self.level: float = surface.settings.level
        self.time: float = surface.settings.time
        self.params: dict[str, float] = dict(surface.settings.params)
        if isinstance(self._device, SharedDevice):  # a caller's context may be gone by then
            weakref.finalize(self, self._device.defer, surface.release)

    def draw(self, view: ArrayLike, projection: ArrayLike, mode: str = DEFAULT_MODE) -> None:
        """Draw into the bound framebuffer, with depth testing. The matrices are pyrr's."""
        if isinstance(self._device, SharedDevice):
            warnings.warn(
                "This draws where no one can see: give the Isosurface ctx=.", stacklevel=2
            )
        self._use(lambda surface: surface.draw(view, projection, mode))

    def triangles(self, mode: str = DEFAULT_MODE) -> NDArray[np.floating[Any]]:
        """The corners of the triangles that a mode's shaders emit, as (F, 3, 3)."""
        return self._use(lambda surface: surface.build(mode).triangles())

    def mesh(self) -> Mesh:
        """The surface as an indexed mesh."""
        return self._use(Surface.mesh)

    def release(self) -> None:
        """Free the GPU's memory. Releasing twice is harmless."""
        if self._surface is not None:
            self._device.call(self._surface.release)
            self._surface = None
            self._release_device()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def _release_device(self) -> None:
        if not isinstance(self._device, SharedDevice):
            self._device.release()

    def _use(self, work: Callable[[Surface], T]) -> T:
        surface = self._surface
        if surface is None:
            raise Error("This Isosurface has been released.")
        settings = dataclasses.replace(
            surface.settings,
            level=finite("level", self.level),
            time=finite("time", self.time),
            params=surface.source.parameter_values(self.params),
        )

        def with_settings() -> T:
            surface.settings = settings
            return work(surface)

        return self._device.call(with_settings)
