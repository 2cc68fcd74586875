"""Colouring a mesh by another field's values at its vertices."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, InputError, finite_array, warn
from mcubes_gpu.filters import Filter
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.formats.volumes.choices import UnchosenError
from mcubes_gpu.geometry import DEFAULT_COLORMAP, ColorScale, Mesh, Volume
from mcubes_gpu.geometry.colors import color_table
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import ParsedInput, parse_input
from mcubes_gpu.sources.probing import values_at


class ColorSource:
    """What the user gave to colour by. It is read once, when first wanted."""

    def __init__(self, given: Any) -> None:
        self._given = given

    def __str__(self) -> str:
        """Name it as a command would, from any folder."""
        path = os.path.expanduser(text := str(self._given))
        return os.path.abspath(path) if os.path.exists(path) else text

    @property
    def title(self) -> str:
        if isinstance(self._given, str | os.PathLike):
            return self.parsed.name or str(getattr(self.parsed.content, "name", ""))
        return ""

    @functools.cached_property
    def parsed(self) -> ParsedInput:
        try:
            parsed = parse_input(self._given, SourceOptions())
        except UnchosenError:
            raise InputError(
                f"{self._given} holds several volumes. To colour by one, give mesh.colored_by what "
                f"Volume.load gives with its series or channel."
            ) from None
        if parsed.timepoints > 1:
            warn(f"{parsed.name} has {parsed.timepoints} timepoints, and the first gives colours.")
        return parsed

    def frame_change(self, space: str | None, unit: str | None) -> Array:
        """Return the signs that take a surface's coordinates to this volume's frame."""
        volume, name = self.parsed.content, self.parsed.name
        if not isinstance(volume, Volume):
            return np.ones(3, np.int8)
        units = [unit_named(unit), unit_named(volume.unit)]
        spaces = [str(one or "").upper() for one in (space, volume.space)]
        if all(units) and units[0] != units[1]:
            raise InputError(
                f"The surface is in {units[0]} and the {name} to colour it by is in {units[1]}. "
                f"Both must be in one unit."
            )
        is_turned = set(spaces) == {"RAS", "LPS"}
        if all(spaces) and spaces[0] != spaces[1] and not is_turned:
            raise InputError(
                f"The surface's frame is {space} and that of the {name} to colour it by is "
                f"{volume.space}. Only RAS and LPS are converted."
            )
        return np.array([-1, -1, 1] if is_turned else [1, 1, 1], np.int8)


@dataclass(frozen=True)
class ColorBy(Filter):
    color_by: ColorSource
    colormap: Any = DEFAULT_COLORMAP
    limits: Sequence[float] | None = None
    time: float = 0.0  # the `time` of a scene or a formula
    title, bytes_per_face = "Colouring", 80

    def __post_init__(self) -> None:
        color_table(self.colormap)
        if self.limits is not None:
            complaint = f"limits are two finite numbers, the lower first, not {self.limits!r}."
            low, high = finite_array(self.limits, [(2,)], complaint).tolist()
            if not low < high:
                raise InputError(complaint)
            object.__setattr__(self, "limits", (low, high))

    def at(self, time: float) -> Filter:
        return replace(self, time=time)

    def check(self, space: str | None, unit: str | None) -> None:
        self.color_by.frame_change(space, unit)

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        """Colour all the meshes by one scale."""
        source = self.color_by
        self.check_memory(meshes)
        points = [mesh.vertices * source.frame_change(mesh.space, mesh.unit) for mesh in meshes]
        values = values_at(source.parsed, np.concatenate(points), self.time, open_device)
        _warn_if_mostly_grey(values, source.title or "the field")
        low, high = self.limits or limits_of(values)
        scale = ColorScale(color_table(self.colormap), low, high, source.title)
        each = np.split(values, np.cumsum([len(own) for own in points[:-1]], dtype=int))
        return [
            replace(m, values=own, color_scale=scale) for m, own in zip(meshes, each, strict=True)
        ]


def _warn_if_mostly_grey(values: Array, field: str) -> None:
    if 2 * (grey := np.count_nonzero(~np.isfinite(values))) > len(values):
        percent = min(round(100 * grey / len(values)), 99)
        share = "all" if grey == len(values) else f"{percent}%"
        warn(f"The surface is {share} grey: it lies outside {field}, or where that has no values.")


def limits_of(values: Array) -> tuple[float, float]:
    """Return the range of the finite values, widened if they are all but equal."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    room = 0.0 if high - low > 1e-12 * abs(high) else abs(high) / 2 or 1.0
    return low - room, high + room
