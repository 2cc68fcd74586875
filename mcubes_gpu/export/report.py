"""The line that a command ends with, and the measures in it, taken a brick at a time."""

from pathlib import Path

import numpy as np

from mcubes_gpu.core import Floats, byte_size
from mcubes_gpu.formats.meshes import untrue_scale
from mcubes_gpu.geometry import Mesh, area_and_volume, extent_of


def measure(value: float, unit: str | None, power: int) -> str:
    return f"{value:,.6g}" + (f" {unit}^{power}" if unit else "")


class Report:
    def __init__(self, unit: str | None, points: bool) -> None:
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
        sides = " x ".join(f"{side:.4g}" for side in self._high - self._low)
        count = f"{self.vertices:,} points" if self._points else f"{self._faces:,} triangles"
        size = byte_size(path.stat().st_size)
        facts = [*first, count, size, f"{sides} {self._unit or ''}".strip()]
        if scale := untrue_scale(path, self._unit):
            facts.append(scale)
        if not self._points:
            facts.append(f"area {measure(self._area, self._unit, 2)}")
            if self._is_open:
                facts.append("volume undefined")
                facts.append("not watertight: it is open at the border, which --closed caps")
            else:
                facts += [f"volume {measure(self._volume, self._unit, 3)}", "watertight"]
        if self._volume < 0 and not self._is_open:
            facts.append(
                "but a cavity: --closed makes a solid around it, and --inside swaps the sides"
            )
        return f"{path}: {', '.join(facts)}"
