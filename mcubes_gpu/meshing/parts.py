"""The surfaces that a request asks for: one for each level, or one for each label."""

import colorsys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from mcubes_gpu.bricks.plan import load_if_small
from mcubes_gpu.core import Box, InputError, printable, some_of, warn
from mcubes_gpu.geometry import Color, Segment
from mcubes_gpu.meshing.label_boxes import label_boxes
from mcubes_gpu.meshing.levels import Level
from mcubes_gpu.meshing.options import LabelOptions
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.label_maps import LabelLevel
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.kinds import make_source

_MASK_LEVEL = 0.5


class Part(NamedTuple):
    settings: Settings
    name: str | None = None
    color: Color | None = None
    opacity: float = 1.0
    label: int | None = None
    box: Box | None = None  # the samples around its label


def parts_of(request: Request, may_lack_labels: bool = False) -> list[Part]:
    """List the surfaces. One timepoint of a movie `may_lack_labels` that were asked for."""
    request.source.parameters.completed(request.options.live.params, quietly=True)  # fail early
    if request.options.labels:
        return _label_parts(request, request.options.labels, may_lack_labels)
    if not request.options.keeps_mesh:
        load_if_small(request.source, request.options.brick)  # so that it is read only once
    return level_parts(request)


def level_parts(request: Request) -> list[Part]:
    """List a surface for each level. Labels have one, around them all, to show until meshed."""
    source, options, live = request.source, request.options, request.options.live
    levels = [Level(_MASK_LEVEL)] if options.labels else options.levels.resolved(source)
    params = source.parameters.completed(live.params)
    parts = []
    for level, inside in zip(levels, options.levels.sides(levels, source), strict=True):
        settings = Settings(level.number, inside, live.time, params, live.topology, live.sharp)
        name = f"level {level.number:.9g}" if len(levels) > 1 else None
        parts.append(Part(settings, name, level.color, level.opacity))
    return parts


def name_of(request: Request, part: Part) -> str:
    """Return a surface's name, or for a lone one, which has none, what it is."""
    if part.name:
        return part.name
    if request.options.keeps_mesh:
        return Path(request.source.name).stem
    if (label := request.options.source.label) is not None:
        return label_name(request, label) or f"label {label:g}"
    is_mask = request.options.labels or isinstance(part.settings.level, LabelLevel)
    return "all labels" if is_mask else f"level {part.settings.level:.6g}"


def label_name(request: Request, label: float) -> str:
    """Return the name that the user or else the file gives a label, which may be empty."""
    given: Mapping[Any, Segment] = request.options.labels.segments if request.options.labels else {}
    named = (segments.get(label) for segments in (given, request.segmentation._segments))
    return printable(next((one.name for one in named if one and one.name), ""))


def source_of(request: Request, part: Part) -> Source:
    if part.label is None:
        return request.source
    options = request.options.source
    options = replace(options, label=part.label, crop=None, resample=None, resolution=None)
    return make_source(request.parsed._replace(content=request.segmentation), options)


def segmentation_name(request: Request) -> str:
    name = request.parsed.name
    return name if request.options.source.crop is None else f"the crop of {name}"


def _label_parts(request: Request, options: LabelOptions, may_lack: bool) -> list[Part]:
    boxes = cast(ArraySource, request.source).statistic(label_boxes)
    where = segmentation_name(request)
    if options.segments and not options.segments.keys() & boxes.keys():
        warn(f"--names is ignored: it names none of the labels in {where}.")
    wanted = boxes if options.labels is None else options.labels
    if (unknown := [label for label in wanted if label not in boxes]) and not may_lack:
        raise InputError(
            f"There is no label {some_of(unknown)} in {where}. "
            f"It has: {some_of(sorted(boxes), 40) or 'none but 0'}."
        )
    settings, parts = Settings(_MASK_LEVEL, "above", topology=request.options.live.topology), []
    for label in sorted(boxes.keys() & set(wanted)):
        own = request.segmentation._segments.get(label, Segment(""))
        given = options.segments.get(label, own)
        name = label_name(request, label) or f"label {label}"
        usual = colorsys.hsv_to_rgb(label * 0.618034 % 1, 0.55, 0.95 - 0.12 * (label % 3))
        color = given.color or own.color or usual
        parts.append(Part(settings, name, color, label=label, box=boxes[label]))
    return parts
