"""The frames of one DICOM file: where each lies, and its pixels."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom

from mcubes_gpu.core import Array, Floats, missing_extra
from mcubes_gpu.formats.volumes.blocks import check_claim

_PIXELS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_MAX_FRAMES = 100_000


@dataclass(frozen=True, eq=False)
class Frame:
    file: Path
    index: int  # within the file
    identity: tuple[str, int]
    series_uid: str
    series_number: str
    description: str
    order: tuple[float, ...]  # in time
    shape: tuple[int, int]  # along a row, down a column
    components: int
    storage: tuple[int, int]
    position: Floats | None
    directions: Floats
    spacing: Floats
    thickness: float
    rescale: tuple[float, float]

    @property
    def steps(self) -> Floats:
        return self.directions * self.spacing[:, None]

    @property
    def normal(self) -> Floats:
        return np.cross(*self.directions)

    def height(self, normal: Floats) -> float:
        return float(normal @ np.asarray(self.position))


def frames_in(file: Path) -> list[Frame]:
    """None for what is not an image, such as a report or a disc's index."""
    with _naming(file):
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
        return [_frame(file, header, index) for index in range(count)]


def pixels_of(frame: Frame) -> Array:
    """The stored values of all the frames in this one's file, as (frames, rows, columns)."""
    with _naming(frame.file):
        dataset = pydicom.dcmread(frame.file, force=True)
        syntax = dataset.file_meta.get("TransferSyntaxUID") or pydicom.uid.ImplicitVRLittleEndian
        dataset.file_meta.TransferSyntaxUID = syntax
        shape = (int(dataset.get("NumberOfFrames") or 1), dataset.Rows, dataset.Columns)
        check_claim(shape, np.dtype(f"u{max(dataset.BitsAllocated // 8, 1)}"))
        try:
            return dataset.pixel_array.reshape(shape)
        except RuntimeError as error:
            if "missing dependencies" in str(error) or "Pillow only" in str(error):
                raise missing_extra(f"a codec for {syntax.name}", "codecs") from error
            raise


def _frame(file: Path, header: Any, index: int) -> Frame:
    per_frame = header.get("PerFrameFunctionalGroupsSequence") or []
    groups = [*per_frame[index : index + 1], *(header.get("SharedFunctionalGroupsSequence") or [])]

    def look_up(macro: str, name: str, default: Any = None) -> Any:
        """An enhanced file keeps it by frame or for all, and a classic one at the top."""
        places = [item for group in groups for item in group.get(macro) or []]
        places += [header, *(header.get("DetectorInformationSequence") or [])]
        values = (place.get(name) for place in places)
        return next((value for value in values if value not in (None, "")), default)

    cosines = look_up("PlaneOrientationSequence", "ImageOrientationPatient", (1, 0, 0, 0, 1, 0))
    directions = np.array(cosines, float).reshape(2, 3)
    thickness = look_up("PixelMeasuresSequence", "SliceThickness")
    thickness = float(look_up("PixelMeasuresSequence", "SpacingBetweenSlices") or thickness or 1)
    position = look_up("PlanePositionSequence", "ImagePositionPatient")
    if position is not None:
        position = np.array(position, float)
        if index and "PlanePositionSequence" not in (per_frame[index] if per_frame else ()):
            offsets = header.get("GridFrameOffsetVector")
            along = offsets[index] - offsets[0] if offsets else index * thickness
            position += along * np.cross(*directions)
    slope = look_up("PixelValueTransformationSequence", "RescaleSlope") or 1
    intercept = look_up("PixelValueTransformationSequence", "RescaleIntercept", 0)
    order = (
        look_up("FrameContentSequence", "TemporalPositionIndex", 0),
        header.get("TemporalPositionIdentifier") or 0,
        header.get("InstanceNumber") or 0,
        index,
    )
    return Frame(
        file=file,
        index=index,
        identity=(str(header.get("SOPInstanceUID") or file), index),
        series_uid=str(header.get("SeriesInstanceUID", "")),
        series_number=str(look_up("", "SeriesNumber", "")),
        description=str(header.get("SeriesDescription", "")),
        order=tuple(map(float, order)),
        shape=(header.Columns, header.Rows),
        components=3
        if "COLOR" in look_up("", "PhotometricInterpretation", "")
        else look_up("", "SamplesPerPixel", 1),
        storage=(header.BitsAllocated, header.get("PixelRepresentation", 0)),
        position=position,
        directions=directions,
        spacing=np.array(look_up("PixelMeasuresSequence", "PixelSpacing", (1, 1)), float)[::-1],
        thickness=thickness,
        rescale=(float(header.get("DoseGridScaling") or slope), float(intercept)),
    )


@contextlib.contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ValueError(f"{file.name}: {error}") from error
