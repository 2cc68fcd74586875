"""One level of a source that stays on the GPU, from evaluation to the draw call."""

from collections.abc import Sequence
from typing import Self

import moderngl

from mcubes_gpu.core import Floats, InputError, one_of
from mcubes_gpu.filters import Filter, apply_filters
from mcubes_gpu.filters.sharpening import steps_for
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import Arena, Device, Releasable
from mcubes_gpu.live.transforms import transforms
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.marching_cubes.classifier import Classifier, check_limits
from mcubes_gpu.marching_cubes.indexed import BrickOptions, read_mesh
from mcubes_gpu.marching_cubes.modes import MODES, IndexedMode, Mode, Shading
from mcubes_gpu.marching_cubes.parts import Part
from mcubes_gpu.meshing.advice import filtered_away, no_surface
from mcubes_gpu.meshing.options import Options, indexed_only
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings

_PLAIN = Shading()


class Surface(Releasable):
    """Set `settings` and `filters` freely. Use it only where its device's context is current.

    Several levels can be made on one `samples`, which must outlive them.

    The indexed mode runs the filters when it must, unless `finished` is set: then it draws those
    meshes, which were made elsewhere, or while that list is empty, the unfiltered surface.
    """

    def __init__(self, samples: VolumeTexture, settings: Settings, arena: Arena) -> None:
        self.samples, self.settings = samples, settings
        self.filters: tuple[Filter, ...] = ()
        self.finished: Sequence[Mesh] | None = None
        self.device = samples.device
        self.classifier = Classifier(arena, samples, self.source.box)
        self._modes = {name: mode(self.classifier, arena) for name, mode in MODES.items()}
        self._arena = arena
        self._built: dict[str, object] = {}

    @classmethod
    def open(cls, device: Device, source: Source, options: Options, evaluate: bool = True) -> Self:
        """From any thread, with a texture of its own."""
        source.parameter_values(options.live.params)  # a slip here should not wait for a long load
        check_limits(device.capabilities, source, source.box)
        arena, box = device.arena(), source.with_halo(source.box)
        try:
            samples = device.call(lambda: VolumeTexture(device, arena, source, box))
            source.load()
            settings = source.settings(options.live)
            source.prepare(settings)
            surface = device.call(lambda: cls(samples, settings, arena))
            if evaluate:
                device.call(surface.evaluate)
        except BaseException:
            device.on_thread(arena.release)
            raise
        surface.filters = options.filters
        return surface

    @property
    def source(self) -> Source:
        return self.samples.source

    @property
    def steps(self) -> tuple[Filter, ...]:
        """All that is done to the whole mesh."""
        return steps_for(self.source, [self.settings], self.filters)

    @property
    def calls_back(self) -> bool:
        """Whether those steps call a user's code, which must run on the user's thread."""
        return self.settings.sharp and self.source.calls_back

    def is_empty(self) -> bool:
        """This waits for the GPU."""
        if self.filters or self.finished:
            return not self.build(INDEXED_MODE).count()
        return not self.triangle_count()

    def triangle_count(self) -> int:
        """Before any filter, and by the case table. This waits for the GPU."""
        self.classifier.classify(self.settings)
        return self.classifier.triangle_count()

    def why_empty(self, options: Options) -> str:
        if self.filters != () and self.device.call(self.classifier.triangle_count):
            return filtered_away(options)
        return no_surface(
            self.source, self.settings, options, lambda: self.device, [self.samples.box]
        )

    @property
    def memory(self) -> int:
        """Bytes held on the GPU."""
        return self._arena.size

    def evaluate(self) -> None:
        self.samples.refresh(self.settings)

    def build(self, name: str) -> Mode:
        """Rerun the stages of a mode whose inputs changed."""
        mode = self._modes[one_of("mode", name, MODES)]
        if name != INDEXED_MODE and (what := indexed_only(self.settings, self.filters)):
            raise InputError(f"{what} needs the {INDEXED_MODE} mode.")
        self.classifier.classify(self.settings, mode.reads_every_word, meshing=name == INDEXED_MODE)
        filters = self.steps if self.finished is None else ()
        recipe = (self.classifier.revision, self.settings.topology, *filters)
        wanted = tuple(self.finished or recipe)
        if self._built.pop(name, None) != wanted:
            if (self.finished or filters) and isinstance(mode, IndexedMode):
                mode.upload(self.finished or [self.mesh()])
            else:
                mode.build()
        self._built[name] = wanted
        return mode

    def draw(
        self,
        view: Floats,
        projection: Floats,
        mode: str,
        shading: Shading = _PLAIN,
        parts: Sequence[Part] | None = None,
        model: Floats | None = None,
    ) -> None:
        """Draw into the bound framebuffer. The matrices multiply row vectors, as pyrr's do."""
        chosen = self.build(mode)
        inputs, mirrored = transforms(view, projection, model, chosen.anchor)
        flags = moderngl.DEPTH_TEST if shading.depth_test else moderngl.NOTHING
        with self.device.canvas.bound(flags, mirrored, shading.blending):
            chosen.draw(shading._replace(inputs={**shading.inputs, **inputs}), parts)

    def mesh(self) -> Mesh:
        """From any thread, which is where a user's function is then called."""
        unfiltered = self.device.call(self.unfiltered_mesh)
        return apply_filters(self.steps, [unfiltered], lambda: self.device)[0]

    def unfiltered_mesh(self) -> Mesh:
        self.classifier.classify(self.settings, meshing=True)
        filtered = bool(self.steps)
        return read_mesh(self.classifier, BrickOptions(seam=filtered, border=filtered)).mesh

    def release(self) -> None:
        self._arena.release()
