"""What every source can do."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core.errors import InputError, finite, suggestion
from mcubes_gpu.core.grid import Grid
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.sources.options import Options, Settings
from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.threshold import threshold

DEFAULT_RESOLUTION = 128
DEFAULT_BOUNDS = (-1.0, 1.0)


@dataclass(frozen=True)
class Parameter:
    """A number that the user may set. With no default, the user must."""

    default: float | None = None
    range: tuple[float, float] | None = None


class Source(ABC):
    """Fills a 3D texture with samples."""

    name: str
    grid: Grid
    dtype: np.dtype[Any] = np.dtype(np.float32)  # on the GPU
    parameters: Mapping[str, Parameter] = {}
    animated = False
    has_resolution = True
    blur: tuple[float, ...] = (0.0, 0.0, 0.0)  # sigma along each axis; `dtype` is then float32
    default_inside = "below"
    space: str | None = None
    unit: str | None = None

    def load(self) -> None:  # noqa: B027
        """Do the slow work that needs no GPU. Called once the grid is known to fit."""

    def default_level(self) -> float:
        return 0.0

    @abstractmethod
    def fill(self, device: Device, samples: VolumeTexture, settings: Settings) -> None:
        """Write the samples of `samples.box`, not yet blurred."""

    def real_value(self, stored: float, settings: Settings) -> float:
        """What a sample stands for, which `fill` wrote under these settings."""
        return stored

    def depends_on(self, settings: Settings) -> Hashable:
        """The part of `settings` that `fill` reads."""
        return settings.time if self.animated else None, tuple(settings.params.items())

    def threshold(self, settings: Settings) -> Inputs:
        """How shaders tell inside from outside in what `fill` wrote."""
        return threshold(self.dtype, settings.level, settings.inside)

    def settings(self, options: Options) -> Settings:
        """Fill in what `options` leaves open."""
        return Settings(
            level=self.default_level() if options.level is None else options.level,
            inside=options.inside or self.default_inside,
            time=options.time,
            params=self.parameter_values(options.params),
            smooth=options.smooth,
        )

    def parameter_values(self, given: Mapping[str, float]) -> dict[str, float]:
        """A value for every parameter, from `given` or by default."""
        for name in given.keys() - self.parameters.keys():
            known = f"It has: {', '.join(self.parameters) or 'none'}."
            hint = suggestion(str(name), self.parameters)
            raise InputError(f"{self.name} has no parameter {name!r}. {known}{hint}")
        values = {}
        for name, parameter in self.parameters.items():
            if name not in given and parameter.default is None:
                raise InputError(
                    f"{self.name} needs a value for its parameter {name!r}: "
                    f"pass params={{{name!r}: 1}}, or --param {name}=1."
                )
            values[name] = finite(f"The parameter {name}", given.get(name, parameter.default))
        return values
