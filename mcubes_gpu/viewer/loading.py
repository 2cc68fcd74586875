"""Getting a source ready for the GPU, and doing such work beside the window."""

import dataclasses
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from mcubes_gpu.core.progress import reported_to
from mcubes_gpu.gl.context import Capabilities
from mcubes_gpu.marching_cubes.classifier import check_limits, whole_box
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.glsl import GlslSource
from mcubes_gpu.sources.options import Options
from mcubes_gpu.sources.resolve import Found, SourceLike, find_source, source_from
from mcubes_gpu.sources.subsampling import drawable


@dataclass(frozen=True)
class Loaded:
    typed: str | None  # what would open it from a command line
    found: Found  # what opens it again without reading a file
    options: Options
    source: Source

    @classmethod
    def of(cls, given: SourceLike, options: Options) -> "Loaded":
        typed = os.fspath(given) if isinstance(given, str | os.PathLike) else None
        found = find_source(given, options)
        return cls(typed, found, options, source_from(found, options))

    def changed(self, **changes: Any) -> "Loaded":
        options = dataclasses.replace(self.options, **changes)
        return Loaded(self.typed, self.found, options, source_from(self.found, options))

    def prepared(self, capabilities: Capabilities) -> "Loaded":
        """With all the slow work done that needs no context."""
        source = drawable(self.source, self.options, capabilities)
        check_limits(capabilities, source, whole_box(source, self.options.closed))
        source.load()
        if self.options.level is None:
            source.default_level()
        return dataclasses.replace(self, source=source)

    @property
    def files(self) -> tuple[os.PathLike[str], ...]:
        """Those of a scene."""
        return self.source.definition.files if isinstance(self.source, GlslSource) else ()


class _AbandonedError(BaseException):
    pass


class Task:
    """Work on a thread of its own. `then` is for the window's thread to call with the result."""

    def __init__(self, title: str, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        self.title, self.then = title, then
        self.progress: float | None = None
        self.outcome: Future[Any] = Future()
        self._abandoned = False
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def abandon(self) -> None:
        """Stop at the next step."""
        self._abandoned = True

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with reported_to(self._follow):
                self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)

    def _follow(self, steps: Sequence[Any], description: str) -> Iterator[Any]:
        for done, step in enumerate(steps):
            if self._abandoned:
                raise _AbandonedError
            self.progress = done / len(steps)
            yield step
        self.progress = None
