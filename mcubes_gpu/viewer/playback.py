"""Playing a 4D file. The next timepoint is read beside the window, and the last is let go."""

import functools
from typing import cast

from mcubes_gpu.gl import Capabilities
from mcubes_gpu.sources.timepoints import Timepoints
from mcubes_gpu.viewer.loading import Loaded, Task

_INTERVAL = 0.1  # seconds, unless reading and drawing take longer


class Playback:
    """Any other source has one timepoint, and then this does nothing."""

    def __init__(self, loaded: Loaded, capabilities: Capabilities) -> None:
        self._timepoints = Timepoints(loaded.found, loaded.options.source)
        self._capabilities = capabilities
        self.count, self.wanted = self._timepoints.count, loaded.timepoint
        self.task: Task | None = None
        self._waited = 0.0

    def advance(self, loaded: Loaded, seconds: float, playing: bool) -> Loaded | None:
        """`loaded` is on screen. Gives what should take its place, once that has been read."""
        self._waited += seconds
        if self.task is not None:
            if not self.task.outcome.done():
                return None
            done, self.task = self.task, None
            before, after = cast(tuple[Loaded, Loaded], done.outcome.result())
            return after if before is loaded else None  # else its options have changed since
        is_due = playing and self.count > 1 and self._waited >= _INTERVAL
        if is_due and self.wanted == loaded.timepoint:
            self.wanted = (self.wanted + 1) % self.count
        if self.wanted != loaded.timepoint:
            read = functools.partial(self._read, loaded, self.wanted)
            self._waited, self.task = 0.0, Task("Reading", read, lambda _: None)
        return None

    def _read(self, before: Loaded, timepoint: int) -> tuple[Loaded, Loaded]:
        after = before.at_timepoint(timepoint, self._timepoints.read(timepoint))
        return before, after.prepared(self._capabilities, levels=False)

    def close(self) -> None:
        if self.task is not None:
            self.task.abandon()
        self._timepoints.close()
