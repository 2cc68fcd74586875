"""The picture of a state, drawn again only when it would differ."""

import time
from collections.abc import Iterator
from dataclasses import replace

import moderngl
from PIL import Image

from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import DEFAULT_MODE
from mcubes_gpu.rendering.framing import Extent
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.style import Overlays
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.viewer.inspector import Inspector
from mcubes_gpu.viewer.octree import Octree
from mcubes_gpu.viewer.readback import AsyncReadback
from mcubes_gpu.viewer.readings import Readings
from mcubes_gpu.viewer.state import ViewerState
from mcubes_gpu.viewer.stopwatch import Stopwatch

_DRAWING_TIME = 0.03  # seconds a frame
_SETTLED = 0.25  # seconds without a change


class Display:
    """On a software renderer, antialiasing and ambient occlusion wait for a still picture."""

    def __init__(self, state: ViewerState) -> None:
        self._state, self._readback = state, AsyncReadback(state.device)
        self.stopwatch = Stopwatch(self._readback)
        self.readings = Readings(state, self._readback)
        self.inspector = Inspector(state, self._readback)
        self.octree = Octree(state, self._readback)
        self.size = (0, 0)
        self._unfinished: Iterator[None] | None = None
        self._targets: list[RenderTarget] = []  # one for a changing picture, one for a still one
        self.shown: RenderTarget | None = None
        self.picture: Picture | None = None  # the one that is on screen
        self._drawn: object = None
        self._timed: object = None
        self._changed = 0.0

    @property
    def view_size(self) -> tuple[int, int]:
        """The size of the 3D view, which panes leave less room for."""
        return self.picture.view_size(self.size) if self.picture else self.size

    def update(self, size: tuple[int, int], screen: moderngl.Framebuffer) -> bool:
        """Bring the picture and its figures up to date. Return whether anything is new."""
        state, news = self._state, False
        state.device.errors.forget()  # the window's and the panel's
        with state.reporting(), state.device.errors.checked():
            news = self._readback.tick()
            self.inspector.mark()
            self.octree.mark()
            news |= self._draw(size, screen)
            if state.has_surfaces and self.shown is not None:
                self.readings.refresh()
                self.inspector.refresh()
                self.octree.refresh()
        return news

    def copy_to(self, screen: moderngl.Framebuffer) -> None:
        if self.shown is not None:
            self.shown.copy_to(screen)

    def image(self) -> Image.Image:
        """Return the picture at its best quality."""
        self._start_drawing(self._targets[-1])
        while self._unfinished is not None:
            self._draw_more()
        return self._targets[-1].image()

    def _draw(self, size: tuple[int, int], screen: moderngl.Framebuffer) -> bool:
        state = self._state
        if size != self.size:
            self._resize(size)
        timed = state.opener.playback if state.has_timepoints else state.scene
        if timed is not self._timed:
            self._timed = timed
            self.stopwatch.by_mode.clear()
        if state.camera.fits:
            self._fit_camera()
        if (wanted := (state.picture, size)) != self._drawn:
            self._drawn = wanted
            if not self._draw_timed(screen):
                self._drawn = None
            self._changed = time.monotonic()
        elif self._unfinished is not None:
            self._draw_more()
        elif self.shown is not self._targets[-1] and time.monotonic() > self._changed + _SETTLED:
            self._draw_at_rest()
        else:
            return False
        return True

    def _fit_camera(self) -> None:
        state, extent = self._state, Extent()
        state.camera = replace(state.camera, fits=False)  # also if this fails
        extent.add(replace(state.picture, overlays=Overlays()))  # the surfaces, not their box
        state.camera = extent.camera(state.picture, self.size)

    def _draw_at_rest(self) -> None:
        try:
            if self._state.has_surfaces:  # this runs the checks that no frame waits for
                self._state.live.evaluate()
        finally:
            self._start_drawing(self._targets[-1])

    def _draw_timed(self, screen: moderngl.Framebuffer) -> bool:
        state = self._state
        surfaces = state.live.surfaces if state.has_surfaces else []

        def build() -> None:
            for surface in surfaces:
                if state.scene.results is None:
                    surface.build(state.style.mode)
                else:  # the panel and the overlays still describe the live surface
                    surface.classifier.classify(surface.settings)

        def draw() -> None:
            self._start_drawing(self._targets[0])
            self.copy_to(screen)  # a software renderer rasterises only once the pixels are wanted

        stages = (lambda: list(map(Surface.evaluate, surfaces)), build, draw)
        try:
            return self.stopwatch.time(state.style.mode, stages)
        except Exception:  # a mesh too large to keep, say
            state.set_mode(DEFAULT_MODE)
            raise

    def _start_drawing(self, target: RenderTarget) -> None:
        self.shown, self.picture = target, self._state.picture
        self._unfinished = self.picture.drawing(target)
        self._draw_more()

    def _draw_more(self) -> None:
        """Draw for a short while. Many particles take many frames, and the window stays alive."""
        rest, self._unfinished = self._unfinished, None
        deadline = time.monotonic() + _DRAWING_TIME
        for _ in rest or ():
            if time.monotonic() > deadline:
                self._unfinished = rest
                return

    def _resize(self, size: tuple[int, int]) -> None:
        device = self._state.device
        qualities = (False, True) if device.capabilities.software else (True,)
        targets = [RenderTarget(device, size, supersampled) for supersampled in qualities]
        for target in self._targets:
            target.release()
        self.size, self._targets, self.shown = size, targets, None
