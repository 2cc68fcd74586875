"""From a source to a file, and a line that says what is in it."""

from pathlib import Path

from mcubes_gpu.errors import InputError, byte_size
from mcubes_gpu.geometry.mesh import Mesh
from mcubes_gpu.gl.device import Device
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Options
from mcubes_gpu.surface.pipeline import Pipeline


def export(device: Device, source: Source, options: Options, path: Path, largest: bool) -> str:
    with Pipeline(device, source, options) as pipeline:
        mesh = device.call(pipeline.mesh)
        if not len(mesh.faces):
            raise InputError(_nothing_there(pipeline, options))
    mesh = mesh.largest() if largest else mesh
    mesh.save(path)
    return describe_file(path, mesh)


def describe_file(path: Path, mesh: Mesh) -> str:
    def measure(value: float, power: int) -> str:
        return f"{value:,.6g}" + (f" {mesh.unit}^{power}" if mesh.unit else "")

    sides = " x ".join(f"{side:.4g}" for side in mesh.vertices.max(0) - mesh.vertices.min(0))
    facts = [
        f"{len(mesh.faces):,} triangles",
        byte_size(path.stat().st_size),
        f"{sides} {mesh.unit or ''}".strip(),
        f"area {measure(mesh.area, 2)}",
    ]
    if mesh.is_watertight:
        facts += [f"volume {measure(mesh.volume, 3)}", "watertight"]
    else:
        facts += [
            "volume undefined",
            "not watertight: it is open at the border, which --closed caps",
        ]
    return f"{path}: {', '.join(facts)}"


def _nothing_there(pipeline: Pipeline, options: Options) -> str:
    low, high = pipeline.device.call(pipeline.value_range)
    where = f"at level {pipeline.settings.level:.9g}"
    if options.label is not None:
        where = f"around label {options.label:g}"
    values = f"range from {low:.9g} to {high:.9g}" if low <= high else "are all NaN or infinite"
    return (
        f"{pipeline.source.name} has no surface {where}: its values {values}. Nothing was written."
    )
