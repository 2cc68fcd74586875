"""DICOM: a folder of slices or a multi-frame file, stacked by where each frame says it is."""

import collections
import itertools
import warnings
from pathlib import Path

import numpy as np

from mcubes_gpu.core import Array, Volume, affine_of, dimensions, track
from mcubes_gpu.formats.volumes import is_dicom
from mcubes_gpu.formats.volumes.blocks import allocate
from mcubes_gpu.formats.volumes.dicom_frames import Frame, frames_in, pixels_of
from mcubes_gpu.formats.volumes.options import COLOUR, ReadOptions

_MAX_FOLDER_DEPTH = 4  # folders: patient, study and series, as on a disc
_SAME_PLACE = 1e-3  # of a pixel, or of the gap between slices


def read(path: Path, options: ReadOptions) -> Volume:
    with warnings.catch_warnings(action="ignore"):  # about values that bend the standard
        found = [frame for file in track(_files(path), "Sorting") for frame in frames_in(file)]
        frames = _choose_series(found, options)
        if frames[0].components > 1:
            raise ValueError(COLOUR.format(frames[0].components))
        places = _places(frames)
        frames = [place[options.time_index(len(place))] for place in places]
        data, (scale, offset) = _stack(frames)

    first, count = frames[0], len(frames)
    numbered = np.arange(count)[:, None] * (0, 0, 1)
    if first.position is None:
        positions = numbered[:, 2:] * first.thickness * first.normal
    else:
        positions = np.array([frame.position for frame in frames])
    affine = affine_of([*first.steps, (positions[-1] - positions[0]) / (count - 1)], positions[0])
    shifts = (positions - positions[0]) @ np.linalg.pinv(affine[:3, :3]).T - numbered
    volume = options.volume(
        data,
        affine,
        space=None if first.position is None else "LPS",
        unit="mm",
        scale=scale,
        offset=offset,
    )
    if abs(shifts).max() > _SAME_PLACE / 10 and options.spacing is None:
        volume._slice_shifts = shifts
    return volume


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    inside = (file for depth in range(_MAX_FOLDER_DEPTH) for file in path.glob("*/" * depth + "*"))
    return sorted(file for file in inside if file.is_file() and is_dicom(file))


def _choose_series(frames: list[Frame], options: ReadOptions) -> list[Frame]:
    if not frames:
        raise ValueError("it holds no DICOM images, and no other slice images")
    series: dict[str, list[Frame]] = collections.defaultdict(list)
    for frame in frames:
        series[frame.series_uid].append(frame)
    stacks = [stack for members in series.values() for stack in _parallel(members)]
    stacks = [stack for stack in stacks if len(stack) > 1]  # not scouts and screenshots
    if not stacks:
        raise ValueError("it holds only single 2D images. Give the folder with a whole series")

    # Each goes by its number if that tells it apart, else by its UID, else by its place here.
    aliases = [(s[0].series_number, s[0].series_uid, f"#{at}") for at, s in enumerate(stacks, 1)]
    uses = collections.Counter(itertools.chain(*aliases))
    names = [[name for name in own if name and uses[name] == 1] for own in aliases]
    options.asked.add("series")
    chosen = [
        stack
        for stack, own in zip(stacks, names, strict=True)
        if options.series is None or str(options.series) in (*own, stack[0].description)
    ]
    if len(chosen) == 1:
        return chosen[0]
    listing = "; ".join(
        f"{own[0]} ({stack[0].description or 'no description'}, "
        f"{dimensions((*stack[0].shape, len(stack)))}, UID {stack[0].series_uid})"
        for stack, own in zip(stacks, names, strict=True)
    )
    raise ValueError(f"choose one of its {len(stacks)} series with --series: {listing}")


def _parallel(frames: list[Frame]) -> list[list[Frame]]:
    """A series' frames, grouped by the way they face."""
    stacks: list[list[Frame]] = []
    for frame in frames:
        alike = (s for s in stacks if abs(s[0].directions - frame.directions).max() < 1e-3)
        if (stack := next(alike, None)) is None:
            stacks.append(stack := [])
        stack.append(frame)
    return stacks


def _places(frames: list[Frame]) -> list[list[Frame]]:
    """From the first slice to the last, the frames that lie there, in order of time."""
    first = frames[0]
    for frame in frames:
        alike = frame.shape == first.shape and np.allclose(frame.steps, first.steps, 0, _SAME_PLACE)
        if not alike or (frame.position is None) != (first.position is None):
            raise ValueError(
                f"{frame.file.name} and {first.file.name} are of one series, but differ in size, "
                f"in spacing or in having a position"
            )
    if first.position is None:
        return [[frame] for frame in sorted(frames, key=lambda frame: frame.order)]

    places: list[list[Frame]] = []
    nearest = _SAME_PLACE * float(np.linalg.norm(first.steps[0]))
    for frame in sorted(frames, key=lambda frame: frame.height(first.normal)):
        if not places or frame.height(first.normal) - places[-1][0].height(first.normal) > nearest:
            places.append([])
        if all(frame.identity != other.identity for other in places[-1]):  # not a mere copy
            places[-1].append(frame)
    fullest = max(places, key=len)
    if len(places) < 2 or min(map(len, places)) < len(fullest):
        names = " and ".join(dict.fromkeys(frame.file.name for frame in fullest[:2]))
        raise ValueError(f"slices of {names} lie at one position, and do not make whole volumes")
    return [sorted(place, key=lambda frame: frame.order) for place in places]


def _stack(frames: list[Frame]) -> tuple[Array, tuple[float, float]]:
    """The samples with their scale and offset: as stored, if all the frames share those."""
    shared = len({(frame.rescale, frame.storage) for frame in frames}) == 1
    data, file, pixels = None, None, np.empty(0)
    for index in track(sorted(range(len(frames)), key=lambda at: frames[at].file), "Reading"):
        frame = frames[index]
        if frame.file != file:
            file, pixels = frame.file, pixels_of(frame)
        if data is None:
            dtype = pixels.dtype if shared else np.dtype(np.float32)
            data = allocate((*frame.shape, len(frames)), dtype)
        stored = pixels[frame.index].T
        data[:, :, index] = stored if shared else stored * frame.rescale[0] + frame.rescale[1]
    assert data is not None
    return data, frames[0].rescale if shared else (1.0, 0.0)
