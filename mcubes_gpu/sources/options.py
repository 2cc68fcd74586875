"""What a user can say about a surface, as one value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mcubes_gpu.errors import InputError, finite, one_of
from mcubes_gpu.formats.volumes.scan import Request

Resolution = int | Sequence[int]
Bounds = Sequence[float | Sequence[float]]
SIDES = ("above", "below")


@dataclass(frozen=True)
class Options:
    """The arguments of `extract`. None stands for the source's own default."""

    level: float | None = None
    resolution: Resolution | None = None
    bounds: Bounds | None = None
    time: float = 0.0
    params: Mapping[str, float] = field(default_factory=dict)
    inside: str | None = None
    closed: bool = False
    label: float | None = None
    reading: Request | None = None  # for a source that is a volume's file

    def __post_init__(self) -> None:
        for name in ("level", "label"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, finite(name, getattr(self, name)))
        finite("time", self.time)
        if self.inside is not None:
            one_of("inside", self.inside, SIDES)
        if not isinstance(self.params, Mapping):
            raise InputError(f"params must map names to numbers, not {self.params!r}.")
        if self.label is not None and self.level is not None:
            raise InputError(
                "Give a level or a label, not both: a label is meshed as data == label."
            )


@dataclass(frozen=True)
class Settings:
    """The options that can change while a source stays on the GPU, with defaults filled in."""

    level: float
    inside: str
    time: float
    params: Mapping[str, float]
