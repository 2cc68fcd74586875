"""All that a user can say about a surface, in groups that last alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from mcubes_gpu.core import InputError, whole
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.smoothing import Smooth
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.sources.options import LiveOptions, SourceOptions

T = TypeVar("T")
Arguments = Mapping[str, Any]  # keywords or parsed flags, by their fields' names


@dataclass(frozen=True)
class ExecutionOptions:
    """How the work is done, which does not change the surface."""

    brick: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.brick is not None:
            whole("brick", self.brick, 2**31 - 1, 2)


@dataclass(frozen=True)
class Options:
    source: SourceOptions = field(default_factory=SourceOptions)
    live: LiveOptions = field(default_factory=LiveOptions)
    filters: tuple[Filter, ...] = ()
    execution: ExecutionOptions = field(default_factory=ExecutionOptions)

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
        execution = pick(ExecutionOptions, arguments)
        return cls(source, live, pick_filters(filters, arguments), execution)

    def arguments(self) -> dict[str, Any]:
        """What `of` would make these from."""
        groups = (self.source, self.source.reading, self.live, *self.filters, self.execution)
        return {name: value for group in groups if group for name, value in vars(group).items()}


def pick(kind: type[T], arguments: Arguments, **others: Any) -> T:
    """A dataclass, from those of the arguments that it has fields for."""
    return kind(**_given(kind, arguments) | others)


def pick_filters(kinds: Iterable[type[Filter]], arguments: Arguments) -> tuple[Filter, ...]:
    named = [pick(kind, arguments) for kind in kinds if _given(kind, arguments)]
    return tuple(one for one in named if any(vars(one).values()))


def _given(kind: Any, arguments: Arguments) -> dict[str, Any]:
    return {one.name: arguments[one.name] for one in fields(kind) if one.name in arguments}
