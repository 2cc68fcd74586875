"""A source with its settings, from evaluation to the draw call."""

from collections.abc import Mapping
from typing import Self

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from mcubes_gpu.core.errors import InputError, one_of
from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.filters.smoothing import smoothed_piece
from mcubes_gpu.gl.device import Device
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.marching_cubes.classifier import Classifier, whole_box
from mcubes_gpu.marching_cubes.modes import MODES, Mode
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Options, Settings
from mcubes_gpu.sources.splatting import ParticleSource


class Surface:
    """Make and release one on any thread. Use it only where its device's context is current."""

    def __init__(self, device: Device, source: Source, options: Options) -> None:
        source.parameter_values(options.params)  # a slip here should not wait for a long load
        self.device, self.source = device, source
        self.classifier = device.call(
            lambda: Classifier(device, source, whole_box(source, options.closed))
        )
        self._modes = {name: mode(self.classifier) for name, mode in MODES.items()}
        try:
            source.load()
            self.settings: Settings = source.settings(options)
            if not isinstance(source, ParticleSource):  # which may only ever be drawn as spheres
                device.call(lambda: self.classifier.evaluate(self.settings))
        except BaseException:
            device.call(self.release)
            raise

    @property
    def memory(self) -> int:
        """Bytes held on the GPU."""
        return self.classifier.arena.size + sum(mode.arena.size for mode in self._modes.values())

    def build(self, mode: str) -> Mode:
        """Rerun the stages of `mode` whose inputs changed."""
        chosen = self._modes[one_of("mode", mode, MODES)]
        if self.settings.smooth and mode != INDEXED_MODE:
            raise InputError(f"Only the {INDEXED_MODE} mode can draw a smoothed surface.")
        self.classifier.classify(self.settings)
        chosen.build(self.settings.smooth)
        return chosen

    def draw(
        self,
        view: ArrayLike,
        projection: ArrayLike,
        mode: str,
        defines: Mapping[str, int] = {},
        inputs: Mapping[str, object] = {},
    ) -> None:
        """Draw into the bound framebuffer. The matrices multiply row vectors, as pyrr's do.

        `defines` and `inputs` are for shaders/marching_cubes/shade.frag.glsl.
        """
        view, projection = _matrix("view", view), _matrix("projection", projection)
        if (anchor := self.classifier.placement.anchor) is not None:
            view[3] += anchor @ view[:3]
        normal_to_view = np.linalg.pinv(view[:3, :3]).T
        inputs = {
            **inputs,
            "to_view": view,
            "to_clip": view @ projection,
            "normal_to_view": normal_to_view / (abs(normal_to_view).max() or 1),
        }
        chosen = self.build(mode)
        with self.device.state(moderngl.DEPTH_TEST):
            chosen.draw(defines, inputs)

    def mesh(self) -> Mesh:
        self.classifier.classify(self.settings)
        return smoothed_piece(self.classifier, self.settings.smooth)

    def release(self) -> None:
        for mode in self._modes.values():
            mode.arena.release()
        self.classifier.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.device.call(self.release)


def _matrix(name: str, given: ArrayLike) -> np.ndarray:
    try:
        matrix = np.array(given, dtype=np.float64).reshape(4, 4)
    except (TypeError, ValueError):
        matrix = np.full((4, 4), np.nan)
    if not np.isfinite(matrix).all():
        raise InputError(f"{name} must be a 4x4 matrix of finite numbers, as pyrr makes them.")
    return matrix
