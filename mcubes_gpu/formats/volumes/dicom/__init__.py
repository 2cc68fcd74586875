"""DICOM: a folder of slices or a multi-frame file, stacked by where each frame says it is."""

import collections
import itertools
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, dimensions, quietly, some_of, track, warn
from mcubes_gpu.formats.volumes import is_dicom
from mcubes_gpu.formats.volumes.blocks import allocate
from mcubes_gpu.formats.volumes.choices import Choice, listing, numbered
from mcubes_gpu.formats.volumes.options import MULTIVALUED, ReaderCache, ReadOptions
from mcubes_gpu.geometry import Volume, affine_of
from mcubes_gpu.geometry.layers import Layers

from . import sorting
from .frames import Frame, frames_in, pixels_of
from .segmentation import read_segmentation

_MAX_FOLDER_DEPTH = 4  # a disc nests patient, study and series folders


def read(path: Path, options: ReadOptions) -> Volume:
    cache = options.cache or ReaderCache()
    options.facts.files += tuple(files := cache.get("files", lambda: _files(path)))
    with quietly():  # pydicom warns of nonstandard values
        found = cache.get("frames", lambda: _frames(files))
        frames = _choose_series(found, options)
        if (first := frames[0]).components > 1:
            raise ValueError(MULTIVALUED.format(first.components))
        if first.segment is not None:
            data, positions, segments = read_segmentation(frames, options)
            volume = _placed(data, first, positions, options)
            volume._segments = segments
            return volume
        stack = _choose_stack(sorting.stacks_in(frames), options)
        data, (scale, offset) = _samples(stack.frames)

    sorting.warn_of_faults(stack)
    if first.position is None:
        step = first.step or first.thickness or 1
        positions = np.arange(len(stack.frames))[:, None] * step * first.normal
    else:
        positions = np.array([frame.position for frame in stack.frames])
    return _placed(data, stack.frames[0], positions, options, scale=scale, offset=offset)


def _placed(
    data: Array, first: Frame, positions: Floats, options: ReadOptions, **scaling: Any
) -> Volume:
    step = (positions[-1] - positions[0]) / max(len(positions) - 1, 1)
    affine = affine_of([*first.steps, step], positions[0])
    shifts = (positions - positions[0]) @ np.linalg.pinv(affine[:3, :3]).T
    shifts[:, 2] -= np.arange(len(positions))
    space = None if first.position is None else "LPS"
    volume = options.volume(data, affine, space=space, unit="mm", **scaling)
    if abs(shifts).max() > sorting.TOLERANCE / 10 and options.spacing is None:
        volume._layers = Layers.of_slices(data.shape, shifts)
    return volume


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    inside = (file for depth in range(_MAX_FOLDER_DEPTH) for file in path.glob("*/" * depth + "*"))
    return sorted(file for file in inside if file.is_file() and is_dicom(file))


def _frames(files: list[Path]) -> list[Frame]:
    return [frame for file in track(files, "Sorting") for frame in frames_in(file)]


def _choose_series(frames: list[Frame], options: ReadOptions) -> list[Frame]:
    if not frames:
        raise ValueError("it holds no DICOM images, and no other slice images")
    series: dict[str, list[Frame]] = collections.defaultdict(list)
    for frame in frames:
        series[frame.series_uid].append(frame)
    groups = [group for members in series.values() for group in sorting.alike_frames(members)]
    lone = [group[0] for group in groups if len(group) == 1]
    groups = [g for g in groups if len(g) > 1 or g[0].segment is not None]  # drop scout images
    if not groups:
        raise ValueError("it holds only single 2D images. Give the folder with a whole series")

    # Name each series by the first of its number, its UID and its position that is unique.
    aliases = [(g[0].series_number, g[0].series_uid, f"#{at}") for at, g in enumerate(groups, 1)]
    uses, choices = collections.Counter(itertools.chain(*aliases)), []
    for (first, *rest), own in zip(groups, aliases, strict=True):
        name, *others = (name for name in own if name and uses[name] == 1)
        size = dimensions((*first.shape, 1 + len(rest)))
        about = f"{first.description or 'no description'}, {size}, UID {first.series_uid}"
        choices.append(Choice(name, about, (*others, first.description)))
    chosen = groups[options.series_index(choices, "series")]
    kin = (f for f in lone if f.series_uid == chosen[0].series_uid and f.position is not None)
    odd = [f.file.name for f in kin if f.segment is None and abs(f.normal @ chosen[0].normal) > 0.9]
    if odd:
        warn(
            f"These differ from the other slices in size or tilt, and are left out: {some_of(odd)}."
        )
    return chosen


def _choose_stack(stacks: list[sorting.Stack], options: ReadOptions) -> sorting.Stack:
    """Choose a volume. Echoes and the like are channels; without one, `timepoint` counts all."""
    kinds = sorted({s.kind for s in stacks}, key=lambda kind: sorting.natural_key(" ".join(kind)))
    names = [", ".join(kind) for kind in kinds]
    if len(kinds) == 1:
        return stacks[options.time_index(len(stacks))]
    if options.channel is not None:
        kind = kinds[options.channel_index(names)]
        stacks = [stack for stack in stacks if stack.kind == kind]
        return stacks[options.time_index(len(stacks))]
    chosen = stacks[options.time_index(len(stacks), playable=False)]
    if len(stacks) == len(kinds):
        del options.facts.contents["timepoints"]
    name = names[options.channel_index(names, default=kinds.index(chosen.kind))]
    if not options.timepoint or len(stacks) > len(kinds):
        every = listing(numbered(names))
        warn(
            f"The series holds several volumes, and this is {name}. Choose with --channel: {every}."
        )
    return chosen


def _samples(frames: list[Frame]) -> tuple[Array, tuple[float, float]]:
    """Return the samples, scale and offset. Frames are rescaled here only if they differ."""
    shared = len({(frame.rescale, frame.storage) for frame in frames}) == 1
    order, file = sorted(range(len(frames)), key=lambda at: frames[at].file), None
    for index in track(order, "Reading"):
        frame = frames[index]
        if frame.file != file:
            file, pixels = frame.file, pixels_of(frame)
        if index == order[0]:
            data = allocate((*frame.shape, len(frames)), pixels.dtype if shared else np.dtype("f4"))
        stored = pixels[frame.index].T
        data[:, :, index] = stored if shared else stored * frame.rescale[0] + frame.rescale[1]
    return data, frames[0].rescale if shared else (1.0, 0.0)
