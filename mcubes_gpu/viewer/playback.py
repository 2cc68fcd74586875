"""Playing a 4D file. The next timepoint is read in the background."""

from mcubes_gpu.formats.volumes.options import ReaderCache
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.scene import LiveScene
from mcubes_gpu.rendering.subject import prepared
from mcubes_gpu.viewer.tasks import Task

_INTERVAL = 0.1  # seconds, unless reading and drawing take longer


class Playback:
    """Reads the `wanted` one of `count` timepoints, which steps on while playing."""

    def __init__(self, count: int = 1, wanted: int = 0) -> None:
        self.count, self.wanted = count, wanted
        self.task: Task | None = None
        self._cache, self._waited = ReaderCache(), 0.0
        self._options: object = None  # the source's, when the task began

    def advance(self, scene: LiveScene, seconds: float, playing: bool) -> Request | None:
        """Return the request that should replace the scene's, once that has been read."""
        request, capabilities = scene.request, scene.device.capabilities
        self._waited += seconds
        if self.task is not None:
            if not self.task.outcome.done():
                return None
            done, self.task = self.task, None
            after: Request = done.outcome.result()
            return after if self._options is request.options.source else None  # else it was rebuilt
        if playing and self._waited >= _INTERVAL and self.wanted == request.timepoint:
            self.wanted = (self.wanted + 1) % self.count
        if (wanted := self.wanted) != request.timepoint:
            self._waited, self._options = 0.0, request.options.source
            self.task = Task(
                "Reading", lambda: prepared(request.at_timepoint(wanted, self._cache), capabilities)
            )
        return None

    def close(self) -> None:
        if self.task is not None:
            self.task.abandon()
        self._cache.close()
