"""One whole picture: opaque drawables, slices and lines, translucent drawables, and legends."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import moderngl
import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import DEFAULT_COLOR, Grid
from mcubes_gpu.geometry.grid import UNIT_CUBE
from mcubes_gpu.rendering import composition, lines
from mcubes_gpu.rendering.camera import Camera, sphere_around
from mcubes_gpu.rendering.drawables import Drawable
from mcubes_gpu.rendering.frame import Frame
from mcubes_gpu.rendering.legends import Legend, Ruler, color_bars, scale_bar
from mcubes_gpu.rendering.name_list import list_of_names
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.target import Area, RenderTarget

_MAX_BIAS = 8  # drawables beyond this share a depth offset, and so can share a batch


@dataclass(frozen=True)
class Picture:
    """Equal pictures give equal pixels, so a window draws only when its picture changes."""

    drawables: Sequence[Drawable]
    grid: Grid  # the camera, the box and the clip plane are placed by this
    ruler: Ruler
    style: Style
    camera: Camera
    overlays: Overlays

    def view_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """Return the size of the camera's view in a picture of this size."""
        return size

    def matrices(self, size: tuple[int, int]) -> tuple[Floats, Floats]:
        centre, radius = sphere_around(corners := self.grid.corners())
        reach = max([radius, *(one.reach(centre) for one in self.drawables)]) / radius
        return self.camera.matrices(corners, size[0] / size[1], reach)

    def legends(self, size: tuple[int, int]) -> list[Legend]:
        scales = list(dict.fromkeys(one.scale for one in self.drawables if one.scale))
        legends, ink = color_bars(scales, size, self.overlays.ink), self.overlays.ink
        if self.overlays.scale_bar:
            pixel = self.camera.span * sphere_around(self.grid.corners())[1] / min(size)
            legends.append(scale_bar(pixel, self.ruler, size, ink))
        if self.overlays.legend:
            entries = [
                (one.name, None if one.hides_color else one.color or DEFAULT_COLOR)
                for one in self.drawables
                if one.name
            ]
            legends += list_of_names(tuple(entries), size, ink)
        return legends

    def draw(self, target: RenderTarget) -> None:
        for _ in self.drawing(target):
            pass

    def drawing(self, target: RenderTarget) -> Iterator[None]:
        """Draw the picture. During slow work, yield whenever the target has something to show."""
        frame = Frame(target, self)
        ordered = list(enumerate(sorted((d for d in self.drawables if d.opacity), key=_outwards)))
        for drawable in self.drawables:
            drawable.prepare()
        target.begin(self.overlays.background)
        lit = [(bias, one) for bias, one in ordered if one.opacity == 1 and one.is_lit]
        for _ in _draw(frame, lit):
            composition.estimate_occlusion(frame)
            composition.compose(frame)
            yield
        if any(one.is_lit for _, one in ordered):
            composition.estimate_occlusion(frame)
        list(_draw(frame, [(bias, one) for bias, one in ordered if not one.is_lit]))
        self._draw_lines(frame)
        translucent = [(bias, one) for bias, one in ordered if one.opacity < 1]
        composition.compose(frame, _draw_layers(frame, translucent) if translucent else None)
        composition.lay_over(target, self.legends(target.size))

    def _draw_lines(self, frame: Frame) -> None:
        overlays = self.overlays
        if overlays.octree:
            lines.draw(frame, overlays.octree.vertices, moderngl.DEPTH_TEST)
        if overlays.box:
            lines.draw(frame, lines.box(self.grid, overlays.is_light), moderngl.DEPTH_TEST)
            lines.draw(frame, lines.axes(frame.corners, frame.view))
        if overlays.crop_outline:
            lines.draw(frame, overlays.crop_outline.vertices)
        if overlays.marked_cell:
            lines.draw(frame, lines.cell_marker(self.grid, overlays.marked_cell, overlays.ink))


def _outwards(drawable: Drawable) -> tuple[object, ...]:
    """Sort from the inside out, in an order that does not depend on the order given."""
    return drawable.order, drawable.color or DEFAULT_COLOR, drawable.opacity


def _draw(frame: Frame, ordered: Sequence[tuple[int, Drawable]]) -> Iterator[None]:
    batches: dict[tuple[Hashable, int], list[Drawable]] = {}
    for bias, drawable in ordered:
        if frame.style.clip is not None:
            drawable.draw_cut_face(frame)
        batches.setdefault((drawable.batch, min(bias, _MAX_BIAS)), []).append(drawable)
    for (_, bias), batch in batches.items():
        yield from batch[0].draw(frame, bias, batch)


def _draw_layers(frame: Frame, translucent: Sequence[tuple[int, Drawable]]) -> Area:
    """Draw the translucent drawables into their layers, and return the area that they cover."""
    target, ends = frame.target, [drawable.extent for _, drawable in translucent]
    box = np.where(UNIT_CUBE, np.max(ends, axis=(0, 1)), np.min(ends, axis=(0, 1)))
    area = target.area_around(box, frame.to_clip)
    target.layers.use()
    target.layers.clear(viewport=None if target.supersampled else area)
    list(_draw(frame, translucent))
    return area
