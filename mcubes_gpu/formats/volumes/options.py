"""The options that volume readers take, and the last step that they share."""

import contextlib
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from mcubes_gpu.core import Array, Floats, InputError, dimensions, warn
from mcubes_gpu.geometry import Atoms, Volume, affine_of, triple
from mcubes_gpu.geometry.volume import Provenance

from .choices import Choice, NoSuchChoiceError, UnchosenError, find, listing, numbered

T = TypeVar("T")

MULTIVALUED = "it has {} values a sample, as colours or vectors do, and a volume has one"
_UNEVEN = 1.5  # the ratio of an axis's longest step to its shortest


class ReaderCache(contextlib.ExitStack):
    """Open streams and parsed headers that a reader reuses from one timepoint to the next."""

    def __init__(self) -> None:
        super().__init__()
        self._values: dict[str, Any] = {}

    def get(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._values:
            self._values[name] = make()
            self.callback(self._values.pop, name)
        return cast(T, self._values[name])


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Volume.load`. `volume` refuses a choice that the reader never used."""

    timepoint: int = 0
    series: str | int | None = None
    spacing: ArrayLike | None = None
    shape: Sequence[int] | None = None
    dtype: DTypeLike | None = None
    axes: str | None = None
    channel: str | int | None = None
    cache: ReaderCache | None = field(default=None, compare=False)
    facts: Provenance = field(default_factory=Provenance, init=False, compare=False)
    applied: set[str] = field(default_factory=set, init=False, compare=False)  # the options used

    def __post_init__(self) -> None:
        if not isinstance(self.timepoint, numbers.Integral) or self.timepoint < 0:
            raise InputError(f"timepoint must be a whole number from 0, not {self.timepoint!r}.")
        if self.spacing is not None:
            triple("spacing", self.spacing)

    def time_index(self, timepoints: int, playable: bool = True) -> int:
        """Return the chosen timepoint. Orbitals and echoes count too, but are not playable."""
        self.applied.add("timepoint")
        if self.timepoint >= timepoints:
            held = f"timepoints 0 to {timepoints - 1}" if timepoints > 1 else "only timepoint 0"
            raise ValueError(f"it has {held}, not {self.timepoint}")
        if timepoints > 1:
            self.facts.timepoints = timepoints if playable else 1
            self.facts.contents["timepoints"] = f"{timepoints} ({self.timepoint} is shown)"
        return int(self.timepoint)

    def series_index(self, choices: Sequence[Choice], noun: str, default: int | None = None) -> int:
        """Return the index that `series` names, or else the only one, or else `default`."""
        if not choices:
            raise ValueError(f"it holds no {noun}")
        return self.choose(["series"], choices, noun, default)

    def channel_index(self, names: Sequence[str], default: int | None = None) -> int:
        """Return the chosen channel. `series` may choose it if it has nothing else to choose."""
        free = self.channel is None and "series" not in self.applied
        flags = ["channel", "series"] if free else ["channel"]
        return self.choose(flags, numbered(names), "channels", default)

    def component(self, count: int, names: Sequence[str] = ()) -> int:
        if count > 1 and self.channel is None:
            advice = f"choose one with --channel, from 0 to {count - 1}"
            message = f"{MULTIVALUED.format(count)}, so {advice}"
            raise UnchosenError(message, advice, {"channel": "0"}, f"{count} values a sample")
        return self.channel_index(names or [""] * count) if count > 1 else 0

    def list_index(self, count: int, playable: bool = True) -> int:
        """Choose along an axis that may be time or channels, and so takes either option."""
        if self.channel is None or "channel" in self.applied:
            return self.time_index(count, playable)
        return self.channel_index([""] * count)

    def choose(
        self, flags: list[str], choices: Sequence[Choice], noun: str, default: int | None
    ) -> int:
        """Return the index that the last of these options names, and list the choices."""
        self.applied.update(flags)
        kind, given = flags[0], getattr(self, flags[-1])
        chosen = find(choices, given) if given is not None else default if choices[1:] else 0
        by_place = str(given).isdecimal() and not any(one.name[:1].isdecimal() for one in choices)
        if chosen is None and by_place and int(given) < len(choices):
            chosen = int(given)
        if chosen is None:
            ways = " or ".join(f"--{flag}" for flag in flags)
            advice = f"choose one of its {noun} with {ways}: {listing(choices)}"
            if given is None:
                raise UnchosenError(advice, advice, {kind: choices[0].name}, listing(choices))
            raise NoSuchChoiceError(f"it has no {kind} {given}, so {advice}", listing(choices))
        for at, one in enumerate(choices if choices[1:] else ()):
            about = f"{one.about or 'unnamed'}{' (shown)' if at == chosen else ''}"
            self.facts.contents[f"{kind} {one.name}"] = about
        return chosen

    def warn_of_geometry(self, message: str) -> None:
        """Warn that a file's geometry is missing or is not followed, unless `spacing` gives it."""
        if self.spacing is None:
            warn(message)

    def volume(
        self,
        data: Any,
        affine: Floats | None = None,
        axes: str | None = "xyz",
        atoms: Atoms | None = None,
        **attributes: Any,
    ) -> Volume:
        """Build a reader's `Volume`, checking the options. `axes` is None for a bare array.

        The `attributes` are `Volume`'s other arguments, and may have `coordinates` for `affine`.
        """
        if fields := data.dtype.names:
            data = np.asarray(data)[fields[self.component(len(fields), fields)]]
        if len(data.shape) != 3 or min(data.shape) < 2:
            flat = sum(count > 1 for count in data.shape) == 2
            kind = "a 2D image" if flat else "not a 3D volume with at least 2 samples a side"
            raise ValueError(f"its shape is {dimensions(data.shape) or 'empty'}, which is {kind}")
        if "timepoint" not in self.applied:
            self.time_index(1)
        if self.series not in (None, 0, "0") and "series" not in self.applied:
            raise ValueError("it holds one volume, so leave out --series")
        if self.channel not in (None, 0, "0") and "channel" not in self.applied:
            raise ValueError("it has one channel, so leave out --channel")
        if self.axes is not None and axes is not None and "axes" not in self.applied:
            raise ValueError("it says which axis is which, so leave out --axes")

        axes = axes or self.axes or "xyz"
        coordinates = attributes.pop("coordinates", None)
        if coordinates is not None and self.spacing is None:
            return Volume(data, coordinates=coordinates, axes=axes, **attributes)
        if coordinates is not None:
            _warn_if_uneven(coordinates)
            first, second = np.array([along[:2] for along in coordinates], np.float64).T
            affine = affine_of(second - first, first)
        affine = np.eye(4) if affine is None else affine
        if self.spacing is not None:
            own, steps = affine.copy(), np.nan_to_num(affine[:3, :3])
            steps = np.where(steps.any(axis=0), steps, np.eye(3))  # a spacing of 0 has no direction
            affine[:3, :3] = steps / np.linalg.norm(steps, axis=0) * triple("spacing", self.spacing)
            atoms = atoms and atoms.moved(affine @ np.linalg.pinv(np.nan_to_num(own)))
        volume = Volume(data, affine=affine, axes=axes, **attributes)
        volume._atoms = atoms
        if atoms is not None:
            self.facts.contents["atoms"] = f"{len(atoms.numbers):,}"
        return volume


def _warn_if_uneven(coordinates: Sequence[Array]) -> None:
    steps = [abs(np.diff(along.astype(np.float64))) for along in coordinates]
    ranges = {name: (own.min(), own.max()) for name, own in zip("xyz", steps, strict=True)}
    if uneven := [
        f"{name}, from {least:.3g} to {most:.3g}"
        for name, (least, most) in ranges.items()
        if most > _UNEVEN * least > 0
    ]:
        warn(
            f"--spacing replaces uneven steps by even ones: those of {' and of '.join(uneven)}. "
            f"To keep them, give Volume the coordinates that you want."
        )
