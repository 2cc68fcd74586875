"""What a reader is asked for, and how what it finds becomes a `Volume`."""

import contextlib
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from mcubes_gpu.core import Floats, InputError, dimensions
from mcubes_gpu.formats.volumes.choices import Choice, UnchosenError, find, listing, numbered
from mcubes_gpu.geometry import Volume, triple
from mcubes_gpu.storage.lazy import LazyView

T = TypeVar("T")

COLOR = "it has {} values a sample, as colours or vectors do, and a volume has one"


@dataclass
class FileFacts:
    """What one reading has come across."""

    asked: set[str] = field(default_factory=set)  # the options that apply to the file
    files: list[Path] = field(default_factory=list)  # beside the one that was named
    contents: dict[str, str] = field(default_factory=dict)
    timepoints: int = 1  # that can be played


class ReaderCache(contextlib.ExitStack):
    """What a reader keeps from one timepoint to the next, so that it need not start over."""

    def __init__(self) -> None:
        super().__init__()
        self._kept: dict[str, Any] = {}

    def kept(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._kept:
            self._kept[name] = make()
            self.callback(self._kept.pop, name)
        return cast(T, self._kept[name])


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Volume.load`. One that no reader asks for does not apply to the file."""

    timepoint: int = 0
    series: str | int | None = None
    spacing: ArrayLike | None = None
    shape: Sequence[int] | None = None
    dtype: DTypeLike | None = None
    axes: str | None = None
    channel: str | int | None = None
    notes: FileFacts = field(default_factory=FileFacts, compare=False)
    cache: ReaderCache | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.timepoint, numbers.Integral) or self.timepoint < 0:
            raise InputError(f"timepoint must be a whole number from 0, not {self.timepoint!r}.")
        if self.spacing is not None:
            triple("spacing", self.spacing)

    def time_index(self, timepoints: int, plays: bool = True) -> int:
        """Orbitals, echoes and segments are picked this way too, but none of them `plays`."""
        self.notes.asked.add("timepoint")
        if self.timepoint >= timepoints:
            held = f"timepoints 0 to {timepoints - 1}" if timepoints > 1 else "only timepoint 0"
            raise ValueError(f"it has {held}, not {self.timepoint}")
        if timepoints > 1:
            self.notes.timepoints = timepoints if plays else 1
            self.notes.contents["timepoints"] = f"{timepoints} ({self.timepoint} is shown)"
        return int(self.timepoint)

    def series_index(self, choices: Sequence[Choice], noun: str, default: int | None = None) -> int:
        """The one that `series` names, or the only one, or the default."""
        if not choices:
            raise ValueError(f"it holds no {noun}")
        return self._choose("series", ["series"], choices, noun, default)

    def channel_index(self, names: Sequence[str], default: int | None = None) -> int:
        """Likewise for `channel`. Where it has nothing else to choose, `series` does as well."""
        free = self.channel is None and "series" not in self.notes.asked
        flags = ["channel", "series"] if free else ["channel"]
        return self._choose("channel", flags, numbered(names), "channels", default)

    def component(self, count: int) -> int:
        """Which part of a colour or a vector."""
        if count > 1 and self.channel is None:
            advice = f"choose one with --channel, from 0 to {count - 1}"
            raise UnchosenError.of(advice, {"channel": "0"}, f"{COLOR.format(count)}, so ")
        return self.channel_index([""] * count) if count > 1 else 0

    def list_index(self, count: int, plays: bool = True) -> int:
        """Along an axis that might be of time or of channels, and so takes either option."""
        if self.channel is None or "channel" in self.notes.asked:
            return self.time_index(count, plays)
        return self.channel_index([""] * count)

    def _choose(
        self, kind: str, flags: list[str], choices: Sequence[Choice], noun: str, default: int | None
    ) -> int:
        self.notes.asked.update(flags)
        given = getattr(self, flags[-1])
        chosen = find(choices, given) if given is not None else default if choices[1:] else 0
        by_place = str(given).isdecimal() and not any(one.name[:1].isdecimal() for one in choices)
        if chosen is None and by_place and int(given) < len(choices):
            chosen = int(given)
        if chosen is None:
            ways = " or ".join(f"--{flag}" for flag in flags)
            advice = f"choose one of its {noun} with {ways}: {listing(choices)}"
            if given is None:
                raise UnchosenError.of(advice, {kind: choices[0].name})
            raise ValueError(f"it has no {kind} {given}, so {advice}")
        for at, one in enumerate(choices if choices[1:] else ()):
            about = f"{one.about or 'unnamed'}{' (shown)' if at == chosen else ''}"
            self.notes.contents[f"{kind} {one.name}"] = about
        return chosen

    def volume(
        self, data: Any, affine: Floats | None = None, axes: str | None = "xyz", **facts: Any
    ) -> Volume:
        """A reader's last step. `axes` is None for a bare array, and `facts` are `Volume`'s."""
        if fields := data.dtype.names:
            data = np.asarray(data)[fields[self.component(len(fields))]]
        if len(data.shape) != 3 or min(data.shape) < 2:
            flat = sum(count > 1 for count in data.shape) == 2
            kind = "a 2D image" if flat else "not a 3D volume with at least 2 samples a side"
            raise ValueError(f"its shape is {dimensions(data.shape) or 'empty'}, which is {kind}")
        if "timepoint" not in self.notes.asked:
            self.time_index(1)
        if self.series is not None and "series" not in self.notes.asked:
            raise ValueError("it holds one volume, so leave out --series")
        if self.channel not in (None, 0, "0") and "channel" not in self.notes.asked:
            raise ValueError("it has one channel, so leave out --channel")
        if self.axes is not None and axes is not None:
            raise ValueError("it says which axis is which, so leave out --axes")

        affine = np.eye(4) if affine is None else affine
        if self.spacing is not None:
            steps = np.nan_to_num(affine[:3, :3])
            steps = np.where(steps.any(axis=0), steps, np.eye(3))  # a spacing of 0 has no direction
            affine[:3, :3] = steps / np.linalg.norm(steps, axis=0) * triple("spacing", self.spacing)
        return Volume(data, affine=affine, axes=axes or self.axes or "xyz", **facts)

    def lazy_volume(self, array: Any, name: str) -> Volume:
        """`volume`, for a store that names no axes. Of more than three, the first is time."""
        shape = array.shape
        single = [axis for axis, count in enumerate(shape) if count == 1]
        fixed = dict.fromkeys(single[: max(len(shape) - 3, 0)], 0)
        free = [axis for axis in range(len(shape)) if axis not in fixed]
        if len(free) == 4 and shape[free[-1]] <= 4 < shape[free[0]]:
            fixed[free[-1]] = self.component(shape[free[-1]])
        elif len(free) == 4:
            fixed[free[0]] = self.list_index(shape[free[0]])
        return self.volume(LazyView(array, fixed, name), axes=None)
