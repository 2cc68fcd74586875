"""The scene that `render` and the viewer share: the drawables of one world."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from mcubes_gpu.filters.scaling import scaled_by
from mcubes_gpu.formats.structures import AtomFile
from mcubes_gpu.geometry import Grid, Mesh
from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.live.uploaded import UploadedMeshes
from mcubes_gpu.meshing.parts import Part, level_parts, name_of
from mcubes_gpu.meshing.pipeline import Result
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.drawables import Drawable
from mcubes_gpu.rendering.drawables.atoms import BallsAndSticks, balls_and_sticks
from mcubes_gpu.rendering.drawables.finished_mesh import FinishedMesh, Listed
from mcubes_gpu.rendering.drawables.live_surface import LiveSurface
from mcubes_gpu.rendering.drawables.solid import signed_level
from mcubes_gpu.rendering.drawables.spheres import Spheres
from mcubes_gpu.rendering.legends import Ruler
from mcubes_gpu.rendering.mesh_set import MeshSet
from mcubes_gpu.rendering.panes import Figure
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.slicing.slicer import Slicer, holds_labels
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.subject import Subject, atoms_of
from mcubes_gpu.samples.sampled_grid import depends_on_level
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.real_values import default_window
from mcubes_gpu.sources.splatting import ParticleSource


class Scene(Releasable):
    """A scene of finished meshes. Its name, grid, unit and way up are those of `world`."""

    def __init__(self, device: Device, subject: Subject) -> None:
        self.device, self.subject = device, subject
        self.world = subject.source if isinstance(subject, Request) else subject
        self.results: Sequence[Result] | None = None  # the pipeline's meshes, if those are shown
        self.finished: list[FinishedMesh] = []
        self._uploaded: UploadedMeshes | None = None
        self._slicer: Slicer | None = None
        self._atoms: dict[AtomFile | None, list[BallsAndSticks]] = {}  # for the last file asked for
        if isinstance(subject, MeshSet):
            numbered = enumerate(subject.meshes)
            self._upload([(mesh, Listed(n, mesh.name or "surface")) for n, mesh in numbered])

    @property
    def request(self) -> Request:
        assert isinstance(self.subject, Request)
        return self.subject

    @property
    def memory(self) -> int:
        """The bytes that it holds on the GPU."""
        meshes = self._uploaded.arena.size if self._uploaded else 0
        return meshes + (self._slicer.memory if self._slicer else 0)

    def drawables(self, style: Style) -> Sequence[Drawable]:
        """List the surfaces, or what stands for them."""
        return self.unhidden(style)

    def listed(self) -> list[tuple[int, str]]:
        """List each surface's key and name, whether it is hidden or not."""
        return [(one.key, str(one.name)) for one in self.finished]

    def unhidden(self, style: Style) -> list[FinishedMesh]:
        return [one for one in self.finished if style.shows(one.key)]

    def picture(self, style: Style, camera: Camera, overlays: Overlays) -> Picture:
        """Gather all that is drawn. A user's function may be called, on this thread."""
        surfaces, world = self.drawables(style), self.world
        drawables = [*surfaces, *self.atoms(style.atoms)]
        first = self.results[0] if self.results else None
        ruler = Ruler(first.mesh.unit, first.scale) if first else Ruler(world.unit)
        setting = (world.grid, ruler, style, camera, overlays)
        if not self.has_slices(style):
            return Picture(drawables, *setting)
        self._slicer = self._slicer or Slicer(self.device, self.request.source)
        slicing, has_labels = self.with_window(style).slicing, holds_labels(self.request)
        slices = self._slicer.slices(slicing, has_labels, *self._samples(), surfaces)
        if slicing.panes:
            return Figure(
                [*drawables, *(one.border for one in slices)], *setting, slices, world.space
            )
        flat = (drawable for one in slices for drawable in (one.values, one.outlines))
        return Picture([*drawables, *flat], *setting)

    def has_slices(self, style: Style) -> bool:
        has_samples = isinstance(self.subject, Request) and not self.shows_spheres(style)
        return has_samples and bool(style.slicing.shown)

    def shows_spheres(self, style: Style) -> bool:
        return style.spheres and isinstance(self.world, ParticleSource)

    def with_window(self, style: Style) -> Style:
        """Return a style whose slices have a window, so that new data cannot change it."""
        if style.slicing.window is not None or not self.has_slices(style):
            return style
        source, (settings, _) = self.request.source, self._samples()
        window = default_window(source, settings, lambda: self.device, holds_labels(self.request))
        return replace(style, slicing=replace(style.slicing, window=window))

    def atoms(self, file: AtomFile | None) -> list[BallsAndSticks]:
        if file not in self._atoms:
            self._atoms = {file: balls_and_sticks(atoms_of(self.subject, file))}
        return self._atoms[file]

    def show(self, results: Sequence[Result] | None) -> None:
        """Show the pipeline's meshes in place of any earlier ones, or with None, remove them."""
        # They are drawn in the source's world, beside its box, slices and atoms.
        meshes = [(scaled_by(one.mesh, 1 / one.scale), one.part) for one in results or ()]
        self._upload([(mesh, self._listed(n, part)) for n, (mesh, part) in enumerate(meshes)])
        self.results = results

    def release(self) -> None:
        Scene.show(self, None)
        if self._slicer is not None:
            self.device.on_thread(self._slicer.release)

    def _samples(self) -> tuple[Settings, VolumeTexture | None]:
        """Return the first surface's settings, and its texture if the scene has one."""
        return level_parts(self.request)[0].settings, None

    def _listed(self, number: int, part: Part) -> Listed:
        key = number if part.label is None else part.label
        return Listed(key, name_of(self.request, part), signed_level(part.settings))

    def _upload(self, meshes: list[tuple[Mesh, Listed]]) -> None:
        if self._uploaded is not None:
            self.device.on_thread(self._uploaded.release)
        self._uploaded, self.finished = None, []
        if kept := [(mesh, listed) for mesh, listed in meshes if len(mesh.faces)]:
            solids, origin = [mesh for mesh, _ in kept], self.world.grid.origin
            self._uploaded = self.device.call(lambda: UploadedMeshes(self.device, solids, origin))
            self.finished = [FinishedMesh(self._uploaded, n, one[1]) for n, one in enumerate(kept)]


