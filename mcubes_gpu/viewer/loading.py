"""Getting a source ready for the GPU, and doing such work beside the window."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from mcubes_gpu.core import reported_to, warned_to
from mcubes_gpu.core.worker import settle
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import Capabilities
from mcubes_gpu.marching_cubes.classifier import check_limits
from mcubes_gpu.meshing.extraction import find_shown, source_of
from mcubes_gpu.meshing.labels import Labels
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.meshes import Meshes
from mcubes_gpu.sources.resolve import ParsedInput, SourceLike, source_from
from mcubes_gpu.sources.subsampling import drawable


@dataclass(frozen=True)
class Loaded:
    typed: str | None  # what would open it from a command line
    found: ParsedInput  # what opens it again without reading a file
    options: Options  # as it was opened: the live ones and the filters may have changed since
    source: Source

    @classmethod
    def of(cls, given: SourceLike | Meshes, options: Options) -> "Loaded":
        typed = os.fspath(given) if isinstance(given, str | os.PathLike) else None
        found = find_shown(given, options)
        if options.labels.all_labels:
            Labels(found, options, found.timepoints > 1)  # which refuses what it can, up front
        return cls(typed, found, options, source_of(found, options))

    @functools.cached_property
    def whole_grid(self) -> Grid:
        """With no crop: the one that `resolution` and `bounds` speak of."""
        whole = self if self.options.source.crop is None else self.changed(crop=None)
        return (whole.source.original or whole.source).grid

    @property
    def timepoint(self) -> int:
        return (self.options.source.reading or ReadOptions()).timepoint

    def at_timepoint(self, timepoint: int, found: ParsedInput) -> "Loaded":
        reading = replace(self.options.source.reading or ReadOptions(), timepoint=timepoint)
        return replace(self, found=found).changed(reading=reading)

    def changed(self, **changes: Any) -> "Loaded":
        options = replace(self.options, source=replace(self.options.source, **changes))
        source = source_from(self.found, options.source, options.highest_level)
        return replace(self, options=options, source=source)

    def prepared(self, capabilities: Capabilities, levels: bool = True) -> "Loaded":
        """With all the slow work done that needs no context, such as choosing the `levels`."""
        source = drawable(self.source, capabilities)
        check_limits(capabilities, source, source.box)
        source.load()
        if levels:
            self.options.levels.of_source(source, self.options.live.level)
        return replace(self, source=source)


class _AbandonedError(BaseException):
    pass


class Task:
    """Work on a thread of its own. `then` is for the window's thread to call with the result.

    Work that calls a user's function is done `here` instead.
    """

    def __init__(
        self, title: str, work: Callable[[], Any], then: Callable[[Any], None], here: bool = False
    ) -> None:
        self.title, self.then = title, then
        self.progress: float | None = None
        self.outcome: Future[Any] = Future()
        self.is_abandoned = False
        self.warnings: list[str] = []
        if here:
            self._run(work)
        else:
            threading.Thread(target=self._run, args=[work], daemon=True).start()

    def abandon(self) -> None:
        """Stop at the next step."""
        self.is_abandoned = True

    def _run(self, work: Callable[[], Any]) -> None:
        with reported_to(self._follow), warned_to(self.warnings.append):
            settle(self.outcome, work)

    def _follow(self, steps: Sequence[Any], description: str) -> Iterator[Any]:
        for done, step in enumerate(steps):
            if self.is_abandoned:
                raise _AbandonedError
            self.progress = done / len(steps)
            yield step
        self.progress = None
