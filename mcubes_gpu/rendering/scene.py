"""The scene that `render` and the viewer share: the drawables of one world."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from mcubes_gpu.geometry import Grid, Mesh
from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.live.uploaded import UploadedMeshes
from mcubes_gpu.meshing.parts import level_parts
from mcubes_gpu.meshing.pipeline import Result
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.drawables import Drawable
from mcubes_gpu.rendering.drawables.finished_mesh import FinishedMesh
from mcubes_gpu.rendering.drawables.live_surface import LiveSurface
from mcubes_gpu.rendering.drawables.solid import signed_level
from mcubes_gpu.rendering.drawables.spheres import Spheres
from mcubes_gpu.rendering.mesh_set import MeshSet
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.samples.sampled_grid import depends_on_level
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.splatting import ParticleSource


class Scene(Releasable):
    """A scene of finished meshes. Its name, grid, unit and way up are those of `world`."""

    def __init__(self, device: Device, world: Source | MeshSet) -> None:
        self.device, self.world = device, world
        self.results: Sequence[Result] | None = None  # the pipeline's meshes, if those are shown
        self.finished: list[FinishedMesh] = []
        self._uploaded: UploadedMeshes | None = None
        if isinstance(world, MeshSet):
            self._upload([(mesh, 0) for mesh in world.meshes])

    @property
    def memory(self) -> int:
        """The bytes that it holds on the GPU."""
        return self._uploaded.arena.size if self._uploaded else 0

    def drawables(self, style: Style) -> Sequence[Drawable]:
        return self.finished

    def picture(self, style: Style, camera: Camera, overlays: Overlays) -> Picture:
        world = self.world
        return Picture(self.drawables(style), world.grid, world.unit, style, camera, overlays)

    def show(self, results: Sequence[Result] | None) -> None:
        """Show the pipeline's meshes in place of any earlier ones, or with None, remove them."""
        self._upload([(one.mesh, signed_level(one.part.settings)) for one in results or ()])
        self.results = results

    def release(self) -> None:
        self.show(None)

    def _upload(self, with_levels: list[tuple[Mesh, float]]) -> None:
        if self._uploaded is not None:
            self.device.on_thread(self._uploaded.release)
        self._uploaded, self.finished = None, []
        if kept := [(mesh, level) for mesh, level in with_levels if len(mesh.faces)]:
            meshes, origin = [mesh for mesh, _ in kept], self.world.grid.origin
            self._uploaded = self.device.call(lambda: UploadedMeshes(self.device, meshes, origin))
            self.finished = [FinishedMesh(self._uploaded, n, one[1]) for n, one in enumerate(kept)]


class LiveScene(Scene):
    """A `prepared` request, with a live surface for each level until finished meshes are shown.

    The surfaces share one texture, unless the samples depend on the level.
    """

    def __init__(self, device: Device, request: Request) -> None:
        super().__init__(device, request.source)
        self.surfaces: list[Surface] = []
        try:
            self.arrange(request)
        except BaseException:
            self.release()
            raise

    @property
    def memory(self) -> int:
        return super().memory + sum(surface.memory for surface in self.surfaces)

    @functools.cached_property
    def whole_grid(self) -> Grid:
        """The request's whole grid, which outlasts changes to its levels and live options."""
        return self.request.whole_grid

    def arrange(self, request: Request) -> None:
        """Follow a request for the same source, whose levels or live options may differ."""
        parts, source = level_parts(request), request.source
        for part in parts[len(self.surfaces) :]:
            is_shared = self.surfaces and not depends_on_level(source)
            shared = self.surfaces[0].samples if is_shared else None
            make = functools.partial(Surface, self.device, source, part.settings, shared)
            self.surfaces.append(self.device.call(make))
        while len(self.surfaces) > len(parts):
            self.device.on_thread(self.surfaces.pop().release)
        for surface, part in zip(self.surfaces, parts, strict=True):
            surface.settings = part.settings
        self.request, self.parts = request, parts
        if self.results and (painted := self.painted(self.results)) != self.results:
            self.show(painted)

    def painted(self, results: Sequence[Result]) -> list[Result]:
        """Give each level's mesh the colour and the opacity that the level has now."""
        if self.request.options.labels or len(results) != len(self.parts):
            return list(results)
        return [
            one
            if (one.mesh.color, one.mesh.opacity) == (part.color, part.opacity)
            else one._replace(mesh=replace(one.mesh, color=part.color, opacity=part.opacity))
            for one, part in zip(results, self.parts, strict=True)
        ]

    def evaluate(self) -> None:
        """Fill the textures. A user's function is called on this thread."""
        for surface in self.surfaces:
            surface.source.load(surface.settings.level)
            self.device.call(surface.evaluate)

    def drawables(self, style: Style) -> Sequence[Drawable]:
        if style.spheres and isinstance(self.world, ParticleSource):
            return [Spheres(self.world, self.parts[0].settings.level, self.parts[0].color)]
        if self.results is not None:
            return self.finished
        return [
            LiveSurface(surface, part.settings, style.mode, part.color, part.opacity)
            for surface, part in zip(self.surfaces, self.parts, strict=True)
        ]

    def release(self) -> None:
        super().release()
        while self.surfaces:
            self.device.on_thread(self.surfaces.pop().release)
