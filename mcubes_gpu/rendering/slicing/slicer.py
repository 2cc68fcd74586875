"""A scene's slices, of which only the parts that have changed are made again."""

import collections
import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar, cast

from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.drawables import Drawable
from mcubes_gpu.rendering.drawables.finished_mesh import FinishedMesh
from mcubes_gpu.rendering.drawables.live_surface import LiveSurface
from mcubes_gpu.rendering.drawables.slice import (
    Contour,
    Layer,
    Slice,
    Strokes,
    border_of,
    outlines_of,
)
from mcubes_gpu.rendering.style import Slicing
from mcubes_gpu.samples.label_maps import LabelLevel
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.real_values import ready_to_fill, stores_real_values, unprocessed

from .cuts import Cut
from .sections import Section

T = TypeVar("T")

_OUTLINE = (1.0, 0.55, 0.1)  # a surface's usual colour is too pale to see on a slice


class Sliced(NamedTuple):
    """The drawables of one plane."""

    values: Slice
    outlines: Strokes  # of the finished meshes
    border: Strokes


class Slicer(Releasable):
    def __init__(self, device: Device, source: Source) -> None:
        self._source = source
        self._sections = collections.defaultdict[tuple[int, int], Section](lambda: Section(device))
        self._kept: dict[Hashable, Any] = {}  # what the last call of `slices` made or used
        self._earlier: dict[Hashable, Any] = {}

    @property
    def memory(self) -> int:
        return sum(section.arena.size for section in self._sections.values())

    def slices(
        self,
        slicing: Slicing,
        has_labels: bool,
        settings: Settings,
        samples: VolumeTexture | None,
        surfaces: Sequence[Drawable],
    ) -> list[Sliced]:
        """Make each plane's drawables. `samples` is any texture that is filled for `settings`."""
        assert slicing.window is not None
        self._earlier, self._kept, sliced = self._kept, {}, []
        if has_labels or not stores_real_values(self._source, settings):
            samples = None
        finished = (one for one in surfaces if isinstance(one, FinishedMesh))
        meshes = tuple((one.mesh, one.color or _OUTLINE) for one in finished)
        for number, plane in enumerate(slicing.shown):
            cut = self._cached(Cut, self._source.grid, *plane, has_labels)
            values = samples or self._cached(ready_to_fill, self._unprocessed, cut.box)
            layers = self._layers(number, values, settings, surfaces)
            strokes = self._cached(outlines_of, cut, meshes), self._cached(border_of, cut)
            sliced.append(Sliced(Slice(cut, slicing.window, layers), *strokes))
        self._earlier = {}
        return sliced

    def release(self) -> None:
        while self._sections:
            self._sections.popitem()[1].release()

    @functools.cached_property
    def _unprocessed(self) -> Source:
        return unprocessed(self._source)

    def _layers(
        self,
        number: int,
        values: VolumeTexture | Source,
        settings: Settings,
        surfaces: Sequence[Drawable],
    ) -> tuple[Layer, ...]:
        """Make a layer for the values, and one for each other texture that a surface comes from."""
        is_band = self._source.skips_samples and not self._source.blur  # its texture has holes
        contours: dict[VolumeTexture | Source, list[Contour]] = {values: []}
        for one in surfaces:
            if isinstance(one, LiveSurface):
                contour = Contour(one.settings, one.color or _OUTLINE)
                contours.setdefault(values if is_band else one.surface.samples, []).append(contour)
        plain = replace(settings, level=settings.level + 0)  # a LabelLevel would give a mask
        return tuple(
            Layer(self._sections[number, n], source, own[0].settings if n else plain, tuple(own))
            for n, (source, own) in enumerate(contours.items())
        )

    def _cached(self, make: Callable[..., T], *arguments: Hashable) -> T:
        key = (make, *arguments)
        if key not in self._kept:
            self._kept[key] = self._earlier[key] if key in self._earlier else make(*arguments)
        return cast(T, self._kept[key])


def holds_labels(request: Request) -> bool:
    """Say whether a `prepared` request's values are labels, which have no values between them."""
    levels = request.options.levels.given
    return request.options.has_labels or any(isinstance(one.value, LabelLevel) for one in levels)
