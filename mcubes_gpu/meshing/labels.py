"""The labels of a segmentation: each meshed within its own box, named, and finished together."""

import colorsys
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from mcubes_gpu.core import InputError, printable, protect, reported_to, some_of, track, warn
from mcubes_gpu.export.label_table import write_table
from mcubes_gpu.filters import apply_filters
from mcubes_gpu.geometry import Mesh, Segment
from mcubes_gpu.gl import shared_device
from mcubes_gpu.meshing.extraction import unfiltered_mesh
from mcubes_gpu.meshing.label_boxes import label_boxes
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.sources.options import LiveOptions
from mcubes_gpu.sources.resolve import ParsedInput, segmentation, source_from


class Labels:
    """Making this finds the labels, and refuses bad options. `meshes` does the long work.

    One timepoint of several `may_lack` labels that others have.
    """

    def __init__(self, found: ParsedInput, options: Options, may_lack: bool = False) -> None:
        self._options, self._volume = options, segmentation(found, options.source)
        if (table := options.labels.table) is not None:
            protect(found.inputs, table)
        self._found = found._replace(content=self._volume)
        self._boxes = label_boxes(self._volume)
        self._name = f"the crop of {found.name}" if options.source.crop else found.name
        if options.labels.segments and not options.labels.segments.keys() & self._boxes.keys():
            warn(f"--names is ignored: it names none of the labels in {self._name}.")
        if (chosen := options.labels.labels) is not None:
            if (
                unknown := [label for label in chosen if label not in self._boxes]
            ) and not may_lack:
                raise InputError(
                    f"There is no label {some_of(unknown)} in {self._name}. "
                    f"It has: {some_of(sorted(self._boxes), 40) or 'none but 0'}."
                )
            self._boxes = {label: self._boxes[label] for label in chosen if label not in unknown}

    def meshes(self) -> dict[int, Mesh]:
        options = replace(self._options, live=for_labels(self._options.live))
        made = {}
        for label, box in track(sorted(self._boxes.items()), "Meshing labels"):
            source = source_from(self._found, replace(options.source, label=label, crop=None))
            with reported_to(None):
                plan = Plan.of(source, options, box, shared_device().sizes)
                made[label] = self._named(unfiltered_mesh(plan), label)
        finished = apply_filters(options.filters, list(made.values()), shared_device)
        return dict(zip(made, finished, strict=True))

    def solids(self) -> dict[int, Mesh]:
        """For a command: there is at least one that is not empty, and it hears of the others."""
        meshes, options = self.meshes(), self._options
        if not meshes:
            raise InputError(f"There is no label but 0 to mesh in {self._name}.")
        lost = [label for label, mesh in meshes.items() if not len(mesh.faces)]
        causes = ["blurred away"] * bool(options.source.blur)
        causes += ["under --min-volume"] * bool(options.arguments().get("min_volume"))
        if len(lost) == len(meshes):
            raise InputError(f"Every label is {' or '.join(causes)}.")
        if lost:
            warn(f"These labels are {' or '.join(causes)}: {some_of(lost, 40)}.")
        if options.labels.labels is None and options.source.crop is None:
            self._warn_of_empty_segments(meshes)
        return meshes

    def tabulate(self, meshes: dict[int, Mesh]) -> None:
        """If a table is wanted."""
        if (path := self._options.labels.table) is not None:
            write_table(path, self._volume, self._boxes, meshes)

    def _named(self, mesh: Mesh, label: int) -> Mesh:
        own = self._volume._segments.get(label, Segment(""))
        given = self._options.labels.segments.get(label, own)
        usual = colorsys.hsv_to_rgb(label * 0.618034 % 1, 0.55, 0.95 - 0.12 * (label % 3))
        name = printable(given.name or own.name) or f"label {label}"
        return replace(mesh, name=name, color=given.color or own.color or usual)

    def _warn_of_empty_segments(self, present: Collection[int]) -> None:
        segments = self._volume._segments
        if empty := [one.name or label for label, one in segments.items() if label not in present]:
            warn(f"These segments are empty: {some_of(empty)}.")


def for_labels(live: LiveOptions) -> LiveOptions:
    """Without what the viewer's options hold for the surface that it shows meanwhile."""
    return LiveOptions(params=live.params, topology=live.topology, sharp=live.sharp)


def finished_labels(found: ParsedInput, options: Options) -> list[Mesh]:
    """What --all-labels shows. This writes the table too."""
    labels = Labels(found, options, may_lack := found.timepoints > 1)
    labels.tabulate(meshes := labels.meshes() if may_lack else labels.solids())
    nothing = Mesh(np.empty((0, 3), "f4"), np.empty((0, 3), "i4"), np.empty((0, 3), "f4"))
    return [mesh for mesh in meshes.values() if len(mesh.faces)] or [nothing]
