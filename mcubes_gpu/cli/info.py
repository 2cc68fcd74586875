"""Describe the renderer and its limits, or a source."""

from mcubes_gpu.core.errors import byte_size, coordinates
from mcubes_gpu.flags import surface_options
from mcubes_gpu.meshing.options import Arguments


def run(flags: Arguments) -> None:
    facts = _renderer(flags["gpu"]) if flags["source"] is None else _source(flags)
    for name, fact in facts.items():
        print(f"{name + ':':16}{fact}")


def _source(flags: Arguments) -> dict[str, str]:
    from mcubes_gpu.meshing.extraction import open_source

    source = open_source(flags["source"], surface_options(flags))
    corners = source.grid.corners()
    return {
        "source": source.name,
        "shape": str(source.grid),
        **source.facts(),
        "bounds": f"{coordinates(corners.min(axis=0))} to {coordinates(corners.max(axis=0))}",
        "default level": f"{source.default_level():.9g}",
        "inside": source.default_inside(),
    }


def _renderer(gpu: int | None) -> dict[str, str]:
    from mcubes_gpu.gl.device import headless
    from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES

    with headless(gpu) as device:
        found = device.capabilities
    software = "a software renderer: everything works, but on the CPU"
    return {
        "renderer": found.renderer,
        "kind": software if found.software else "a hardware GPU",
        "OpenGL": found.version,
        "3D textures": f"{found.texture_3d_side} a side",
        "pictures": f"{found.texture_side} a side",
        "storage blocks": byte_size(found.storage_bytes),
        "triangles": f"{MAX_SURFACE_TRIANGLES:,} in a drawn surface",
    }
