"""The volumes of a 4D file, one after another."""

from dataclasses import replace

from mcubes_gpu.core import warned_to
from mcubes_gpu.formats.volumes.options import ReaderCache, ReadOptions
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.resolve import ParsedInput, find_source


class Timepoints:
    """Of the file that `found` was read from. Any other source has one. One thread at a time."""

    def __init__(self, found: ParsedInput, options: SourceOptions) -> None:
        self.count, self._inputs = found.timepoints, found.inputs
        self._reading = options.reading or ReadOptions()
        self.first, self._cache = self._reading.timepoint, ReaderCache()

    def read(self, timepoint: int) -> ParsedInput:
        reading = replace(self._reading, timepoint=timepoint, cache=self._cache)
        with warned_to(lambda _: None):  # the file's warnings were given with the first
            return find_source(self._inputs[0], SourceOptions(reading=reading))

    def close(self) -> None:
        self._cache.close()
