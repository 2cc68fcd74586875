"""A live surface that runs its filters itself, for `Isosurface` and for captures."""

from typing import Self

from mcubes_gpu.filters import apply_filters
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import Device
from mcubes_gpu.live.surface import Surface, load_whole
from mcubes_gpu.live.uploaded import UploadedMeshes
from mcubes_gpu.marching_cubes.triangles import Shading, Triangles
from mcubes_gpu.meshing.parts import level_parts
from mcubes_gpu.meshing.pipeline import filters_for
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import Settings


class FilteredSurface(Surface):
    """A request's one surface. With filters, it is read back and uploaded after each change."""

    def __init__(self, device: Device, request: Request, settings: Settings) -> None:
        super().__init__(device, request.source, settings)
        self.request = request
        self._is_filtered = bool(request.options.needs_whole_mesh)
        self._uploaded: tuple[object, UploadedMeshes] | None = None  # (its inputs, the mesh)

    @classmethod
    def open(cls, device: Device, request: Request, settings: Settings | None = None) -> Self:
        """Load and evaluate the source, from any thread, which also runs a user's function."""
        load_whole(request, device.capabilities)
        settings = settings or level_parts(request)[0].settings
        request.source.load(settings.level)
        surface = device.call(lambda: cls(device, request, settings))
        try:
            device.call(surface.evaluate)
        except BaseException:
            device.on_thread(surface.release)
            raise
        return surface

    def take_samples_from(self, request: Request) -> None:
        """Switch to another source that has the same grid and the same type."""
        self.request = request
        self.source = self.samples.source = request.source
        self.samples.invalidate()

    def mesh(self) -> Mesh:
        """Read the mesh back and filter it, from any thread, which also runs a user's function."""
        unfiltered = self.device.call(lambda: self.read_mesh(self._is_filtered))
        filters = filters_for(self.request, [self.settings])
        return apply_filters(filters, [unfiltered], lambda: self.device)[0]

    def build(self, mode: str) -> Triangles:
        return self.filtered() or super().build(mode)

    def own_shading(self) -> Shading:
        """Return the shading of the triangles that were last built, with any colours of theirs."""
        if self._uploaded is None:
            return Shading().painted(self.painting())
        return Shading(defines={"PAINTED": 1} if self._uploaded[1].has_colors else {})

    def filtered(self) -> UploadedMeshes | None:
        """Bring the filtered mesh up to date, from any thread. With no filters, return None."""
        if not self._is_filtered:
            return None
        self.device.call(lambda: self.classifier.classify(self.settings, meshing=True))
        wanted = (self.classifier.revision, self.settings.time if self.source.animated else None)
        if self._uploaded is None or self._uploaded[0] != wanted:
            self.device.on_thread(self._release_uploaded)
            meshes, origin = [self.mesh()], self.source.grid.origin
            uploaded = self.device.call(lambda: UploadedMeshes(self.device, meshes, origin))
            self._uploaded = wanted, uploaded
        return self._uploaded[1]

    def release(self) -> None:
        self._release_uploaded()
        super().release()

    def _release_uploaded(self) -> None:
        if self._uploaded is not None:
            self._uploaded[1].release()
            self._uploaded = None
