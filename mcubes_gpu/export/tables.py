"""The measures of each label, or of each surface, as a CSV file."""

import csv
import io
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mcubes_gpu.core import (
    InputError,
    check_destination,
    make_folder,
    protect,
    replacing,
    track,
    warn,
)
from mcubes_gpu.export.label_measures import label_measures
from mcubes_gpu.formats.file_names import fields_of
from mcubes_gpu.geometry import Mesh, area_and_volume
from mcubes_gpu.geometry.mesh import face_corners
from mcubes_gpu.meshing.pipeline import Result
from mcubes_gpu.meshing.request import Request

Row = dict[str, object]

_LABEL_COLUMNS = ("label", "name", "voxels", "voxel_volume", "mesh_volume", "area", "x", "y", "z")
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)"
)
# A spreadsheet would not take these names for text.
_NOT_TEXT = re.compile(
    rf"""[-=+@＝＋－＠].*                       # a formula
    | [\W\d]+ (e[-+]?\d+ | [ap]m)?              # a number, a date or a time
    | (?=.*\d) [\W\d]* {_MONTH} [\W\d]*         # a date, such as the gene MARCH1
    | true | false | \#n/a | \#[a-z/0]+[!?]     # a boolean, or an error
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


class Table:
    """Rows that are gathered a timepoint at a time. Labels have that column only if they vary."""

    def __init__(
        self, path: Path, request: Request, has_timepoints: bool = False, beside: Path | None = None
    ) -> None:
        if fields_of(path):
            raise InputError(f"One table has a row for each, so {path.name} takes no field.")
        if beside and fields_of(beside) and path.absolute().parent in beside.absolute().parents:
            make_folder(path.parent)  # the other files would make it
        check_destination(path, "a table", [".csv"])
        protect(request.parsed.inputs, path)
        if (labels := request.options.labels) and isinstance(labels.names, str):
            protect([Path(os.path.expanduser(labels.names))], path)
        self._path, self._rows = path, list[Row]()
        self._has_timepoints = has_timepoints or not labels

    def add(self, request: Request, results: Sequence[Result]) -> None:
        when = {"timepoint": request.timepoint} if self._has_timepoints else {}
        row_of = _label_row if request.options.labels else _surface_row
        self._rows += [when | row_of(request, one) for one in track(results, "Measuring")]

    def write(self, *facts: str) -> str:
        """Write the file, and return a line that describes it."""
        text, count = io.StringIO(), len(self._rows)
        (table := csv.writer(text)).writerow(self._rows[0] if count else _LABEL_COLUMNS)
        table.writerows(map(_cell, row.values()) for row in self._rows)
        with replacing(self._path) as file:
            file.write(text.getvalue().encode())
        if any(row["mesh_volume"] is None for row in self._rows):
            warn(f"{self._path.name} has no volume for a surface that is open. --closed caps it.")
        rows = "1 row" if count == 1 else f"{count:,} rows"
        return f"{self._path}: {', '.join([*facts, rows])}"


def _label_row(request: Request, result: Result) -> Row:
    label, box, mesh = result.part.label, result.part.box, result.mesh
    assert label is not None and box is not None
    count, size, area, centroid = label_measures(request.segmentation, label, box)
    size, area, centroid = size * result.scale**3, area * result.scale**2, centroid * result.scale
    cells = (label, str(mesh.name), count, size, mesh.volume, area, *centroid)
    return dict(zip(_LABEL_COLUMNS, cells, strict=True))


def _surface_row(request: Request, result: Result) -> Row:
    mesh, label = result.mesh, request.options.source.label
    area, volume = area_and_volume(mesh)
    is_solid = mesh.is_watertight
    centroid = _centroid(mesh, volume) if is_solid and volume else [None] * 3
    return {
        **({"level": result.part.settings.level} if label is None else {"label": label}),
        "triangles": len(mesh.faces),
        "mesh_volume": volume if is_solid or not len(mesh.faces) else None,
        "area": area,
        **dict(zip("xyz", centroid, strict=True)),
    }


def _centroid(mesh: Mesh, volume: float) -> list[float]:
    """Return the centre of what a watertight mesh encloses, as a sum of tetrahedra."""
    apex, moment = mesh.vertices[0].astype(np.float64), np.zeros(3)
    for _, corners in face_corners(mesh.vertices, mesh.faces):
        a, b, c = corners - apex
        moment += np.vecdot(a, np.cross(b, c)) @ (a + b + c) / 24
    return list(apex + moment / volume)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _NOT_TEXT.fullmatch(value.strip()) else value
    return f"{value:.10g}" if isinstance(value, float) else value
