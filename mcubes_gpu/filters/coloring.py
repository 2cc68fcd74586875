"""Colouring a mesh by another field's values at its vertices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, InputError, finite, finite_array, warn
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.color_source import ColorSource
from mcubes_gpu.geometry import DEFAULT_COLORMAP, ColorScale, Mesh
from mcubes_gpu.geometry.colors import color_table
from mcubes_gpu.gl import OpenDevice


@dataclass(frozen=True)
class ColorBy(Filter):
    color_by: ColorSource
    colormap: Any = DEFAULT_COLORMAP
    limits: Sequence[float] | None = None
    threshold: float | None = None
    bar_title: str | None = None
    time: float = 0.0  # the `time` of a scene or a formula
    timepoint: int = 0
    title, bytes_per_face = "Colouring", 80

    def __post_init__(self) -> None:
        color_table(self.colormap)
        if self.limits is not None:
            complaint = f"limits are two finite numbers, the lower first, not {self.limits!r}."
            low, high = finite_array(self.limits, [(2,)], complaint).tolist()
            if not low < high:
                raise InputError(complaint)
            object.__setattr__(self, "limits", (low, high))
        if self.threshold is not None and finite("threshold", self.threshold) < 0:
            raise InputError(
                f"A threshold is a size, which holds for values of both signs, so it cannot be "
                f"{self.threshold:g}."
            )
        if not isinstance(self.bar_title, str | None):
            raise InputError(f"A colour bar's title is text, not {self.bar_title!r}.")

    def at(self, time: float, timepoint: int) -> Filter:
        return replace(self, time=time, timepoint=timepoint)

    def check(self, space: str | None, unit: str | None) -> None:
        self.color_by.check(space, unit)

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        """Colour all the meshes by one scale."""
        self.check_memory(meshes)
        when, is_thresholded = (self.time, self.timepoint), self.threshold is not None
        values = self.color_by.values_for(list(meshes), *when, open_device, is_thresholded)
        self._warn_if_lacking(values)
        low, high = self.limits or limits_of(values)
        title = self.color_by.title if self.bar_title is None else self.bar_title
        threshold = None if self.threshold is None else float(self.threshold)
        scale = ColorScale(color_table(self.colormap), low, high, title, threshold)
        each = np.split(values, np.cumsum([len(mesh.vertices) for mesh in meshes[:-1]], dtype=int))
        return [
            replace(m, values=own, color_scale=scale) for m, own in zip(meshes, each, strict=True)
        ]

    def _warn_if_lacking(self, values: Array) -> None:
        """Warn of mostly missing values. A thresholded map is often NaN wherever it is weak."""
        lacking, field = np.count_nonzero(~np.isfinite(values)), self.color_by.title or "the field"
        reason = f"it lies outside {field}, or where that has no values"
        if self.threshold is None and 2 * lacking > len(values):
            percent = min(round(100 * lacking / len(values)), 99)
            share = "all" if lacking == len(values) else f"{percent}%"
            warn(f"The surface is {share} grey: {reason}.")
        elif lacking == len(values) > 0:
            warn(f"The surface has only its own colour: {reason}.")
        elif self.threshold and len(values) and (most := np.nanmax(abs(values))) < self.threshold:
            warn(f"No value on the surface reaches the threshold: the largest size is {most:.6g}.")


def limits_of(values: Array) -> tuple[float, float]:
    """Return the range of the finite values, widened if they are all but equal."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    room = 0.0 if high - low > 1e-12 * abs(high) else abs(high) / 2 or 1.0
    return low - room, high + room
