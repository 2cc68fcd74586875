"""The volumes of a 4D file, one after another."""

from dataclasses import replace

from mcubes_gpu.core import warned_to
from mcubes_gpu.formats.volumes.options import Bookmark, ReadOptions
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.resolve import Found, find_source


class Timepoints:
    """Of the file that `found` was read from. Any other source has one. One thread at a time."""

    def __init__(self, found: Found, options: SourceOptions) -> None:
        self.count, self._inputs = found.timepoints, found.inputs
        self._reading = options.reading or ReadOptions()
        self.first, self._bookmark = self._reading.timepoint, Bookmark()

    def read(self, timepoint: int) -> Found:
        reading = replace(self._reading, timepoint=timepoint, bookmark=self._bookmark)
        with warned_to(lambda _: None):  # the file's warnings were given with the first
            return find_source(self._inputs[0], SourceOptions(reading=reading))

    def close(self) -> None:
        self._bookmark.close()
