"""One export: the timepoints that it goes through, the files that it names, and its table."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mcubes_gpu.bricks.cluster import connected
from mcubes_gpu.bricks.mesher import Mesher, mesh_bricks
from mcubes_gpu.core import InputError, reported_to, some_of, track, warn
from mcubes_gpu.export.files import ExportOptions, can_stream, check_format, stream, write
from mcubes_gpu.export.naming import check_fields
from mcubes_gpu.export.tables import Table
from mcubes_gpu.formats.file_names import FileNames, fields_of, is_for_each_surface
from mcubes_gpu.formats.volumes.options import ReaderCache
from mcubes_gpu.meshing.choices import choices
from mcubes_gpu.meshing.emptiness import NoSurfaceError, nonempty_meshes
from mcubes_gpu.meshing.parts import Part, name_of, parts_of
from mcubes_gpu.meshing.pipeline import Result, make_meshes
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.meshing.timepoints import first_with_values, timepoints_of


def export(
    request: Request, file: ExportOptions, results: Sequence[Result] | None = None
) -> Iterator[str]:
    """Write the files, and yield a line about each. `results` are meshes already made."""
    check_format(file, request.options)
    check_fields(file.output, request)
    with contextlib.ExitStack() as stack:
        mesher = Mesher(mesh_bricks)
        if file.scheduler is not None:
            mesher = stack.enter_context(connected(file.scheduler))
        job = _Export(request, replace(file, is_given=request.options.keeps_mesh), mesher)
        if len(job.timepoints) > 1:
            yield from job.at_each_timepoint(stack.enter_context(ReaderCache()))
        else:
            yield from job.at(request, results)
    if job.table is not None:
        yield job.table.write(*([] if file.output else job.facts))
    if job.unwritten is not None:
        raise job.unwritten


class _Export:
    def __init__(self, asked: Request, file: ExportOptions, mesher: Mesher) -> None:
        self._asked, self._file, self._mesher = asked, file, mesher
        self._is_for_each_time = "timepoint" in fields_of(file.output)
        # A table of labels describes the meshes that are written, if any are.
        is_measured = file.table is not None and not (file.output and asked.options.labels)
        self.timepoints = timepoints_of(
            asked, file.timepoint, is_measured or self._is_for_each_time
        )
        varies = len(self.timepoints) > 1
        self.table = Table(file.table, asked, varies, file.output) if file.table else None
        inputs = asked.inputs
        self._names = FileNames(file.output, inputs, file.may_replace) if file.output else None
        self.facts: list[str] = []  # what was chosen for the user
        self.unwritten: InputError | None = None  # why there is a table but no mesh file
        self._labels_seen: set[int | None] = set()

    def at_each_timepoint(self, cache: ReaderCache) -> Iterator[str]:
        """Keep the levels that suit one timepoint, so that all can be compared."""
        first, empty = self._asked, dict[int, NoSurfaceError]()
        if not first.options.has_labels:
            typical = first_with_values(first, cache).source
            first = first.changed(levels=first.options.levels.fixed_for(typical))
        timepoints = self.timepoints  # the lines about files show the progress, if there are any
        for at in timepoints if self._is_for_each_time else track(timepoints, "Timepoints"):
            try:
                with contextlib.nullcontext() if self._is_for_each_time else reported_to(None):
                    request = first if at == first.timepoint else first.at_timepoint(at, cache)
                    lines = list(self.at(request))
                yield from lines
            except NoSurfaceError as error:
                empty[at] = error
        wanted = first.options.labels.labels if first.options.labels else None
        if unseen := [label for label in wanted or () if label not in self._labels_seen]:
            message = f"There is no label {some_of(unseen)} at any timepoint."
            if not self._labels_seen:
                raise InputError(message)
            warn(message)
        if len(empty) == len(timepoints):
            raise InputError(f"No timepoint has a surface. At the first: {empty[timepoints[0]]}")
        if self._names and not self._is_for_each_time and timepoints[0] in empty:
            self.unwritten = InputError(
                f"{self._file.output} is not written, as timepoint {timepoints[0]} has no surface. "
                f"Give --timepoint, or put {{timepoint}} in the name."
            )
        if empty:
            warn(f"These timepoints have no surface: {some_of(empty, 20)}.")

    def at(self, request: Request, results: Sequence[Result] | None = None) -> Iterator[str]:
        """Mesh one timepoint, unless that is done, and write and measure it."""
        if results is None:
            parts = parts_of(request, may_lack_labels=len(self.timepoints) > 1)
            if can_stream(request, parts, self._file):
                facts = choices(self._asked, [parts[0].settings])
                path = self._path_of(request, parts[0])
                yield stream(request, parts[0], self._mesher, path, self._file, *facts)
                return
            results = make_meshes(request, parts, self._mesher)
        self._labels_seen |= {one.part.label for one in results}
        results = [one for one in results if one.part.label not in self._file.hidden]
        if not request.options.labels:
            self.facts = choices(self._asked, [one.part.settings for one in results])
        if self.table is not None:
            self.table.add(request, results)
        meshes = nonempty_meshes(request, results)
        if self._names is None or not self._writes_at(request.timepoint):
            return
        if not is_for_each_surface(self._file.output):
            count = "1 label" if len(meshes) == 1 else f"{len(meshes):,} labels"
            facts = [count] if request.options.labels else self.facts
            yield write(meshes, self._names.path_for(request.timepoint), self._file, *facts)
            return
        kept = [one for one in results if len(one.mesh.faces)]
        paths = [self._path_of(request, one.part) for one in kept]  # none is written if one fails
        for (part, mesh, *_), path in zip(kept, paths, strict=True):
            facts = [] if request.options.labels else choices(self._asked, [part.settings])
            yield write([mesh], path, self._file, *facts)

    def _writes_at(self, timepoint: int) -> bool:
        return bool(self._names) and (self._is_for_each_time or timepoint == self.timepoints[0])

    def _path_of(self, request: Request, part: Part) -> Path:
        assert self._names is not None
        label = request.options.source.label if part.label is None else part.label
        return self._names.path_for(request.timepoint, label, name_of(request, part))
