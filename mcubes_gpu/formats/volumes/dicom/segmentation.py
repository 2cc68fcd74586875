"""DICOM SEG: a frame for each segment and slice, or a label map. Empty ones may be left out."""

import collections
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageCms
from pydicom.pixels.processing import apply_color_lut

from mcubes_gpu.core import Array, Floats, warn
from mcubes_gpu.formats.volumes.blocks import allocate, naming
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.formats.volumes.segments import Segments, cropped, merge_segments
from mcubes_gpu.geometry import Color, Segment

from .frames import Frame, dataset_of, decoded
from .sorting import by_position

_PAD = 2  # empty slices at each end, as far as a normal's gradient reaches


def read_segmentation(frames: list[Frame], options: ReadOptions) -> tuple[Array, Floats, Segments]:
    """Return the samples, slice positions and segments. The options may choose one segment."""
    with naming(frames[0].file):
        dataset = dataset_of(frames[0].file)
        pixels = _frame_reader(dataset)
        positions, slice_of = _slices(frames, lambda frame: bool(pixels(frame.index).any()))
        segments = {int(item.SegmentNumber): _segment(item) for item in dataset.SegmentSequence}
    segments.pop(0, None)  # a label map's background
    shape, by_segment = (*frames[0].shape, len(positions)), collections.defaultdict(list)
    for frame in frames:
        by_segment[frame.segment or (0 if len(segments) != 1 else min(segments))].append(frame)

    def stacked(some: list[Frame]) -> Array:
        data = allocate(shape, pixels(0).dtype)
        for frame in some:
            data[:, :, slice_of[frame]] |= pixels(frame.index).T
        return data

    kind, numbers = dataset.get("SegmentationType"), sorted(by_segment)
    if kind == "LABELMAP" or numbers == [0]:
        return stacked(frames), positions, _with_palette(segments, dataset)
    maximum = int(dataset.get("MaximumFractionalValue") or 255) if kind == "FRACTIONAL" else 1
    least = (maximum + 1) // 2
    segments = dict.fromkeys(numbers, Segment("")) | segments
    if options.timepoint or options.channel is not None or (least > 1 and len(numbers) == 1):
        if by_name := options.channel is not None:
            number = numbers[options.channel_index([segments[one].name for one in numbers])]
        else:
            number = numbers[options.time_index(len(numbers), playable=False)]
        data = stacked(by_segment[number])
        if least > 1:
            return data, positions, {number: cropped(segments[number], data >= least)}
        label = number if by_name else 1  # --timepoint gives a mask of 0 and 1
        return data * np.min_scalar_type(label).type(label), positions, {label: segments[number]}
    if least > 1:
        warn(f"{frames[0].file.name}'s fractions are cut at a half. --channel keeps them.")
    for number in numbers:
        segments[number] = cropped(segments[number], stacked(by_segment[number]) >= least)
    data, merged = merge_segments(shape, dict(sorted(segments.items())))
    return data, positions, merged


def _frame_reader(dataset: Any) -> Callable[[int], Array]:
    """Return a function that reads one frame. Unpacking all the bits could take gigabytes."""
    if dataset.BitsAllocated != 1 or dataset.file_meta.TransferSyntaxUID.is_compressed:
        return decoded(dataset).__getitem__
    packed, size = np.frombuffer(dataset.PixelData, np.uint8), dataset.Rows * dataset.Columns
    if 8 * len(packed) < size * int(dataset.get("NumberOfFrames") or 1):
        raise ValueError("it is cut short")

    def unpacked(index: int) -> Array:
        start, skipped = divmod(index * size, 8)  # frames follow each other with no padding
        bits = np.unpackbits(packed[start:], count=skipped + size, bitorder="little")
        return bits[skipped:].reshape(dataset.Rows, dataset.Columns)

    return unpacked


