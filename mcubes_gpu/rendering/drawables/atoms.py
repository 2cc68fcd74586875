"""Atoms as balls and sticks. Each element is one drawable, with its halves of the bonds."""

import colorsys
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import moderngl
import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import Atoms, Color
from mcubes_gpu.geometry.atoms import import_gemmi
from mcubes_gpu.geometry.colors import from_hex
from mcubes_gpu.rendering.frame import Frame

from . import Drawable, outermost
from .spheres import draw_balls, outline_of_balls

_BALL_SHARE, _BALL_BASE, _STICK_RADIUS = 0.25, 0.13, 0.1  # of the covalent radius; in angstroms
_MANY_STICKS = 5000  # above this, sticks are small in the picture and have few sides
_SHADERS = ("rendering/sticks.vert.glsl", "rendering/sticks.frag.glsl")
# These follow chemists' custom. Other elements get a hue from their number.
_COLORS = {"H": "#F2F2F2", "C": "#6B6B70", "N": "#3A5FE0", "O": "#E3342B", "F": "#8FD96B"}
_COLORS |= {"P": "#F08A24", "S": "#F0D32E", "Cl": "#35C24A", "Br": "#9E3326", "I": "#86309C"}


@dataclass(frozen=True, eq=False)
class BallsAndSticks(Drawable):
    balls: Floats  # (n, 4): centres and radii
    sticks: Floats  # (m, 2, 3): the centres of one of these atoms, and of one that it is bonded to
    stick_radius: float
    name: str | None = None
    color: Color | None = None

    @property
    def order(self) -> tuple[float, float]:
        return math.inf, -1

    @property
    def extent(self) -> tuple[Floats, Floats]:
        centres, radii = self.balls[:, :3], self.balls[:, 3:]
        return (centres - radii).min(axis=0), (centres + radii).max(axis=0)

    def reach(self, centre: Floats) -> float:
        return float((np.linalg.norm(self.balls[:, :3] - centre, axis=1) + self.balls[:, 3]).max())

    def outline(self, plane: Floats | None) -> Floats:
        balls = self.balls
        kept = balls if plane is None else balls[balls[:, :3] @ plane[:3] + plane[3] <= 0]
        return outline_of_balls(outermost(kept))

    def draw(self, frame: Frame, bias: int, batch: Sequence[Self]) -> Iterable[None]:
        device, shading, origin = frame.target.device, frame.shading(self), self.balls[0, :3]
        balls = (self.balls - (*origin, 0)) / frame.unit
        draw_balls(frame, shading, balls.astype(np.float32), origin)
        if not len(self.sticks):
            return ()
        ends = np.full((len(self.sticks), 2, 4), self.stick_radius / frame.unit, np.float32)
        ends[..., :3] = (self.sticks - origin) / frame.unit
        sides, program = 6 if len(ends) > _MANY_STICKS else 24, device.program(*_SHADERS)
        with device.arena() as arena, device.canvas.bound(moderngl.DEPTH_TEST):
            own = {"ends": arena.array_of(ends.view(np.uint32)), "sides": sides}
            program.bind({**frame.placed(origin), **shading.inputs, **own})
            program.no_attributes.render(
                moderngl.TRIANGLE_STRIP, 2 * sides + 2, instances=len(ends)
            )
        return ()


def balls_and_sticks(atoms: Atoms | None) -> list[BallsAndSticks]:
    if atoms is None or not len(atoms.numbers):
        return []
    gemmi = import_gemmi()
    radii = _BALL_SHARE * atoms.covalent_radii() + _BALL_BASE * atoms.angstrom
    balls, bonds, drawables = np.column_stack([atoms.positions, radii]), atoms.bonds(), []
    halves, thickness = np.concatenate([bonds, bonds[:, ::-1]]), _STICK_RADIUS * atoms.angstrom
    for number in np.unique(atoms.numbers).tolist():
        name, is_own = gemmi.Element(number).name, atoms.numbers == number
        usual = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.45, 0.85)
        color = from_hex(_COLORS[name]) if name in _COLORS else usual
        sticks = atoms.positions[halves[is_own[halves[:, 0]]]]
        drawables.append(BallsAndSticks(balls[is_own], sticks, thickness, name, color))
    return drawables
