"""One whole picture: surfaces in their styles, with what goes around them."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import moderngl
import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import DEFAULT_COLOR, ColorScale, Grid, scale_of
from mcubes_gpu.geometry.colors import as_bytes
from mcubes_gpu.gl import LAYERING, Inputs
from mcubes_gpu.live.level_surfaces import LevelSurfaces
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes.modes import Shading
from mcubes_gpu.rendering import composition, lines
from mcubes_gpu.rendering.camera import Camera, sphere_around
from mcubes_gpu.rendering.cut_faces import draw_cut_face
from mcubes_gpu.rendering.legends import Legend, color_bars, scale_bar
from mcubes_gpu.rendering.solids import Batch, Solid, batches, solids_in
from mcubes_gpu.rendering.spheres import draw_spheres
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.target import RenderTarget

_BACK_COLOR = (0.40, 0.63, 0.79)  # of the back faces of a plain surface
_ON_LIGHT, _ON_DARK = (0.72, 0.0), (0.0, 0.10)  # `outline` in shaders/rendering/lighting.glsl
_RANK_OFFSET = np.array([0.05, 8])  # of depth, as glPolygonOffset takes it


@dataclass(frozen=True)
class Picture:
    """The surfaces share a device and a world. The camera's lengths go by all their grids."""

    surfaces: Sequence[tuple[Surface, Style]]
    camera: Camera
    overlays: Overlays

    @classmethod
    def of(cls, levels: LevelSurfaces, style: Style, camera: Camera, overlays: Overlays) -> Self:
        styles = (replace(style, color=one.color, opacity=one.opacity) for one in levels.levels)
        return cls(list(zip(levels.members, styles, strict=True)), camera, overlays)

    @property
    def grids(self) -> list[Grid]:
        return list(dict.fromkeys(surface.source.grid for surface, _ in self.surfaces))

    @property
    def corners(self) -> Floats:
        return np.concatenate([grid.corners() for grid in self.grids])

    @property
    def scales(self) -> list[ColorScale]:
        meshes = (mesh for surface, _ in self.surfaces for mesh in surface.finished or ())
        return list(dict.fromkeys(filter(None, map(scale_of, meshes))))

    def legends(self, size: tuple[int, int]) -> list[Legend]:
        legends = color_bars(self.scales, size, self.overlays.ink)
        if self.overlays.scale_bar:
            pixel = self.camera.span * sphere_around(self.corners)[1] / min(size)
            legends.append(
                scale_bar(pixel, self.surfaces[0][0].source.unit, size, self.overlays.ink)
            )
        return legends

    def draw(self, target: RenderTarget) -> None:
        for _ in self.drawing(target):
            pass

    def drawing(self, target: RenderTarget) -> Iterator[None]:
        """`draw`, with pauses where a picture takes many batches."""
        frame = _Frame(self, target)
        balls = [pair for pair in self.surfaces if pair[1].spheres and pair[0].source.particles]
        solids = solids_in([pair for pair in self.surfaces if pair not in balls])
        target.begin(self.overlays.background)
        for surface, style in balls[:1]:
            for _ in draw_spheres(target, surface, *frame.matrices, frame.shading(style, False)):
                frame.estimate_occlusion()
                frame.finish([])  # so that the window can show what there is
                yield
        frame.draw_solids(solids, translucent=False)
        frame.estimate_occlusion()
        frame.draw_lines()
        frame.finish(solids)
        composition.lay_over(target, self.legends(target.size))


