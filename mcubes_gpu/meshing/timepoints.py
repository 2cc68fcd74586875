"""Going through the timepoints of a 4D file."""

from typing import cast

from mcubes_gpu.bricks.plan import load_if_small
from mcubes_gpu.formats.volumes.options import ReaderCache
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.statistics import value_range
from mcubes_gpu.sources.array import ArraySource


def timepoints_of(request: Request, chosen: int | None, wants_all: bool) -> list[int]:
    """List all the timepoints if they are wanted, unless the user has `chosen` one."""
    if wants_all and chosen is None and request.parsed.timepoints > 1:
        return list(range(request.parsed.timepoints))
    return [request.timepoint]


def first_with_values(request: Request, cache: ReaderCache) -> Request:
    """Return the first timepoint from here on that is not uniform, to choose defaults by."""
    for at in range(request.timepoint, request.parsed.timepoints):
        other = request if at == request.timepoint else request.at_timepoint(at, cache)
        load_if_small(other.source, other.options.brick)
        low, high = cast(ArraySource, other.source).statistic(value_range)
        if low < high:
            return other
    return request
