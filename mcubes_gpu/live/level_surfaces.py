"""The levels of one source that stay on the GPU together."""

import functools
from collections.abc import Callable, Sequence

from mcubes_gpu.filters import apply_filters
from mcubes_gpu.filters.sharpening import steps_for
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import Device, Releasable, shared_device
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.meshing.levels import Level, LevelOptions
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.sources.base import Source


class LevelSurfaces(Releasable):
    """A `Surface` for each level. They share a texture, unless the samples depend on the level.

    It may be used from any thread.
    """

    def __init__(
        self, device: Device, source: Source, options: Options, evaluate: bool = True
    ) -> None:
        self.device, self.source = device, source
        if options.levels.flag:
            first = options.at(options.levels.of_source(source, options.live.level)[0])
        else:  # a default level is quicker to find once the source is loaded
            first = options
        self.members = [Surface.open(device, source, first, evaluate)]
        self.levels: list[Level] = []
        try:
            self.arrange(options)
        except BaseException:
            self.release()
            raise

    @property
    def level_options(self) -> LevelOptions:
        """That give these very levels, whatever the samples."""
        return LevelOptions(self.levels, self._lobes)

    @property
    def finished(self) -> list[Mesh]:
        return [mesh for member in self.members for mesh in member.finished or ()]

    @property
    def memory(self) -> int:
        """Bytes held on the GPU."""
        return sum(member.memory for member in self.members)

    def arrange(self, options: Options) -> None:
        """Follow the live options, the levels and the filters."""
        levels = options.levels.of_source(self.source, options.live.level)
        every = [self.source.settings(options.at(level).live) for level in levels]
        while len(self.members) < len(levels):
            self.members.append(self._another(options.at(levels[len(self.members)])))
        while len(self.members) > len(levels):
            self.device.on_thread(self.members.pop().release)
        for member, settings in zip(self.members, every, strict=True):
            member.settings, member.filters = settings, options.filters
        self.levels, self._lobes = levels, options.levels.lobes

    def evaluate(self) -> None:
        """A user's function is called on this thread."""
        for member in self.members:
            self.source.prepare(member.settings)
            self.device.call(member.evaluate)

    def finishing(self) -> Callable[[], list[Mesh]]:
        """What gives a mesh for each level as it is now, later and on any thread."""
        meshes = [self.device.call(member.unfiltered_mesh) for member in self.members]
        every = [member.settings for member in self.members]
        steps = steps_for(self.source, every, self.members[0].filters)
        return functools.partial(apply_filters, steps, meshes, shared_device)

    def show(self, finished: Sequence[Mesh]) -> None:
        """Draw these: one for each level, or any number in place of the only one."""
        for number, member in enumerate(self.members):
            member.finished = finished[number : number + 1] if self.members[1:] else finished

    def release(self) -> None:
        for member in self.members:
            self.device.on_thread(member.release)

    def _another(self, options: Options) -> Surface:
        first = self.members[0]
        if self.source.stores_levels_apart():
            surface = Surface.open(self.device, self.source, options, evaluate=False)
        else:
            arena = self.device.arena()
            surface = self.device.call(lambda: Surface(first.samples, first.settings, arena))
        surface.finished = None if first.finished is None else []
        return surface