def _slices(
    frames: list[Frame], is_used: Callable[[Frame], bool]
) -> tuple[Floats, dict[Frame, int]]:
    """Return slice positions and each frame's slice. Empty slices fill gaps and close the ends."""
    if (first := frames[0]).position is None:
        raise ValueError("its frames do not say where they are")
    places = by_position(frames)
    for place in places:
        spread = np.ptp(np.array([frame.position for frame in place]), axis=0).max()
        if spread > first.spacing.min() / 10:
            raise ValueError("its frames are tiles of larger slices, which are not read")
    known = np.array([place[0].position for place in places])
    steps = np.diff(known @ first.normal)
    usual = _usual_steps(first, steps)
    indices = np.cumsum([0, *np.maximum(np.rint(steps / usual[1:-1]), 1)]).astype(int)
    before, after = (
        _PAD if len(places) == 1 or any(map(is_used, places[end])) else 0 for end in (0, -1)
    )
    every = np.arange(-before, indices[-1] + 1 + after)
    way = (known[-1] - known[0]) / steps.sum() if len(steps) else first.normal
    ends = np.vstack([known[0] - _PAD * usual[0] * way, known, known[-1] + _PAD * usual[-1] * way])
    positions = [np.interp(every, [-_PAD, *indices, indices[-1] + _PAD], along) for along in ends.T]
    pairs = zip(places, indices.tolist(), strict=True)
    return np.transpose(positions), {frame: at + before for place, at in pairs for frame in place}


def _usual_steps(first: Frame, steps: Floats) -> Floats:
    """Return the slice spacing before the frames, between each pair, and after them.

    The stated spacing is used if the frames agree with it. The thickness is only a last resort.
    """
    stated = abs(first.step or (first.thickness if len(steps) < 2 else 0))
    if stated and np.allclose(steps / stated, np.maximum(np.rint(steps / stated), 1), atol=0.05):
        return np.full(len(steps) + 2, stated)
    if not len(steps):
        return np.ones(2)
    repeats = np.pad(np.isclose(steps[1:], steps[:-1], rtol=0.02), 1)
    regular = np.flatnonzero(repeats[1:] | repeats[:-1] | (steps < 1.02 * steps.min()))
    if steps[regular].max() > 1.8 * steps.min():
        warn(
            f"{first.file.name} states no spacing, and its slices are from {steps.min():g} to "
            f"{steps[regular].max():g} mm apart. A step that repeats is taken for no gap."
        )
    after = np.searchsorted(regular, np.arange(-1, len(steps) + 1))
    before = np.searchsorted(regular, np.arange(-1, len(steps) + 1), "right") - 1
    usual: Floats = np.maximum(*(steps[regular.take(at, mode="clip")] for at in (before, after)))
    return usual


def _segment(item: Any) -> Segment:
    lab = item.get("RecommendedDisplayCIELabValue")
    return Segment(str(item.get("SegmentLabel") or ""), _srgb(lab) if np.size(lab) == 3 else None)


def _srgb(lab: Any) -> Color:
    """Convert DICOM's CIELab, which is encoded in 16 bits as in an ICC profile, to sRGB."""
    spaces = [ImageCms.createProfile("LAB"), ImageCms.createProfile("sRGB")]
    bands = [Image.new("L", (1, 1), round(part / 257)) for part in lab]
    change = ImageCms.buildTransform(spaces[0], spaces[1], "LAB", "RGB")
    red, green, blue = (np.asarray(change.apply(Image.merge("LAB", bands)))[0, 0] / 255).tolist()
    return red, green, blue


def _with_palette(segments: dict[int, Segment], dataset: Any) -> Segments:
    if dataset.get("PhotometricInterpretation") != "PALETTE COLOR":
        return Segments(segments.items())
    colors = apply_color_lut(np.array(list(segments), np.uint16), dataset)
    shares = (colors[:, :3] / np.iinfo(colors.dtype).max).tolist()
    pairs = zip(segments.items(), shares, strict=True)
    return {number: one._replace(color=one.color or tuple(rgb)) for (number, one), rgb in pairs}
