"""The frames of one DICOM file, with their geometry and pixels."""

import contextlib
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.pixels.processing import apply_modality_lut

from mcubes_gpu.core import Array, Floats, missing_extra
from mcubes_gpu.formats.volumes.blocks import check_claim, naming

_PIXELS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_MAX_FRAMES = 100_000
_SLICE_COUNT_TAG = 0x0019100A
# Traits may tell a series' volumes apart. Each lists its functional group, then its tags.
TRAITS = {
    "echo": ("", "EchoNumbers"),
    "echo time": ("MREchoSequence", "EffectiveEchoTime EchoTime"),
    "type": ("MRImageFrameTypeSequence", "FrameType ImageType"),
    "component": ("MRImageFrameTypeSequence", "ComplexImageComponent"),
    "b-value": ("MRDiffusionSequence", "DiffusionBValue"),
    "inversion time": ("", "InversionTime"),
    "flip angle": ("MRTimingAndRelatedParametersSequence", "FlipAngle"),
    "kernel": ("CTReconstructionSequence", "ConvolutionKernel"),
    "kVp": ("CTXRayDetailsSequence", "KVP"),
    "stack": ("FrameContentSequence", "StackID"),
    "time": ("FrameContentSequence", "TemporalPositionIndex TemporalPositionIdentifier"),
    "acquisition": ("FrameContentSequence", "FrameAcquisitionNumber AcquisitionNumber"),
}


@dataclass(frozen=True, eq=False)
class Frame:
    file: Path
    index: int  # the frame's number in its file
    identity: tuple[str, int]
    series_uid: str
    series_number: str
    description: str
    order: tuple[float, ...]  # the sort key in time
    rank: tuple[Any, ...]  # the sort key among frames at one position
    traits: Mapping[str, str]
    segment: int | None  # a segmentation's segment number, or 0 for a label map
    shape: tuple[int, int]  # columns, rows
    components: int
    storage: tuple[int, int]
    position: Floats | None
    directions: Floats
    spacing: Floats
    thickness: float  # 0 if not stated
    step: float  # the slice spacing, likewise
    rescale: tuple[float, float]
    tiles: int = 1  # slices along each side of its mosaic

    @property
    def steps(self) -> Floats:
        return self.directions * self.spacing[:, None]

    @property
    def normal(self) -> Floats:
        return np.cross(*self.directions)

    def height(self, normal: Floats) -> float:
        return float(normal @ np.asarray(self.position))


def frames_in(file: Path) -> list[Frame]:
    """List a file's frames. A report or a disc's index has none."""
    with naming(file):
        header = pydicom.dcmread(file, defer_size="1 KB", force=True)
        if not any(name in header for name in _PIXELS):
            kind = header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID")
            claimed = header.preamble is not None or file.suffix.lower() == ".dcm"
            if "Rows" in header or ("Image Storage" in kind.name if kind else claimed):
                raise ValueError("it is cut short or damaged: it has no pixels")
            return []
        count = int(header.get("NumberOfFrames") or 1)
        if count > _MAX_FRAMES:
            raise ValueError(f"it claims {count:,} frames, and the limit is {_MAX_FRAMES:,}")
        frames = [_frame(file, header, index) for index in range(count)]
        is_mosaic = count == 1 and "MOSAIC" in (header.get("ImageType") or ())
        return _mosaic_tiles(frames[0], header) if is_mosaic else frames


def pixels_of(frame: Frame) -> Array:
    """Return the stored values of all the frames in `frame.file`, as (frames, rows, columns)."""
    with naming(frame.file):
        dataset = dataset_of(frame.file)
        pixels = decoded(dataset)
        if dataset.get("ModalityLUTSequence"):  # it replaces the slope and intercept
            pixels = apply_modality_lut(pixels, dataset)
        if frame.tiles == 1:
            return pixels
        (width, height), side = frame.shape, frame.tiles
        mosaic = pixels[0, : side * height, : side * width].reshape(side, height, side, width)
        return mosaic.swapaxes(1, 2).reshape(-1, height, width)


def dataset_of(file: Path) -> Any:
    dataset = pydicom.dcmread(file, force=True)
    syntax = dataset.file_meta.get("TransferSyntaxUID") or pydicom.uid.ImplicitVRLittleEndian
    dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def decoded(dataset: Any) -> Array:
    shape = (int(dataset.get("NumberOfFrames") or 1), dataset.Rows, dataset.Columns)
    check_claim(shape, np.dtype(f"u{max(dataset.BitsAllocated // 8, 1)}"))
    try:
        return np.reshape(dataset.pixel_array, shape)
    except RuntimeError as error:
        if "missing dependencies" in str(error) or "Pillow only" in str(error):
            syntax = dataset.file_meta.TransferSyntaxUID
            raise missing_extra(f"a codec for {syntax.name}", "codecs") from error
        raise


