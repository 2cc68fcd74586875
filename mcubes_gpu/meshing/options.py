"""All the options of a surface, grouped by what must be recomputed when they change."""

import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import InputError, finite, one_of, whole
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.formats.color_tables import read_color_table
from mcubes_gpu.formats.units import Length
from mcubes_gpu.geometry import Segment
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE, MODE_NAMES
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, TOPOLOGIES
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import is_source, names_a_mesh

Names = Mapping[int, str] | str | os.PathLike[str]

_FOR_FIELDS = ("bounds", "crop", "blur", "inside", "topology", "sharp")


@dataclass(frozen=True)
class LiveOptions:
    """Options that can change while a source stays on the GPU, as its levels can."""

    time: float = 0.0
    params: Any = None  # a mapping from a parameter's name to its value
    topology: str = DEFAULT_TOPOLOGY
    sharp: bool = False

    def __post_init__(self) -> None:
        one_of("topology", self.topology, TOPOLOGIES)
        object.__setattr__(self, "time", finite("time", self.time))
        object.__setattr__(self, "params", {} if self.params is None else self.params)


@dataclass(frozen=True)
class LabelOptions:
    labels: Iterable[int] | None = None  # None stands for all but 0
    names: Names | None = None
    table: Path | None = None  # for a picture or the viewer to write
    segments: Mapping[int, Segment] = field(init=False, compare=False)  # read from `names`

    def __post_init__(self) -> None:
        if self.labels is not None:
            object.__setattr__(self, "labels", _labels("labels", self.labels))
        object.__setattr__(self, "segments", {} if self.names is None else _segments(self.names))


@dataclass(frozen=True)
class Options:
    source: SourceOptions = field(default_factory=SourceOptions)
    levels: LevelOptions = field(default_factory=LevelOptions)
    live: LiveOptions = field(default_factory=LiveOptions)
    filters: FilterOptions = field(default_factory=FilterOptions)
    labels: LabelOptions | None = None  # with these, every label is meshed, and no level
    brick: int | None = None  # the side of the bricks, which does not change the surface
    keeps_mesh: bool = False  # whether the source is a mesh that is taken as it is

    def __post_init__(self) -> None:
        levels, label = self.levels, self.source.label
        params, sources = split_params(self.live.params)
        if sources:  # they give the grid, so it takes a new source to change them
            object.__setattr__(self, "live", replace(self.live, params=params))
            object.__setattr__(self, "source", replace(self.source, sources=sources))
        if self.keeps_mesh and (named := [one for one in self.given() if one in _FOR_FIELDS]):
            raise InputError(
                f"--{named[0]} works on a mesh's distances, and with no level a mesh is taken as "
                f"it is. To remesh it, give a --level, which is an offset, such as 0."
            )
        if self.brick is not None:
            whole("brick", self.brick, 2**31 - 1, 2)
        if label is not None and levels.level is not None:
            raise InputError(
                "Give a level or a label, not both: a label is meshed as data == label."
            )
        if self.labels and (levels.level, label, levels.inside) != (None, None, None):
            raise InputError("--all-labels takes no --level, --label or --inside.")
        if self.has_labels and (levels.lobes or levels.surfaces):
            flag = "--lobes" if levels.lobes else "--surface"
            raise InputError(f"{flag} is for levels, and labels have none. Leave it out.")
        if self.filters.shared_walls and self.source.blur:
            raise InputError(
                "--blur moves each label's walls on their own, so they cannot be shared. "
                "With --shared-walls, use --smooth."
            )

    @property
    def has_labels(self) -> bool:
        """Whether one label or all of them are meshed, in place of levels."""
        return self.labels is not None or self.source.label is not None

    @property
    def needs_whole_mesh(self) -> str | None:
        """The name of the first option that works on a whole mesh, if there is one."""
        if self.labels or self.live.sharp:
            return "--all-labels" if self.labels else "--sharp"
        if self.keeps_mesh:
            return "A mesh"
        return self.filters.steps[0].title if self.filters.steps else None

    @property
    def needs_indexed_mode(self) -> str | None:
        """The name of an option that only the indexed mode can draw, if there is one."""
        topology = self.live.topology
        other = None if topology == DEFAULT_TOPOLOGY else f"--topology {topology}"
        return self.needs_whole_mesh or other

    @property
    def uses_unit(self) -> bool:
        """Whether the source's unit is compared with another, such as that of a length."""
        source, filters = self.source, self.filters
        given = (source.blur, filters.offset, filters.hollow, *np.ravel(source.resample))
        has_length = any(isinstance(one, Length) for one in given)
        return has_length or bool(source.sources) or filters.color_by is not None

    @property
    def remeshes(self) -> bool:
        """Whether they ask for a level of a mesh's distances, if the source is a mesh."""
        has_grid = self.source.resolution is not None and not self.filters.measures_distances
        return has_grid or bool(self.levels.given) or self.levels.lobes

    def for_showing(self, given: object) -> "Options":
        """Return the options of `export`, `render` or `view`, which may take a mesh as it is."""
        is_kept = not self.remeshes and names_a_mesh(given, self.source)
        return replace(self, keeps_mesh=True) if is_kept else self

    def given(self) -> dict[str, Any]:
        """List the options that are not at their defaults, for a message or a command line."""
        groups = (self.source, self.source.reading, self.levels, self.live, self.filters)
        return given_fields(*groups, self.labels)


def split_params(given: Any) -> tuple[Any, dict[str, Any]]:
    """Separate the parameters that are numbers from those that are sources."""
    if not isinstance(given, Mapping):
        return given, {}
    sources = {name: value for name, value in given.items() if is_source(value)}
    return {name: value for name, value in given.items() if name not in sources}, sources


def choose_mode(asked: str | None, needs_indexed: str | None) -> str:
    """Return the mode to draw in. `needs_indexed` names anything that rules the others out."""
    if asked is None:
        return INDEXED_MODE if needs_indexed else DEFAULT_MODE
    if one_of("mode", asked, MODE_NAMES) != INDEXED_MODE and needs_indexed:
        raise InputError(f"{needs_indexed} needs the {INDEXED_MODE} mode.")
    return asked


def given_fields(*groups: Any) -> dict[str, Any]:
    """List the fields of some groups of options that are not at their defaults."""
    return {
        one.name: value
        for group in filter(None, groups)
        for one in fields(group)
        if one.compare and (value := getattr(group, one.name)) is not None
        if one.default is None or value != one.default
        if not isinstance(value, Mapping) or value
    }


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
