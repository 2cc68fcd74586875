"""Playing a 4D file. The next timepoint is read beside the window, and the last is let go."""

from collections.abc import Callable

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

    def advance(
        self, loaded: Loaded, seconds: float, playing: bool, show: Callable[[Loaded, Loaded], None]
    ) -> None:
        """`show` is given what was on screen when a reading began, and what it gave."""
        self._waited += seconds
        if self.task is not None:
            return
        if playing and self.wanted == loaded.timepoint and self._waited >= _INTERVAL:
            self.wanted = (self.wanted + 1) % self.count if self.count > 1 else self.wanted
        if (wanted := self.wanted) != loaded.timepoint:

            def read() -> Loaded:
                found = self._timepoints.read(wanted)
                return loaded.at_timepoint(wanted, found).prepared(self._capabilities, levels=False)

            self._waited, self.task = 0.0, Task("", read, lambda new: show(loaded, new))

    def close(self) -> None:
        if self.task is not None:
            self.task.abandon()
        self._timepoints.close()
