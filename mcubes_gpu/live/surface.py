"""One level of a source that stays on the GPU, from evaluation to the draw call."""

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import Capabilities, Device, Painting, Releasable
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.marching_cubes.classifier import Classifier, check_limits
from mcubes_gpu.marching_cubes.indexed import BrickOptions, read_mesh
from mcubes_gpu.marching_cubes.modes import MODES
from mcubes_gpu.marching_cubes.triangles import Shading, Triangles
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Source

_PLAIN = Shading()


class Surface(Releasable):
    """An unfiltered surface, whose `settings` may be changed freely.

    Several surfaces can share one texture, which must outlive them. The methods need the device's
    context to be current.
    """

    def __init__(
        self,
        device: Device,
        source: Source,
        settings: Settings,
        shared: VolumeTexture | None = None,
    ) -> None:
        self.device, self.settings, self._arena = device, settings, device.arena()
        try:
            whole = source.with_halo(source.box)
            self.samples = shared or VolumeTexture(device, self._arena, source, whole)
            self.classifier = Classifier(self._arena, self.samples, source.box)
            self._modes = {name: mode(self.classifier, self._arena) for name, mode in MODES.items()}
        except BaseException:
            self._arena.release()
            raise
        self.source = source
        self._built: dict[str, object] = {}  # what each mode was last built from

    @property
    def memory(self) -> int:
        """The bytes that it holds on the GPU."""
        return self._arena.size

    def evaluate(self) -> None:
        self.samples.refresh(self.settings)

    def build(self, mode: str) -> Triangles:
        """Rerun those stages of a mode whose inputs have changed, and return the mode."""
        chosen, meshing = self._modes[mode], mode == INDEXED_MODE
        self.classifier.classify(self.settings, chosen.reads_every_word, meshing)
        wanted = (self.classifier.revision, self.settings.topology)
        if self._built.pop(mode, None) != wanted:
            chosen.build()
        self._built[mode] = wanted
        return chosen

    def draw(self, view: Floats, projection: Floats, mode: str) -> None:
        self.build(mode).draw(view, projection, _PLAIN)

    def painting(self) -> Painting | None:
        return self.source.painting(self.samples, self.settings)

    def triangle_count(self) -> int:
        """Read back the number of triangles, by the case table. This waits for the GPU."""
        self.classifier.classify(self.settings)
        return self.classifier.triangle_count()

    def read_mesh(self, for_filters: bool = False) -> Mesh:
        self.classifier.classify(self.settings, meshing=True)
        return read_mesh(self.classifier, BrickOptions(seam=for_filters, border=for_filters)).mesh

    def release(self) -> None:
        self._arena.release()


def load_whole(request: Request, device: Capabilities) -> None:
    """Check that the source fits on the GPU in one piece, and load it. This needs no context."""
    source = request.source
    source.parameters.completed(request.options.live.params, quietly=True)  # fail early
    check_limits(device, source, source.box)
    source.load()
