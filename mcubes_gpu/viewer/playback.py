"""Playing a 4D file. The next timepoint is read beside the window, and the last is let go."""

from typing import cast

from mcubes_gpu.formats.volumes.options import ReaderCache
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.scene import LiveScene
from mcubes_gpu.rendering.subject import prepared
from mcubes_gpu.sources.base import Source
from mcubes_gpu.viewer.tasks import Task

_INTERVAL = 0.1  # seconds, unless reading and drawing take longer


class Playback:
    """The timepoint that should be shown, of `count`. With only one, this does nothing."""

    def __init__(self, count: int = 1, wanted: int = 0) -> None:
        self.count, self.wanted = count, wanted
        self.task: Task | None = None
        self._cache, self._waited = ReaderCache(), 0.0

    def advance(self, scene: LiveScene, seconds: float, playing: bool) -> Request | None:
        """Return the request that should replace the scene's, once that has been read."""
        request, capabilities = scene.request, scene.device.capabilities
        self._waited += seconds
        if self.task is not None:
            if not self.task.outcome.done():
                return None
            done, self.task = self.task, None
            before, after = cast(tuple[Source, Request], done.outcome.result())
            return after if before is request.source else None  # else it was rebuilt meanwhile
        if playing and self._waited >= _INTERVAL and self.wanted == request.timepoint:
            self.wanted = (self.wanted + 1) % self.count

        def read(timepoint: int = self.wanted) -> tuple[Source, Request]:
            return request.source, prepared(
                request.at_timepoint(timepoint, self._cache), capabilities
            )

        if self.wanted != request.timepoint:
            self._waited, self.task = 0.0, Task("Reading", read, lambda _: None)
        return None

    def close(self) -> None:
        if self.task is not None:
            self.task.abandon()
        self._cache.close()