def _frame(file: Path, header: Any, index: int) -> Frame:
    per_frame = header.get("PerFrameFunctionalGroupsSequence") or []
    groups = [*per_frame[index : index + 1], *(header.get("SharedFunctionalGroupsSequence") or [])]
    tops = [header, *(header.get("DetectorInformationSequence") or [])]

    @functools.cache
    def places(macro: str) -> list[Any]:
        """List where a tag may be: in the frame's group, the shared group, or the top level."""
        return [*(item for group in groups for item in group.get(macro) or []), *tops]

    def look_up(macro: str, names: str, default: Any = None) -> Any:
        values = (place.get(name) for name in names.split() for place in places(macro))
        return next((value for value in values if value not in (None, "")), default)

    cosines = look_up("PlaneOrientationSequence", "ImageOrientationPatient", (1, 0, 0, 0, 1, 0))
    directions = np.array(cosines, float).reshape(2, 3)
    thickness = float(look_up("PixelMeasuresSequence", "SliceThickness") or 0)
    step = float(look_up("PixelMeasuresSequence", "SpacingBetweenSlices") or 0)
    position = look_up("PlanePositionSequence", "ImagePositionPatient")
    if position is not None:
        position = np.array(position, float)
        if index and "PlanePositionSequence" not in (per_frame[index] if per_frame else ()):
            offsets = header.get("GridFrameOffsetVector")
            rise = offsets[index] - offsets[0] if offsets else index * (step or thickness or 1)
            position += rise * np.cross(*directions)
    slope = look_up("PixelValueTransformationSequence", "RescaleSlope") or 1
    intercept = look_up("PixelValueTransformationSequence", "RescaleIntercept", 0)
    if header.get("ModalityLUTSequence"):
        slope, intercept = 1, 0
    order = (
        look_up("FrameContentSequence", "TemporalPositionIndex", 0),
        header.get("TemporalPositionIdentifier") or 0,
        header.get("InstanceNumber") or 0,
        index,
    )
    indices = np.ravel(look_up("FrameContentSequence", "DimensionIndexValues", ())).tolist()
    times = [str(header.get(name) or "") for name in ("AcquisitionTime", "ContentTime")]
    segment = look_up("SegmentIdentificationSequence", "ReferencedSegmentNumber", 0)
    is_segmentation = "SegmentSequence" in header
    in_color = "COLOR" in look_up("", "PhotometricInterpretation", "") and not is_segmentation
    return Frame(
        file=file,
        index=index,
        identity=(str(header.get("SOPInstanceUID") or file), index),
        series_uid=str(header.get("SeriesInstanceUID", "")),
        series_number=str(look_up("", "SeriesNumber", "")),
        description=str(header.get("SeriesDescription", "")),
        order=tuple(map(float, order)),
        rank=(*order[:3], indices, float(header.get("TriggerTime") or 0), *times, index),
        traits={trait: _text(look_up(*tags, "")) for trait, tags in TRAITS.items()},
        segment=int(segment) if is_segmentation else None,
        shape=(header.Columns, header.Rows),
        components=3 if in_color else look_up("", "SamplesPerPixel", 1),
        storage=(header.BitsAllocated, header.get("PixelRepresentation", 0)),
        position=position,
        directions=directions,
        spacing=np.array(look_up("PixelMeasuresSequence", "PixelSpacing", (1, 1)), float)[::-1],
        thickness=thickness,
        step=step,
        rescale=(float(header.get("DoseGridScaling") or slope), float(intercept)),
    )


def _mosaic_tiles(whole: Frame, header: Any) -> list[Frame]:
    """Split a Siemens mosaic, which tiles a volume's slices into one image.

    Its position is that of a full-size image centred on the first slice.
    """
    count, stated_normal = _mosaic_layout(header)
    side = math.ceil(math.sqrt(count))
    width, height = (length // side for length in whole.shape)
    normal = whole.normal * (-1 if stated_normal @ whole.normal < 0 else 1)
    corner = np.zeros(3) if whole.position is None else whole.position
    corner = corner + np.subtract(whole.shape, (width, height)) / 2 @ whole.steps
    step = normal * abs(whole.step or whole.thickness or 1)
    tile = replace(whole, shape=(width, height), tiles=side)
    return [
        replace(tile, index=at, identity=(whole.identity[0], at), position=corner + at * step)
        for at in range(count)
    ]


def _mosaic_layout(header: Any) -> tuple[int, Any]:
    """Return the slice count and the slice normal, which is zero if the CSA header lacks it."""
    from nibabel.nicom import csareader

    csa: Any = csareader
    count, normal = None, None
    with contextlib.suppress(Exception):  # anonymisers leave it in any state
        private = csa.get_csa_header(header)
        count, normal = csa.get_n_mosaic(private), csa.get_slice_normal(private)
    if _SLICE_COUNT_TAG in header and (value := header[_SLICE_COUNT_TAG].value):
        count = int.from_bytes(value[:2], "little") if isinstance(value, bytes) else int(value)
    if not count or count > min(header.Rows, header.Columns) ** 2 // 4:
        raise ValueError("it is a mosaic, but does not say of how many slices")
    return count, np.zeros(3) if normal is None else np.asarray(normal)


def _text(value: Any) -> str:
    if isinstance(value, pydicom.multival.MultiValue):
        return " ".join(map(_text, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
