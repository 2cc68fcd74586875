"""What a user can say about a surface, as one value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mcubes_gpu.core.errors import InputError, finite, one_of, whole
from mcubes_gpu.formats.volumes.options import ReadOptions

Resolution = int | Sequence[int]
Bounds = Sequence[float | Sequence[float]]
SIDES = ("above", "below")
MAX_BLUR_SIGMA = 1000
MAX_ITERATIONS = 10_000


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
    blur: float = 0.0
    smooth: int = 0
    brick: int | None = None
    reading: ReadOptions | None = None  # for a source that is a volume's file
    radius: float | None = None  # for one that is a file of particles

    def __post_init__(self) -> None:
        for name in ("level", "label"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, finite(name, getattr(self, name)))
        finite("time", self.time)
        if not 0 <= finite("blur", self.blur) <= MAX_BLUR_SIGMA:
            raise InputError(f"blur must be from 0 to {MAX_BLUR_SIGMA} samples, not {self.blur}.")
        whole("smooth", self.smooth, MAX_ITERATIONS)
        if self.brick is not None:
            whole("brick", self.brick, 2**31 - 1, 2)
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
    smooth: int
