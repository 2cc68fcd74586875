"""What `info` says about a source."""

from collections.abc import Iterable

from mcubes_gpu.sources.base import Parameter, Source


def describe(source: Source) -> dict[str, str]:
    corners = source.grid.corners()
    facts = {
        "source": source.name,
        "shape": str(source.grid),
        "bounds": f"{_numbers(corners.min(axis=0))} to {_numbers(corners.max(axis=0))}",
        "animated": "yes" if source.animated else "no",
        "parameters": ", ".join(map(_parameter, source.parameters.items())) or "none",
    }
    return facts | {
        "default level": f"{source.default_level():.9g}",
        "inside": source.default_inside,
    }


def _numbers(values: Iterable[float]) -> str:
    return f"({', '.join(f'{value:.6g}' for value in values)})"


def _parameter(item: tuple[str, Parameter]) -> str:
    name, parameter = item
    default = "" if parameter.default is None else f" = {parameter.default:g}"
    return name + default + (" ({:g} to {:g})".format(*parameter.range) if parameter.range else "")
