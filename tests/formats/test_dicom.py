import shutil
from pathlib import Path

import numpy as np
import pytest
from pydicom import Dataset, uid

import mcubes_gpu as mc
from tests import oracle

# A row runs along y and a column down z, so the slices' normal is +x.
COSINES = [0, 1, 0, 0, 0, 1]
AFFINE = np.array([[0, 0, 3, 10], [0.5, 0, 0, 20], [0, 2, 0, 30], [0, 0, 0, 1]])


def item(**values):
    dataset = Dataset()
    dataset.update(values)
    return dataset


def save(name, pixels, syntax=None, **values):
    common = {"SOPClassUID": uid.CTImageStorage, "SeriesInstanceUID": "1.2.3", "SeriesNumber": 3}
    dataset = item(**common | values)
    dataset.set_pixel_data(np.ascontiguousarray(pixels.T), "MONOCHROME2", 16)
    if syntax:
        dataset.compress(syntax)
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    dataset.save_as(name, enforce_file_format=True)


def save_series(folder, data, positions=None, each=lambda k: {}, **values):
    for k in range(data.shape[2]):
        position = [10 + 3 * k, 20, 30] if positions is None else list(positions[k])
        place = {"ImagePositionPatient": position, "ImageOrientationPatient": COSINES}
        name = f"{folder}/IM{k * 3 % 7}"
        save(
            name,
            data[:, :, k],
            PixelSpacing=[2, 0.5],
            **place,
            **{"InstanceNumber": -k} | values | each(k),
        )


@pytest.mark.parametrize("syntax", [None, uid.RLELossless])
def test_slices_are_ordered_by_position_and_strays_ignored(check, data, syntax):
    save_series("ct/patient/study", data, RescaleSlope=2, RescaleIntercept=-1024, syntax=syntax)
    save("ct/scout", data[:, :, 0], ImageOrientationPatient=[1, 0, 0, 0, 1, 0])
    shutil.copy("ct/patient/study/IM1", "ct/patient/study/IM1 copy")
    Path("ct/README.txt").write_text("stray")
    report = item(SOPClassUID=uid.BasicTextSRStorage, SOPInstanceUID="1.9")
    report.save_as("ct/report.dcm", implicit_vr=True, enforce_file_format=True)
    volume = check("ct", 2 * data - 1024, AFFINE)
    assert (volume.space, volume.unit, volume.data.dtype) == ("LPS", "mm", np.int16)


def test_each_slice_has_its_own_rescale(check, data):
    save_series("pet", data, each=lambda k: {"RescaleSlope": k + 1, "RescaleIntercept": k})
    check("pet", data * np.arange(1, 8) + np.arange(7), AFFINE)


def test_tilted_and_uneven_slices_are_each_where_they_say():
    heights = np.array([0, 1, 2, 5, 8, 8.5, 12])
    positions = np.c_[heights, np.sin(heights).round(3), heights / 4]
    i, j, k = np.indices((5, 6, 7))
    world = positions[k] + np.stack([0 * i, i / 2, j * 2], axis=-1)
    values = np.rint(world @ (1000, 1000, -200)).astype(np.int16)
    save_series("ct", values, positions)
    mesh = mc.extract("ct", 5000.5)
    assert len(mesh.vertices) == len(oracle.crossings(values, 5000.5))
    np.testing.assert_allclose(mesh.vertices @ (1000, 1000, -200), 5000.5, atol=5)
    np.testing.assert_allclose(mesh.normals @ (-1, -1, 0.2), np.sqrt(2.04), atol=1e-3)
    assert oracle.is_closed(oracle.welded(mc.extract("ct", 5000.5, closed=True)))


@pytest.mark.parametrize("series", [8, "8", "1.2.8", "bone"])
def test_several_series_get_a_list(check, refused, data, series):
    save_series("ct/a", 0 * data, SeriesDescription="soft")
    save_series("ct/b", data, SeriesInstanceUID="1.2.8", SeriesNumber=8, SeriesDescription="bone")
    refused("ct", r"--series: 3 \(soft, 5x6x7.*; 8 \(bone")
    refused("ct", "--series", series="none")
    check("ct", data, AFFINE, series=series)


def test_repeated_positions_are_timepoints(check, refused, data):
    save_series("mr/a", data, InstanceNumber=2)
    save_series("mr/b", 0 * data, InstanceNumber=1)
    check("mr", data, AFFINE, timepoint=1)
    Path("mr/b/IM3").unlink()
    refused("mr", "one position")


def test_multi_frame_files_enhanced_and_classic(check, data):
    order = [3, 0, 6, 1, 5, 2, 4]
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=COSINES)],
        PixelMeasuresSequence=[item(PixelSpacing=[2, 0.5], SliceThickness=9)],
        PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=1)],
    )
    frames = [
        item(PlanePositionSequence=[item(ImagePositionPatient=[10 + 3 * k, 20, 30])]) for k in order
    ]
    groups = {
        "SharedFunctionalGroupsSequence": [shared],
        "PerFrameFunctionalGroupsSequence": frames,
    }
    save("enhanced.dcm", data[:, :, order], **groups)
    check("enhanced.dcm", 2 * data + 1, AFFINE)

    place = {"ImagePositionPatient": [10, 20, 30], "ImageOrientationPatient": COSINES}
    save("dose", data, PixelSpacing=[2, 0.5], GridFrameOffsetVector=list(range(0, 21, 3)), **place)
    save("classic.dcm", data, PixelSpacing=[2, 0.5], SpacingBetweenSlices=3, **place)
    check("dose", data, AFFINE)
    check("classic.dcm", data, AFFINE)


@pytest.mark.parametrize("kept", [140, 300, 450, -70, -9])
def test_a_damaged_slice_is_an_error_not_a_gap(refused, data, kept):
    save_series("ct", data)
    Path("ct/IM3").write_bytes(Path("ct/IM3").read_bytes()[:kept])
    refused("ct", "IM3")


def test_one_slice_or_none_is_refused(refused, data):
    save_series("ct", data)
    refused("ct/IM3", "2D")
    Path("empty").mkdir()
    refused("empty", "no DICOM images")
