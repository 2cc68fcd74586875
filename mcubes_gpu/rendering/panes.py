"""A figure of four cells: the 3D view, and three slices that are seen flat."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from mcubes_gpu.core import Floats, decimals_for
from mcubes_gpu.geometry import Grid, hex_color
from mcubes_gpu.geometry.upright import UPS, anatomical_letters, direction_of, to_z_up, up_in
from mcubes_gpu.rendering import composition
from mcubes_gpu.rendering.camera import Camera, sphere_around
from mcubes_gpu.rendering.legends import Legend, scale_bar
from mcubes_gpu.rendering.lettering import MIN_FONT_SIZE, caption, length_text
from mcubes_gpu.rendering.lines import AXIS_COLORS
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.slicing.slicer import Sliced
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.target import RenderTarget

Size = tuple[int, int]

_LINE_GAIN = 1.2
_MARGIN, _SCALE_BAR_ROOM = 1.9, 1.2  # around a pane, and then under it, in font sizes


class Place(NamedTuple):
    left: int
    top: int
    size: Size


class Pane(NamedTuple):
    """The layout of the slice across `axis`, which does not depend on the slice's position."""

    axis: int
    camera: Camera
    place: Place  # it holds just the grid's box
    cell: Place  # the quarter of the figure that it is in
    pixel: float  # in the world; the panes share one scale


class Layout(NamedTuple):
    view: Place
    panes: tuple[Pane, ...]


