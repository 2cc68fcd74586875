"""The line that a command ends with, and the measures in it, taken a brick at a time."""

from pathlib import Path

import numpy as np

from mcubes_gpu.core import Floats, byte_size
from mcubes_gpu.formats.meshes import untrue_scale
from mcubes_gpu.geometry import Mesh, area_and_volume, extent_of

_OPEN = "it is open at the border, which --closed caps"
_CAVITY = "but a cavity: --closed makes a solid around it, and --inside swaps the sides"
_UNWELDED = "--offset 0 remeshes it as one solid"
_INSIDE_OUT = "but inside out: --offset 0 remeshes it the right way round"


def measure(value: float, unit: str | None, power: int) -> str:
    return f"{value:,.6g}" + (f" {unit}^{power}" if unit else "")


def sides_of(sides: Floats, unit: str | None) -> str:
    return " x ".join(f"{side:.4g}" for side in sides) + (f" {unit}" if unit else "")


class Report:
    def __init__(self, unit: str | None, points: bool, is_given: bool = False) -> None:
        self._is_given = is_given  # whether the mesh is a user's own, which no --closed can cap
        self.vertices = self._faces = 0
        self._unit, self._points, self._is_open = unit, points, False
        self._area = self._volume = 0.0
        self._low, self._high = np.full(3, np.inf), np.full(3, -np.inf)
        self._apex: Floats | None = None

    def add(self, mesh: Mesh, new_vertices: int, is_open: bool) -> None:
        if not len(mesh.vertices):
            return
        self._apex = mesh.vertices[0].astype(np.float64) if self._apex is None else self._apex
        area, volume = area_and_volume(mesh, self._apex)
        self._area, self._volume = self._area + area, self._volume + volume
        self.vertices, self._faces = self.vertices + new_vertices, self._faces + len(mesh.faces)
        self._is_open |= is_open
        low, high = extent_of(mesh)
        self._low, self._high = np.minimum(self._low, low), np.maximum(self._high, high)

    def line(self, path: Path, *first: str) -> str:
        count = f"{self.vertices:,} points" if self._points else f"{self._faces:,} triangles"
        size = byte_size(path.stat().st_size)
        facts = [*first, count, size, sides_of(self._high - self._low, self._unit)]
        if scale := untrue_scale(path, self._unit):
            facts.append(scale)
        if not self._points:
            facts.append(f"area {measure(self._area, self._unit, 2)}")
            if self._is_open:
                facts.append("volume undefined")
                facts.append(f"not watertight: {_UNWELDED if self._is_given else _OPEN}")
            else:
                facts += [f"volume {measure(self._volume, self._unit, 3)}", "watertight"]
        if self._volume < 0 and not self._is_open:
            facts.append(_INSIDE_OUT if self._is_given else _CAVITY)
        return f"{path}: {', '.join(facts)}"
