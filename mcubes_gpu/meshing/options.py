"""All that a user can say about a surface, in groups that last alike."""

import functools
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from mcubes_gpu.core import InputError, check_destination, protect, whole
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.smoothing import Smooth
from mcubes_gpu.formats.color_tables import read_color_table
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Segment
from mcubes_gpu.meshing.levels import Level, LevelOptions
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY, LiveOptions, Sigmas, SourceOptions

T = TypeVar("T")
Arguments = Mapping[str, Any]  # keywords or parsed flags, by their fields' names
Names = Mapping[int, str] | str | os.PathLike[str]


@dataclass(frozen=True)
class ExecutionOptions:
    """How the work is done, which does not change the surface."""

    brick: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.brick is not None:
            whole("brick", self.brick, 2**31 - 1, 2)


@dataclass(frozen=True)
class LabelOptions:
    """For meshing a segmentation's labels, each as a solid of its own."""

    all_labels: bool = False
    labels: Sequence[int] | None = None
    names: Names | None = None
    shared_walls: bool = False
    table: Path | None = None
    segments: Mapping[int, Segment] = field(init=False, compare=False)  # what `names` gives

    def __post_init__(self) -> None:
        if self.labels is not None:
            object.__setattr__(self, "labels", _labels("labels", self.labels))
        given = [name.replace("_", "-") for name, value in vars(self).items() if value]
        if given and not self.all_labels:
            raise InputError(f"--{given[0]} goes with --all-labels.")
        if self.table is not None:
            check_destination(self.table, "a table", [".csv"])
            if isinstance(self.names, str):
                protect([Path(os.path.expanduser(self.names))], self.table)
        object.__setattr__(self, "segments", {} if self.names is None else _segments(self.names))


@dataclass(frozen=True)
class Options:
    source: SourceOptions = field(default_factory=SourceOptions)
    live: LiveOptions = field(default_factory=LiveOptions)
    filters: tuple[Filter, ...] = ()
    execution: ExecutionOptions = field(default_factory=ExecutionOptions)
    labels: LabelOptions = field(default_factory=LabelOptions)
    levels: LevelOptions = field(default_factory=LevelOptions)

    def __post_init__(self) -> None:
        if self.labels.shared_walls and self.source.blur:
            raise InputError(
                "--blur moves each label's walls on their own, so they cannot be shared. "
                "With --shared-walls, use --smooth."
            )

    @classmethod
    def of(cls, arguments: Arguments, filters: Iterable[type[Filter]] = (Smooth,)) -> "Options":
        """From a public function's `locals()`, or a command's flags."""
        reading = pick(ReadOptions, arguments) if _given(ReadOptions, arguments) else None
        source = pick(SourceOptions, arguments, reading=reading)
        live = pick(LiveOptions, arguments)
        if source.label is not None and live.level is not None:
            raise InputError(
                "Give a level or a label, not both: a label is meshed as data == label."
            )
        execution, labels = pick(ExecutionOptions, arguments), pick(LabelOptions, arguments)
        unwanted = (live.level, source.label, live.inside, execution.scheduler)
        if labels.all_labels and any(value is not None for value in unwanted):
            raise InputError("--all-labels takes no --level, --label, --inside or --scheduler.")
        levels = pick(LevelOptions, arguments)
        if levels.flag and (labels.all_labels or source.label is not None):
            raise InputError(f"{levels.flag} is for levels, and labels have none. Leave it out.")
        if levels.surfaces and live.level is not None:
            raise InputError("Give --level or --surface, not both: each --surface has its level.")
        if levels.lobes and live.inside is not None:
            raise InputError("Each of the --lobes is around its own side, so leave out --inside.")
        return cls(source, live, pick_filters(filters, arguments), execution, labels, levels)

    def at(self, level: Level) -> "Options":
        """For the one surface at one of the levels."""
        return replace(self, live=self.levels.live_at(level, self.live), levels=LevelOptions())

    @property
    def given_levels(self) -> list[float | Sigmas | None]:
        return [self.live.level, *(level.value for level in self.levels.surfaces)]

    @property
    def highest_level(self) -> float:
        """Of those that are given as numbers, or 0."""
        values = [value for value in self.given_levels if isinstance(value, int | float)]
        return max([abs(value) for value in values] if self.levels.lobes else values, default=0)

    @property
    def whole_mesh_step(self) -> str | None:
        """The title of the first, if there is any."""
        return "--all-labels" if self.labels.all_labels else _first_step(self.live, self.filters)

    @property
    def indexed_only(self) -> str | None:
        """The title of something here that only the indexed mode can draw."""
        return self.whole_mesh_step or indexed_only(self.live, self.filters)

    def arguments(self) -> dict[str, Any]:
        """What `of` would make these from."""
        groups: list[object] = [self.source, self.source.reading, self.live, *self.filters]
        groups += [self.execution, self.labels, self.levels]
        return {name: value for group in groups if group for name, value in vars(group).items()}


def indexed_only(live: LiveOptions, filters: Sequence[Filter]) -> str | None:
    """The title of something among these that only the indexed mode can draw."""
    is_default = live.topology == DEFAULT_TOPOLOGY
    return _first_step(live, filters) or (None if is_default else f"--topology {live.topology}")


def _first_step(live: LiveOptions, filters: Sequence[Filter]) -> str | None:
    if live.sharp:
        return "--sharp"
    return filters[0].title if filters else None


def pick(kind: type[T], arguments: Arguments, **others: Any) -> T:
    """A dataclass, from those of the arguments that it has fields for."""
    return kind(**_given(kind, arguments) | others)


def pick_filters(kinds: Iterable[type[Filter]], arguments: Arguments) -> tuple[Filter, ...]:
    named = [pick(kind, arguments) for kind in kinds if _given(kind, arguments)]
    return tuple(one for one in named if one.is_on)


def _given(kind: Any, arguments: Arguments) -> dict[str, Any]:
    return {name: arguments[name] for name in _field_names(kind) if name in arguments}


@functools.cache
def _field_names(kind: Any) -> list[str]:
    return [one.name for one in fields(kind) if one.init]


def _labels(what: str, given: Any) -> tuple[int, ...]:
    listed = list(given) if isinstance(given, Iterable) else [given]
    if wrong := [one for one in listed if not isinstance(one, numbers.Real) or one % 1 != 0]:
        raise InputError(f"{what} must be whole numbers, not {wrong[0]!r}.")
    return tuple(map(int, listed))


def _segments(names: Any) -> Mapping[int, Segment]:
    if isinstance(names, str | os.PathLike):
        return read_color_table(Path(os.path.expanduser(names)))
    if not isinstance(names, Mapping) or not all(isinstance(one, str) for one in names.values()):
        raise InputError(f"names must map labels to text, or be a colour table, not {names!r:.99}.")
    return dict(zip(_labels("The keys of names", names), map(Segment, names.values()), strict=True))
