"""Sources that are made of another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from mcubes_gpu.core import Box
from mcubes_gpu.core.box import Sides, grown
from mcubes_gpu.sources.base import Parts, Source
from mcubes_gpu.sources.options import Settings


def _forwarded(method: str) -> Any:
    return lambda wrapper, *arguments: getattr(wrapper.inner, method)(*arguments)


@dataclass(eq=False)
class Wrapper(Source):
    """Answers as `inner` does, wherever a subclass does not say otherwise."""

    inner: Source

    fill, encoding, load, facts = map(_forwarded, ("fill", "encoding", "load", "facts"))
    default_level, default_inside = map(_forwarded, ("default_level", "default_inside"))
    mean_and_deviation, lobe_level = map(_forwarded, ("mean_and_deviation", "lobe_level"))
    value_range, why_empty = map(_forwarded, ("value_range", "why_empty"))
    worker_data, is_hollow = map(_forwarded, ("worker_data", "is_hollow"))
    what_to_try = _forwarded("what_to_try")
    prepare, side_of, values_at = map(_forwarded, ("prepare", "side_of", "values_at"))

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("inner"), name)  # there is none while it is being unpickled

    def parts(self, boxes: Sequence[Box], steps: Sides, halo: Sides, settings: Settings) -> Parts:
        parts = self.inner.parts(boxes, steps, halo, settings)
        return (replace(self, inner=part) for part in parts)

    def holding(self, box: Box, data: Any) -> Source:
        return replace(self, inner=self.inner.holding(box, data))

    def thinned(self, steps: Sides) -> Source:
        return replace(self, inner=self.inner.thinned(steps))


@dataclass(eq=False)
class Closed(Wrapper):
    """With a layer of outside samples all round, which caps the surface. They are never stored."""

    def __post_init__(self) -> None:
        self.box = grown(self.inner.box, (1, 1, 1))