@dataclass(frozen=True)
class Figure(Picture):
    """The fields that it has as a picture are those of the 3D view."""

    slices: Sequence[Sliced]  # across x, y and z
    space: str | None

    def view_size(self, size: Size) -> Size:
        return self._layout(size).view.size

    def panes(self, size: Size) -> tuple[Pane, ...]:
        return self._layout(size).panes

    def parts(self, size: Size) -> list[tuple[Picture, Place]]:
        view = Picture(
            self.drawables, self.grid, self.ruler, self.style, self.camera, self.overlays
        )
        paper = Overlays(background=self.overlays.background, transparent=self.overlays.transparent)
        flat = replace(view, style=Style(), overlays=paper)
        return [(view, self._layout(size).view)] + [
            (replace(flat, drawables=self.slices[axis][:2], camera=camera), place)
            for axis, camera, place, _, _ in self.panes(size)
        ]

    def drawing(self, target: RenderTarget) -> Iterator[None]:
        """Draw only what has changed. Orbiting changes no pane, and a new level no caption."""
        panes, parts = self.panes(target.size), self.parts(target.size)
        cuts, failures = [one.values.cut for one in self.slices], target.device.errors.failures
        backdrop = (panes, cuts, self.ruler, parts[1][0].overlays, failures)
        stale = []
        for number, (picture, place) in enumerate(parts):
            cell = target.cell(number, place.size)
            if target.contents != backdrop or cell.contents != picture:
                picture.draw(cell)
                stale.append((cell, place))
                cell.contents = picture if number else None
        if target.contents != backdrop:
            target.clear_output(self.overlays.background)
            composition.lay_over(target, [one for pane in panes for one in self._captions(pane)])
        for cell, (left, top, (_, height)) in stale:
            target.device.canvas.copy(
                cell.output, target.output, left, target.size[1] - top - height
            )
        target.contents = backdrop
        yield from ()

    def _layout(self, size: Size) -> Layout:
        return _best_layout(self.grid, self.camera.up, self.space, size, self.overlays.scale_bar)

    def _captions(self, pane: Pane) -> Iterator[Legend]:
        """Yield a pane's place, its frame, the names of its sides and any scale bar."""
        cell, ink, extent = pane.cell, self.overlays.ink, self.grid.extent()
        em, position = _font_size(cell.size), self.slices[pane.axis].values.cut.position
        unit, scale = self.ruler
        digits = decimals_for(scale * np.ptp(extent, axis=0)[pane.axis], 4)
        place = f"{'xyz'[pane.axis]} = {length_text(round(scale * position, digits), unit)}"
        image, (left, top, (width, _)) = caption(place, em, ink), pane.place
        left = min(left, left + width // 2 - image.width - 3 * em)  # clear of a side's name
        yield Legend(image, max(left, cell.left), top - em - image.height // 2)
        if self.overlays.scale_bar:
            image, left, top, _ = scale_bar(pane.pixel, self.ruler, cell.size, ink)
            yield Legend(image, cell.left + left, cell.top + top + em // 2)

        half = np.array(pane.place.size) / 2
        centre, ways = pane.place[:2] + half, np.array(pane.camera.axes()[:2])
        crossing = [one.values.cut.position for one in self.slices] - np.mean(extent, axis=0)
        yield _centred(_frame(pane, ways @ crossing / pane.pixel * (1, -1), em), centre)
        for way, step in zip(ways, np.diag((half + em) * (1, -1)), strict=True):
            for sign in (-1, 1):
                if name := _side_name(sign * way, self.space):
                    yield _centred(caption(name, em, ink), centre + sign * step)


@functools.lru_cache(4)
def _best_layout(grid: Grid, up: str, space: str | None, size: Size, has_scale_bar: bool) -> Layout:
    """Put the four cells in a square, unless a row or a column shows the slices much larger."""
    ways = _orientations(up, space)
    square, *lines = (_layout(grid, ways, _cells(size, n), has_scale_bar) for n in (2, 4, 1))
    line = min(lines, key=lambda layout: layout.panes[0].pixel)
    return line if _LINE_GAIN * line.panes[0].pixel < square.panes[0].pixel else square


def _cells(size: Size, across: int) -> list[Place]:
    width, height = size
    lefts = [width * n // across for n in range(across + 1)]
    tops = [height * n * across // 4 for n in range(4 // across + 1)]
    return [
        Place(lefts[x], tops[y], (max(lefts[x + 1] - lefts[x], 1), max(tops[y + 1] - tops[y], 1)))
        for y in range(4 // across)
        for x in range(across)
    ]


def _layout(grid: Grid, ways: list[Floats], places: list[Place], has_scale_bar: bool) -> Layout:
    (view, *cells), sides = places, np.ptp(grid.extent(), axis=0)
    least, em = np.min([cell.size for cell in cells], axis=0), _font_size(cells[0].size)
    below = np.array([0, _SCALE_BAR_ROOM * em if has_scale_bar else 0])
    room = np.maximum(least - 2 * _MARGIN * em - below, least / 2)
    pixel, panes = float(max((abs(way) @ sides / room).max() for way in ways)), []
    for way, cell in zip(ways, cells, strict=True):
        width, height = map(int, np.maximum(np.rint(abs(way) @ sides / pixel), 1))
        left, top = map(int, cell[:2] + np.maximum(cell.size - below - (width, height), 0) // 2)
        camera = _facing(grid, way, pixel * min(width, height))
        axis = int(abs(np.cross(*way)).argmax())
        panes.append(Pane(axis, camera, Place(left, top, (width, height)), cell, pixel))
    return Layout(view, tuple(panes))


def _orientations(up: str, space: str | None) -> list[Floats]:
    """Return each pane's right and up, as a radiologist or else a draughtsman would have them."""
    if (letters := anatomical_letters(space)) and up == up_in(space):
        return [np.array([letters[a], letters[b]]) for a, b in ("LA", "LS", "PS")]
    return [to_z_up(up)[rows] for rows in ([0, 1], [0, 2], [1, 2])]


def _facing(grid: Grid, way: Floats, span: float) -> Camera:
    """Return the camera whose right and up are the rows of `way`, and whose view is so long."""
    up, back = next(name for name in UPS if direction_of(name) @ way[1] > 0), np.cross(*way)
    (first, second, _), (centre, radius) = to_z_up(up), sphere_around(grid.corners())
    x, y, z = map(float, (np.mean(grid.extent(), axis=0) - centre) / radius)
    azimuth = math.degrees(math.atan2(back @ second, back @ first))
    return Camera(azimuth, 0, Camera().span * radius / span, (x, y, z), up, orthographic=True)


def _frame(pane: Pane, crossing: Floats, em: int) -> Image.Image:
    """Draw a line around a pane, with ticks where the other two slices cross it."""
    (width, height), tick, stroke = pane.place.size, em // 3 + 1, max(em // 10, 1)
    image = Image.new("RGBA", (width + 2 * tick, height + 2 * tick))
    pen, (x, y) = ImageDraw.Draw(image), crossing + np.array(image.size) / 2 - 0.5
    corners = (tick - stroke, tick - stroke, tick + width + stroke - 1, tick + height + stroke - 1)
    pen.rectangle(corners, None, hex_color(AXIS_COLORS[pane.axis]), stroke)
    lines = (x, 0, x, image.height), (0, y, image.width, y)  # the slice covers all but their ends
    for line, way in zip(lines, pane.camera.axes(), strict=False):
        pen.line(line, hex_color(AXIS_COLORS[int(abs(way).argmax())]), stroke + 1)
    return image


def _side_name(way: Floats, space: str | None) -> str:
    """Name a side of a pane by its anatomical direction, or else by an axis that points to it."""
    if letters := anatomical_letters(space):
        return next(letter for letter, direction in letters.items() if direction @ way > 0.5)
    return "xyz"[int(way.argmax())] if way.max() > 0.5 else ""


def _centred(image: Image.Image, centre: Floats) -> Legend:
    return Legend(image, round(centre[0] - image.width / 2), round(centre[1] - image.height / 2))


def _font_size(size: Size) -> int:
    return max(MIN_FONT_SIZE, round(min(size) / 26))