class _Frame:
    """A picture on its way into a target."""

    def __init__(self, picture: Picture, target: RenderTarget) -> None:
        self._picture, self._target, self._corners = picture, target, picture.corners
        self.matrices = view, projection = picture.camera.matrices(self._corners, target.aspect)
        self._to_clip = view @ projection

    def shading(self, style: Style, translucent: bool) -> Shading:
        color = as_bytes(style.color or DEFAULT_COLOR) / 255  # as a command would give it
        is_plain = style.color is None and not translucent
        defines = {"PICTURE": 1} | ({"TRANSLUCENT": 1} if translucent else {})
        inputs = {
            "paint": (*color, style.opacity),
            "back_paint": _BACK_COLOR if is_plain else tuple(0.75 * color),
            "outline": _ON_LIGHT if self._picture.overlays.is_light else _ON_DARK,
            **(self._fading() if translucent else {}),
        }
        if self._picture.camera.orthographic:
            defines["ORTHOGRAPHIC"] = 1
        if style.shading != "smooth":
            defines["FLAT"] = 1
        if style.clip is not None:
            plane = np.linalg.solve(self.matrices[0], style.clip.plane(self._corners))
            defines["CLIPPED"], inputs["clip_plane"] = 1, plane / np.linalg.norm(plane[:3])
        if style.words_per_node is not None and style.mode == "histopyramid":
            defines["BY_NODE"], inputs["words_per_node"] = 1, style.words_per_node
        blending = LAYERING if translucent else {}
        return Shading("rendering/surface.frag.glsl", defines, inputs, True, blending)

    def draw_solids(self, solids: Sequence[Solid], translucent: bool) -> None:
        """Those of one kind, into the bound framebuffer."""
        for solid in solids:
            if solid.style.clip is not None and (solid.opacity < 1) == translucent:
                shading = self.shading(solid.style, translucent)
                draw_cut_face(self._target, solid, shading, self._corners, self.matrices)
        for batch in batches(solids, translucent):
            self._draw_batch(batch, self.shading(batch.style, translucent))

    def estimate_occlusion(self) -> None:
        if (target := self._target).supersampled:
            composition.estimate_occlusion(target, self.matrices[1], self._picture.camera.span)
            target.opaque.use()

    def finish(self, solids: Sequence[Solid]) -> None:
        """Draw those that are translucent, and put the picture together."""
        target, layered, area = self._target, None, None
        if ends := [solid.extent for solid in solids if solid.opacity < 1]:
            low, high = np.min(ends, axis=(0, 1)), np.max(ends, axis=(0, 1))
            box = np.array(list(itertools.product(*zip(low, high, strict=True))))
            layered, area = self._fading(), target.area_around(box, self._to_clip)
            target.layers.use()
            target.layers.clear(viewport=None if target.supersampled else area)
            self.draw_solids(solids, translucent=True)
        if target.supersampled:
            composition.compose(target, self.matrices[1], layered)
        elif layered and area:
            composition.blend_layers(target, layered, area)

    def draw_lines(self) -> None:
        overlays, grids = self._picture.overlays, self._picture.grids
        behind, over = moderngl.DEPTH_TEST, moderngl.NOTHING
        drawings = []
        if overlays.octree is not None:
            drawings.append((overlays.octree.vertices, behind))
        if overlays.box:
            drawings += [(lines.box(grid, overlays.is_light), behind) for grid in grids]
            drawings.append((lines.axes(self._corners, self.matrices[0]), over))
        if overlays.crop_outline is not None:
            drawings.append((overlays.crop_outline.vertices, over))
        if overlays.marked_cell is not None:
            drawings.append((lines.cell_marker(grids[0], overlays.marked_cell, overlays.ink), over))
        for vertices, flags in drawings:
            lines.draw_lines(self._target, vertices, self._to_clip, flags)

    def _draw_batch(self, batch: Batch, shading: Shading) -> None:
        surface, style, rank, parts = batch
        ctx, has_wires = surface.device.ctx, style.shading == "wireframe"
        with _set(ctx, "polygon_offset", tuple(rank * _RANK_OFFSET + has_wires), (0.0, 0.0)):
            surface.draw(*self.matrices, style.mode, shading, parts)
        if has_wires:
            wires = shading._replace(defines={**shading.defines, "LINES": 1})
            with _set(ctx, "wireframe", True, False):
                surface.draw(*self.matrices, style.mode, wires, parts)

    def _fading(self) -> Inputs:
        return composition.fading(self._corners, self._to_clip)


@contextlib.contextmanager
def _set(ctx: moderngl.Context, name: str, value: object, usual: object) -> Iterator[None]:
    setattr(ctx, name, value)
    try:
        yield
    finally:
        setattr(ctx, name, usual)
