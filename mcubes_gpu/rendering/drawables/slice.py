"""A source's values on a plane, and lines that lie in such a plane."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import moderngl
import numpy as np

from mcubes_gpu.core import Floats, clamp32
from mcubes_gpu.geometry import Color, Mesh
from mcubes_gpu.gl import Inputs
from mcubes_gpu.rendering import lines
from mcubes_gpu.rendering.frame import Frame
from mcubes_gpu.rendering.slicing.cuts import MAX_CORNERS, Cut
from mcubes_gpu.rendering.slicing.sections import Section
from mcubes_gpu.rendering.style import Lines
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Source

from . import Drawable

_SHADERS = ("rendering/slice.vert.glsl", "rendering/slice.frag.glsl")
_OFFSET = (-0.1, -16)  # a slice shows in place of a cap or a cut face in the same plane


class Contour(NamedTuple):
    settings: Settings
    color: Color


class Layer(NamedTuple):
    """One section of a slice, with the contours that are drawn from it."""

    section: Section
    samples: VolumeTexture | Source  # a live surface's texture, or a source that must fill one
    settings: Settings
    contours: tuple[Contour, ...]


@dataclass(frozen=True)
class OnPlane(Drawable):
    cut: Cut
    is_lit = False

    @property
    def extent(self) -> tuple[Floats, Floats]:
        return self.cut.grid.extent()

    def outline(self, plane: Floats | None) -> Floats:
        """Return the whole polygon, as the clip plane cuts surfaces and not slices."""
        return self.cut.polygon


@dataclass(frozen=True)
class Slice(OnPlane):
    """The first layer has the real values. Others hold only the contours of a blur or a mask."""

    window: tuple[float, float]
    layers: tuple[Layer, ...]

    @property
    def order(self) -> tuple[float, float]:
        return math.inf, 0

    def prepare(self) -> None:
        for number, (section, samples, settings, _) in enumerate(self.layers):
            nearest = self.cut.has_labels and not number
            if isinstance(samples, VolumeTexture):
                section.follow(self.cut, samples, settings, nearest)
            else:
                section.fill(self.cut, samples, settings, nearest)

    def draw(self, frame: Frame, bias: int, batch: Sequence[Self]) -> Iterable[None]:
        cut, device = self.cut, frame.target.device
        if (count := len(cut.polygon)) < 3:
            return ()
        corners = np.resize(cut.polygon, (MAX_CORNERS, 3))
        inputs = {
            "corners": corners @ frame.to_clip[:3] + frame.to_clip[3],
            "places": cut.places_of(corners),
            "last_place": np.subtract(cut.size, 1),
            "per_place": 1 / np.array(cut.size),
            "half_width": _line_width(frame) * frame.target.supersampling / 2,
        }
        is_fine = _has_cells_under(cut, frame, _line_width(frame))
        try:
            for number, layer in enumerate(self.layers):
                greys = 0 if number else 2 if cut.has_labels else 1
                defines = {
                    "GREYS": greys,
                    "LEVELS": len(layer.contours),
                    "FINE_CELLS": int(is_fine),
                }
                program = device.program(*_SHADERS, defines=defines)
                program.bind({**inputs, **self._inputs_of(layer)})
                device.ctx.polygon_offset = (_OFFSET[0], _OFFSET[1] * (number + 1))
                with device.canvas.bound(moderngl.DEPTH_TEST):
                    program.no_attributes.render(moderngl.TRIANGLE_FAN, count)
        finally:
            device.ctx.polygon_offset = (0, 0)
        return ()

    def _inputs_of(self, layer: Layer) -> Inputs:
        section = layer.section
        black, white = map(section.stored, self.window)
        contours = ((section.level_of(settings), (*color, 1)) for settings, color in layer.contours)
        return {
            "section": section.texture,
            "window": (black, clamp32(white - black) or 1e-37),
            "contours": list(itertools.chain(*contours)),
        }


@dataclass(frozen=True)
class Strokes(OnPlane):
    """Lines in a slice's plane."""

    vertices: Lines
    is_bold: bool

    @property
    def order(self) -> tuple[float, float]:
        return math.inf, 1

    def draw(self, frame: Frame, bias: int, batch: Sequence[Self]) -> Iterable[None]:
        if not len(vertices := self.vertices.vertices.copy()):
            return ()
        # They are drawn a little nearer the eye, or the slice would hide half of their width.
        camera, width = frame.camera, _line_width(frame) if self.is_bold else 1
        share = 2 * width * camera.span / min(frame.target.size) / camera.distance
        eye = np.linalg.inv(frame.view)[3, :3]
        if camera.orthographic:
            vertices[:, :3] += share * camera.distance * frame.unit * camera.axes()[2]
        else:
            vertices[:, :3] += share * (eye - vertices[:, :3])
        lines.draw(frame, vertices, moderngl.DEPTH_TEST, width)
        return ()


def outlines_of(cut: Cut, meshes: Sequence[tuple[Mesh, Color]]) -> Strokes:
    segments = [lines.colored(cut.section_of(mesh), color) for mesh, color in meshes]
    return Strokes(cut, Lines(np.concatenate([np.empty((0, 6)), *segments])), True)


def border_of(cut: Cut) -> Strokes:
    ends = np.roll(cut.polygon.repeat(2, axis=0), -1, axis=0)
    return Strokes(cut, Lines(lines.colored(ends, lines.AXIS_COLORS[cut.axis])), False)


def _has_cells_under(cut: Cut, frame: Frame, pixels: float) -> bool:
    """Say whether a cell is seen narrower than this at some corner of a slice."""
    points = cut.polygon[:, None] + np.vstack([np.zeros(3), cut.steps])
    clipped = points @ frame.to_clip[:3] + frame.to_clip[3]
    if (clipped[..., 3] <= 0).any():  # it reaches behind the eye
        return True
    seen = clipped[..., :2] / clipped[..., 3:] * frame.target.size / 2
    (a, b), (c, d) = np.moveaxis(sides := seen[:, 1:] - seen[:, :1], 0, -1)
    return bool((abs(a * d - b * c) < pixels * abs(sides).max(axis=(1, 2))).any())


def _line_width(frame: Frame) -> int:
    """Return an outline's width in pixels, which grows with a picture that is made for print."""
    return max(2, round(min(frame.target.size) / 400))
