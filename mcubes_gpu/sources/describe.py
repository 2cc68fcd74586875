"""What `info` says about a source."""

from collections.abc import Iterable

from mcubes_gpu.core.store import stored_type
from mcubes_gpu.core.volume import Volume, grid_of
from mcubes_gpu.sources.base import Parameter, Source
from mcubes_gpu.sources.levels import value_range
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.volume import VolumeSource


def describe(source: Source) -> dict[str, str]:
    corners = source.grid.corners()
    return {
        "source": source.name,
        "shape": str(source.grid),
        **(_volume(source.volume) if isinstance(source, VolumeSource) else _field(source)),
        "bounds": f"{_numbers(corners.min(axis=0))} to {_numbers(corners.max(axis=0))}",
        "default level": f"{source.default_level():.9g}",
        "inside": source.default_inside,
    }


def _volume(volume: Volume) -> dict[str, str]:
    scaled = (volume.scale, volume.offset) != (1, 0)
    uneven = grid_of(volume).slice_shifts is not None
    return {
        "type": stored_type(volume.data).name
        + f", times {volume.scale:g} plus {volume.offset:g}" * scaled,
        "spacing": _numbers(volume.spacing) + ", on average: the slices are uneven" * uneven,
        "space": volume.space or "not stated",
        "unit": volume.unit or "not stated",
        "range": "{:.9g} to {:.9g}".format(*value_range(volume)),
    }


def _field(source: Source) -> dict[str, str]:
    if isinstance(source, ParticleSource):
        return {"particles": f"{len(source.particles):,}"}
    return {
        "animated": "yes" if source.animated else "no",
        "parameters": ", ".join(map(_parameter, source.parameters.items())) or "none",
    }


def _numbers(values: Iterable[float]) -> str:
    return f"({', '.join(f'{value:.6g}' for value in values)})"


def _parameter(item: tuple[str, Parameter]) -> str:
    name, parameter = item
    default = "" if parameter.default is None else f" = {parameter.default:g}"
    return name + default + (" ({:g} to {:g})".format(*parameter.range) if parameter.range else "")
