"""What every source can do."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Box, InputError, finite, suggestion, track, warn
from mcubes_gpu.core.box import Sides, box_of, grown, overlap
from mcubes_gpu.fields.parameters import Parameter, Value
from mcubes_gpu.geometry import Grid, Mesh
from mcubes_gpu.gl import Device
from mcubes_gpu.samples.histogram import stored_range
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.options import LiveOptions, Settings, Sigmas
from mcubes_gpu.sources.particles import Particles
from mcubes_gpu.storage import store

Parts = Generator["Source", None, None]
Range = tuple[float, float]


class Storage(NamedTuple):
    """How the samples are kept before they reach the GPU, which bricks should follow."""

    blocks: Sides  # what is quickest to work with
    chunks: Sides = (1, 1, 1)  # what is read as a whole
    sample_bytes: int = 0
    is_lazy: bool = False


class Source(ABC):
    """Fills a 3D texture with samples. The defaults suit one that the GPU works out."""

    def __init__(self, name: str, grid: Grid) -> None:
        self.name, self.grid = name, grid
        self.box = box_of(grid.shape)  # what is meshed
        self.halo: Sides = (1, 1, 1)  # how far beyond a box its mesh looks: a step, for normals
        self.dtype: np.dtype[Any] = np.dtype(np.float32)  # on the GPU
        self.textures = 1  # how many `fill` needs at once
        self.storage = Storage(store.blocks_from((1, 1, 1), grid.shape))
        self.parameters: Mapping[str, Parameter] = {}
        self.ignored_parameters: Mapping[str, str] = {}  # that are taken, and why to no effect
        self.animated, self.has_resolution = False, True
        self.has_field = False  # between its samples too, for `values_at`
        self.checks_samples = False  # in `fill`, wherever that may wait for the GPU
        self.skips_samples = False  # that are far from the level, and so has others for each
        self.calls_back = False  # into a user's code, which must run on the user's thread
        self.is_unframed = False  # its author chose neither its bounds nor its level
        self.up = "z"  # in a picture, by default
        self.space: str | None = None
        self.unit: str | None = None
        self.files: tuple[Path, ...] = ()  # whose saving changes it
        self.particles: Particles | None = None  # that can be drawn in place of its surface
        self.meshes: Sequence[Mesh] | None = None  # that are
        self.original: Source | None = None  # that it is a subsample of

    @abstractmethod
    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        """Write the samples of `samples.box`."""

    def facts(self) -> dict[str, str]:
        """What `info` says of this kind of source."""
        return {}

    def encoding(self, settings: Settings) -> Encoding:
        """What the samples stand for that `fill` writes under these settings."""
        return Encoding()

    def default_level(self) -> float:
        return 0.0

    def mean_and_deviation(self) -> Range:
        """Of its finite samples, before any blur."""
        raise InputError(f"A level in sigmas is for sampled volumes. Give {self.name} a number.")

    def lobe_level(self) -> float:
        """The default for the two surfaces of a signed field."""
        raise InputError(f"--lobes needs a --level for {self.name}, such as 0.05.")

    def resolved(self, level: float | Sigmas | None) -> float:
        """As a number."""
        if isinstance(level, Sigmas):
            mean, deviation = self.mean_and_deviation()
            return finite(f"{level} of {self.name}", mean + level.count * deviation)
        return self.default_level() if level is None else level

    def default_inside(self) -> str:
        return "below"

    def is_hollow(self, level: float | Sigmas | None) -> bool:
        """Whether it is a volume whose corners are above the level, around what is not."""
        return False

    def load(self) -> None:  # noqa: B027
        """Do the slow work that needs no GPU. Called once the grid is known to fit."""

    def prepare(self, settings: Settings) -> None:  # noqa: B027
        """Do that which depends on the settings too. Called on the user's thread, before `fill`."""

    def side_of(
        self, open_device: Callable[[], Device], box: Box, settings: Settings
    ) -> str | None:
        """The side of the level that all of `box` is on, if that is known without filling it."""
        return None

    def values_at(
        self, open_device: Callable[[], Device], settings: Settings, points: Array, offsets: Array
    ) -> Array:
        """(k, n): its field at each of (3, k) offsets from each of (3, n) points in the world."""
        raise NotImplementedError

    def parts(self, boxes: Sequence[Box], steps: Sides, halo: Sides, settings: Settings) -> Parts:
        """For each box in turn, a source that can fill it with no more reading."""
        return (self for _ in boxes)

    def worker_data(self, box: Box, settings: Settings) -> Any:
        """What Dask turns into the data of `box`, on the worker that needs them."""
        return None

    def holding(self, box: Box, data: Any) -> "Source":
        """This source, able to fill `box` from `data`."""
        return self

    def thinned(self, steps: Sides) -> "Source":
        """Every so many samples. Only a source with no resolution to lower is asked."""
        raise NotImplementedError

    def value_range(
        self, open_device: Callable[[], Device], boxes: Sequence[Box], settings: Settings
    ) -> Range:
        """The least and the greatest finite value, or NaN. `boxes` cover the grid."""
        device = open_device()

        def measure(box: Box) -> Range:
            with device.arena() as arena:
                samples = VolumeTexture(device, arena, self, box)
                samples.refresh(settings)
                return stored_range(samples)

        ends = [device.call(functools.partial(measure, box)) for box in track(boxes, "Measuring")]
        low, high = (float(pick.reduce(ends, axis=None)) for pick in (np.fmin, np.fmax))
        return self.encoding(settings).real(low), self.encoding(settings).real(high)

    def why_empty(self, where: str, value_range: Callable[[], Range]) -> str:
        low, high = value_range()
        values = f"range from {low:.9g} to {high:.9g}" if low <= high else "are all NaN or infinite"
        return f"{self.name} has no surface {where}: its values {values}."

    def what_to_try(self, open_device: Callable[[], Device], settings: Settings) -> str:
        """Where it has no surface, the flags for a level or bounds with one, or nothing."""
        return ""

    def stores_levels_apart(self) -> bool:
        """Whether what `fill` writes depends on the level."""
        return self.skips_samples or self.encoding(Settings(0)) != self.encoding(Settings(1))

    def with_halo(self, box: Box) -> Box:
        """The samples that `box` needs. Each keeps its place in a texel, and so its exact value."""
        if box == self.box:
            return box_of(self.grid.shape)
        first, second, last = overlap(grown(box, self.halo), box_of(self.grid.shape))
        return first, second, range(last.start - last.start % 4, last.stop)

    def settings(self, live: LiveOptions) -> Settings:
        """Fill in what `live` leaves open."""
        self.check_sharp(live)
        params = self.parameter_values(live.params)
        level, inside = self.resolved(live.level), live.inside or self.default_inside()
        return Settings(level, inside, live.time, params, live.topology, bool(live.sharp))

    def check_sharp(self, live: LiveOptions) -> None:
        if live.sharp and not self.has_field:
            raise InputError(
                "--sharp evaluates a field between its samples, so it is for scenes, formulas and "
                "functions, with no --blur. Volumes and particles have only their samples."
            )

    def parameter_values(self, given: Mapping[str, Any]) -> dict[str, Value]:
        """A value for every parameter, from `given` or by default."""
        for name in given.keys() - self.parameters.keys():
            if name in self.ignored_parameters:
                warn(
                    f"The parameter {name} is ignored: {self.name} {self.ignored_parameters[name]}."
                )
                continue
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
            values[name] = parameter.checked(name, given.get(name, parameter.default))
        return values
