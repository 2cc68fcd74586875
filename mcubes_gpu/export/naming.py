"""What the fields of an output's name ask of a request, for mesh files and pictures alike."""

import re
from pathlib import Path

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.formats.file_names import fields_of
from mcubes_gpu.meshing.request import Request


def check_fields(output: Path | None, request: Request | None, has_labels: bool = False) -> None:
    """Refuse a field that would stand for nothing. With no request, the meshes are a user's own."""
    fields = fields_of(output)
    if "label" in fields and not (request.options.has_labels if request else has_labels):
        raise InputError(
            "{label} needs --all-labels, --label or a dict of labels. Else use {name}."
        )
    if "timepoint" in fields and (request is None or request.source.has_resolution):
        raise InputError("{timepoint} is for a volume's file, whose timepoints it numbers.")
    if "timepoint" in fields and request and request.parsed.timepoints == 1:
        warn(f"{request.parsed.name} has no timepoints to go through, so it gives only one.")
    for word in re.findall(r"\{(\w*)\}", output.name if output else ""):
        if word not in fields:
            warn(
                f"{{{word}}} stays in the name: only {{label}}, {{name}} and {{timepoint}} change."
            )