class LiveScene(Scene):
    """A `prepared` request, with a live surface for each level until finished meshes are shown.

    The surfaces share one texture, unless the samples depend on the level.
    """

    def __init__(self, device: Device, request: Request) -> None:
        super().__init__(device, request)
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
        live = [] if request.options.keeps_mesh else parts
        for part in live[len(self.surfaces) :]:
            is_shared = self.surfaces and not depends_on_level(source)
            shared = self.surfaces[0].samples if is_shared else None
            make = functools.partial(Surface, self.device, source, part.settings, shared)
            self.surfaces.append(self.device.call(make))
        while len(self.surfaces) > len(live):
            self.device.on_thread(self.surfaces.pop().release)
        for surface, part in zip(self.surfaces, live, strict=True):
            surface.settings = part.settings
        self.subject, self.parts = request, parts
        if self.results and (painted := self.painted(self.results)) != self.results:
            self.show(painted)
        if self.results is None:
            self.show(None)

    def show(self, results: Sequence[Result] | None) -> None:
        """A mesh that is taken as it is has no live surface, and stands in for its own results."""
        if results is None and (mesh := self.request.given_mesh) is not None:
            results = [Result(self.parts[0], mesh, had_surface=True)]
        super().show(results)

    def painted(self, results: Sequence[Result]) -> list[Result]:
        """Give each level's mesh the colour and the opacity that the level has now."""
        if self.request.options.labels or len(results) != len(self.parts):
            return list(results)
        return [
            one
            if (one.mesh.color, one.mesh.opacity) == (part.color, part.opacity)
            else one._replace(mesh=_painted(one.mesh, part))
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
            return super().drawables(style)
        return [
            LiveSurface(surface, part.settings, style.mode, part.color, part.opacity, name)
            for (key, name), surface, part in zip(
                self.listed(), self.surfaces, self.parts, strict=True
            )
            if style.shows(key)
        ]

    def listed(self) -> list[tuple[int, str]]:
        if self.results is not None:
            return super().listed()
        return [(number, name_of(self.request, part)) for number, part in enumerate(self.parts)]

    def release(self) -> None:
        super().release()
        while self.surfaces:
            self.device.on_thread(self.surfaces.pop().release)

    def _samples(self) -> tuple[Settings, VolumeTexture | None]:
        return self.parts[0].settings, self.surfaces[0].samples if self.surfaces else None


def _painted(mesh: Mesh, part: Part) -> Mesh:
    colors = mesh.colors if part.color is None else None
    return replace(mesh, color=part.color, opacity=part.opacity, colors=colors)
