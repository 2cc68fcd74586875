"""Sources that are made of another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mcubes_gpu.core.box import Box, grown
from mcubes_gpu.gl.device import Device
from mcubes_gpu.sources.base import Parts, Range, Sides, Source
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.threshold import Encoding


@dataclass(eq=False)
class Wrapper(Source):
    """Answers as `inner` does, wherever a subclass does not say otherwise."""

    inner: Source

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("inner"), name)  # there is none while it is being unpickled

    def fill(self, device: Device, samples: VolumeTexture, settings: Settings) -> None:
        self.inner.fill(device, samples, settings)

    def facts(self) -> dict[str, str]:
        return self.inner.facts()

    def encoding(self, settings: Settings) -> Encoding:
        return self.inner.encoding(settings)

    def default_level(self) -> float:
        return self.inner.default_level()

    def default_inside(self) -> str:
        return self.inner.default_inside()

    def load(self) -> None:
        self.inner.load()

    def parts(self, boxes: Sequence[Box], steps: Sides, halo: Sides) -> Parts:
        return (replace(self, inner=part) for part in self.inner.parts(boxes, steps, halo))

    def detached(self, box: Box) -> tuple[Source, Any]:
        inner, data = self.inner.detached(box)
        return replace(self, inner=inner), data

    def holding(self, box: Box, data: Any) -> Source:
        return replace(self, inner=self.inner.holding(box, data))

    def thinned(self, steps: Sides) -> Source:
        return replace(self, inner=self.inner.thinned(steps))

    def value_range(
        self, open_device: Callable[[], Device], boxes: Sequence[Box], settings: Settings
    ) -> Range:
        return self.inner.value_range(open_device, boxes, settings)

    def why_empty(self, where: str, value_range: Callable[[], Range]) -> str:
        return self.inner.why_empty(where, value_range)


@dataclass(eq=False)
class Closed(Wrapper):
    """With a layer of outside samples all round, which caps the surface. They are never stored."""

    def __post_init__(self) -> None:
        self.box = grown(self.inner.box, (1, 1, 1))
