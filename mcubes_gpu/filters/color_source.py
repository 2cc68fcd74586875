"""What a mesh is coloured by: a source, one array or channel of a file, or given values."""

import contextlib
import functools
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError, on_host, printable, warn, warned_to
from mcubes_gpu.formats.units import frame_signs, unit_named
from mcubes_gpu.formats.volumes.choices import NoSuchChoiceError, UnchosenError
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Mesh, Volume
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.proximity.distance import MeshField
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import ParsedInput, parse_input
from mcubes_gpu.sources.probing import values_at
from mcubes_gpu.storage.store import is_lazy

_NO_FILE = "--color-channel chooses among the arrays or the channels of a volume's file."


class ColorSource:
    """What the user gave to colour by. It is read once, when first wanted.

    `own` is given if it is the surface's own file. It is then read as the surface's is, and at the
    same timepoint, but for `channel`.
    """

    def __init__(
        self, given: Any, channel: str | int | None = None, own: ReadOptions | None = None
    ) -> None:
        self._given, self.channel, self._own = given, channel, own
        self._later: dict[int, ParsedInput] = {}  # the last timepoint that was read after the first

    def __str__(self) -> str:
        """Name it as a command would, from any folder."""
        path = os.path.expanduser(text := str(self._given))
        return os.path.abspath(path) if os.path.exists(path) else text

    @property
    def title(self) -> str:
        if not isinstance(self._given, str | os.PathLike):
            return ""
        name = self.parsed.name or str(getattr(self.parsed.content, "name", ""))
        if self.channel is None:
            return name
        channel = str(self.channel)
        return f"{name}, channel {channel}" if channel.isdecimal() else channel

    @property
    def parsed(self) -> ParsedInput:
        return self._first[0]

    def check(self, space: str | None, unit: str | None) -> None:
        """Refuse a surface whose coordinates mean something else than this source's."""
        if self._vertex_values is None:
            self._frame_change(space, unit)

    def values_for(
        self,
        meshes: list[Mesh],
        time: float,
        timepoint: int,
        open_device: OpenDevice,
        is_thresholded: bool,
    ) -> Floats:
        """Return the value at each vertex of the meshes, end to end."""
        if (given := self._vertex_values) is None:
            points = [mesh.vertices * self._frame_change(mesh.space, mesh.unit) for mesh in meshes]
            return values_at(
                self._at(timepoint), np.concatenate(points), time, open_device, is_thresholded
            )
        if len(given) != (count := sum(len(mesh.vertices) for mesh in meshes)):
            raise InputError(
                f"There are {len(given):,} values to colour by, but the mesh has {count:,} "
                f"vertices. Give one for each vertex."
            )
        return given.copy()

    @functools.cached_property
    def _vertex_values(self) -> Floats | None:
        """The values, if they are given as one for each vertex. Masked ones are NaN."""
        given = self._given if is_lazy(self._given) else on_host(self._given)
        is_listed = isinstance(given, list | tuple | range)
        shape = tuple(getattr(given, "shape", ()))
        if len(shape) == 2 and shape[1] > 1:
            raise InputError(
                f"Give one value for each vertex to colour by, not an array of {shape}. For a "
                f"colour at each vertex, use with_colors."
            )
        if is_listed or len(shape) == 1 or shape[1:] == (1,):
            with contextlib.suppress(TypeError, ValueError):  # then it is told that it is no source
                values = np.ma.asarray(on_host(given))
                if values.shape[1:] in ((), (1,)) and values.dtype.kind in "biuf":
                    return np.asarray(np.ma.filled(values.astype(np.float64), np.nan)).ravel()
        return None

    @functools.cached_property
    def _first(self) -> tuple[ParsedInput, ReadOptions | None]:
        """The first timepoint, and the options that read it."""
        failures = []
        for reading in self._readings():
            try:
                parsed = parse_input(self._given, SourceOptions(reading=reading))
            except InputError as error:
                failures.append(error)
                continue
            is_volume, count = isinstance(parsed.content, Volume), parsed.timepoints
            if self.channel is not None and not (parsed.inputs and is_volume):
                raise InputError(_NO_FILE)
            if count > 1 and self._own is None:
                warn(f"{parsed.name} has {count} timepoints, and the first gives colours.")
            return parsed, reading
        raise self._explained(failures)

    def _readings(self) -> Iterator[ReadOptions | None]:
        """Yield the ways to read the file, as `channel` may name a channel or an array."""
        base = self._own and replace(self._own, timepoint=0)
        if self.channel is None:
            yield base
            return
        base = base or ReadOptions()
        yield replace(base, channel=self.channel)
        yield replace(base, series=self.channel, channel=None)
        if base.channel is not None:
            yield replace(base, series=self.channel)

    def _explained(self, failures: list[InputError]) -> InputError:
        """Choose the failure that lists what the file holds."""
        causes = [cause for one in failures for cause in (one, one.__cause__)]
        unchosen = [one for one in causes if isinstance(one, UnchosenError | NoSuchChoiceError)]
        if not unchosen and self.channel is not None:
            # Reading the file with no channel raises any other fault that it has.
            parse_input(self._given, SourceOptions(reading=self._own))
            return InputError(f"{self._given} holds one volume, so it has no --color-channel.")
        if not unchosen:
            return failures[0]
        held = "; or ".join(dict.fromkeys(one.listing for one in unchosen))
        chosen = (
            "several volumes" if self.channel is None else f"no one volume named {self.channel}"
        )
        return InputError(
            printable(
                f"{self._given} holds {chosen}. Choose with --color-channel: {held}. In Python, "
                f"mesh.colored_by takes what Volume.load gives with a series or a channel."
            )
        )

    def _at(self, timepoint: int) -> ParsedInput:
        parsed, reading = self._first
        if self._own is None or reading is None or not timepoint or parsed.timepoints == 1:
            return parsed
        if (later := self._later.get(timepoint)) is None:
            with warned_to(lambda _: None):  # the file's warnings were given with the first
                options = SourceOptions(reading=replace(reading, timepoint=timepoint))
                later = parse_input(self._given, options)
            self._later = {timepoint: later}
        return later

    def _frame_change(self, space: str | None, unit: str | None) -> Array:
        """Return the signs that take a surface's coordinates to this volume's frame."""
        content, name = self.parsed.content, self.parsed.name
        volume = content.mesh if isinstance(content, MeshField) else content
        if not isinstance(volume, Volume | Mesh):
            return np.ones(3, np.int8)
        units = [unit_named(unit), unit_named(volume.unit)]
        if all(units) and units[0] != units[1]:
            raise InputError(
                f"The surface is in {units[0]} and the {name} to colour it by is in {units[1]}. "
                f"Both must be in one unit."
            )
        return frame_signs(space, volume.space, f"the {name} to colour it by")


def color_source(
    given: Any, channel: str | int | None, source: Any, reading: ReadOptions | None = None
) -> ColorSource | None:
    """Return what `--color-by` and `--color-channel` name, for a surface of `source`."""
    if given is None and channel is None:
        return None
    given = source if given is None else given
    paths = [
        os.path.expanduser(one) for one in (given, source) if isinstance(one, str | os.PathLike)
    ]
    is_own = len(paths) == 2 and all(map(os.path.exists, paths)) and os.path.samefile(*paths)
    follows = is_own and channel is not None
    return ColorSource(given, channel, (reading or ReadOptions()) if follows else None)
