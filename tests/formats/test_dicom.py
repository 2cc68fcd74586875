import shutil
from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom import uid

import mcubes_gpu as mc
from tests import oracle
from tests.formats.dicom_files import AFFINE, COSINES, item, save, save_series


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
    with pytest.warns(UserWarning, match="missing"):
        volume = mc.Volume.load("ct")
    mesh = mc.extract(volume, 5000.5)
    assert len(mesh.vertices) == len(oracle.crossings(values, 5000.5))
    np.testing.assert_allclose(mesh.vertices @ (1000, 1000, -200), 5000.5, atol=5)
    np.testing.assert_allclose(mesh.normals @ (-1, -1, 0.2), np.sqrt(2.04), atol=1e-3)
    assert oracle.is_closed(oracle.welded(mc.extract(volume, 5000.5, closed=True)))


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


def along(heights):
    return np.c_[10 + np.asarray(heights, float), np.tile([20, 30], (len(heights), 1))]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"EchoNumbers": 2}, {"EchoNumbers": 10}),
        ({"EchoTime": 4.9}, {"EchoTime": 9.8}),
        ({"ImageType": ["ORIGINAL", "PRIMARY", "M"]}, {"ImageType": ["ORIGINAL", "PRIMARY", "P"]}),
        ({"ConvolutionKernel": "B30"}, {"ConvolutionKernel": "B70"}),
    ],
)
def test_echoes_that_share_their_numbers_are_never_mixed(check, info, data, first, second):
    save_series("a", data, **first)
    save_series("b", data[::-1], **second)
    Path("mr").mkdir()
    for at, file in enumerate([*Path("a").iterdir(), *Path("b").iterdir()]):
        file.rename(f"mr/{at * 5 % 14}")
    with pytest.warns(UserWarning, match="several volumes.*--channel: 0 .*; 1 "):
        check("mr", data, AFFINE)
    check("mr", data, AFFINE, channel=0)
    check("mr", data[::-1], AFFINE, channel=1)
    check("mr", data[::-1], AFFINE, timepoint=1)
    assert {"channel 0", "channel 1"} <= info("mr").keys()


def test_each_echo_has_its_own_timepoints(check, info, data):
    for at, (echo, time) in enumerate([(2, 2), (1, 1), (1, 2), (2, 1)]):
        save_series(f"mr/{at}", data + at, EchoNumbers=echo, AcquisitionNumber=time)
    check("mr", data + 2, AFFINE, channel="echo 1", timepoint=1)
    check("mr", data + 3, AFFINE, channel="echo 2")
    assert info("mr", "--channel", 1)["timepoints"].startswith("2")


@pytest.mark.parametrize(("start", "step"), [(1.5, 3), (1, 2), (90, 3), (13, 3)])
def test_acquisitions_in_different_places_each_keep_their_geometry(check, data, start, step):
    save_series("ct/a", data, AcquisitionNumber=1, SliceThickness=3)
    save_series(
        "ct/b", -data, along(start + step * np.arange(7)), AcquisitionNumber=2, SliceThickness=3
    )
    affine = AFFINE.copy()
    affine[0, 2:] = step, 10 + start
    check("ct", data, AFFINE, channel=0)
    check("ct", -data, affine, channel=1)


def test_slices_of_another_size_are_another_series(check, refused, data):
    save_series("ct/a", data)
    save_series("ct/b", data[1:])
    refused("ct", r"#1 \(.*5x6x7.*#2 \(.*4x6x7")
    check("ct", data[1:], AFFINE, series="#2")


@pytest.mark.parametrize("number", [lambda k: k // 3, lambda k: k % 2, lambda k: k])
def test_slabs_and_slices_taken_in_turns_are_one_volume(check, data, number):
    save_series("ct", data, each=lambda k: {"AcquisitionNumber": number(k)}, SliceThickness=3)
    check("ct", data, AFFINE)


def test_a_slice_that_two_slabs_share_is_taken_once(check, data):
    save_series("ct/a", data[:, :, :4], AcquisitionNumber=1)
    save_series("ct/b", data[:, :, 3:], along([9, 12, 15, 18]), AcquisitionNumber=2)
    with pytest.warns(UserWarning, match="where another slice does"):
        check("ct", data, AFFINE)


def test_volumes_that_nothing_tells_apart_get_a_warning(data):
    save_series("a", data)
    save_series("mr", data)
    for file in Path("a").iterdir():
        file.rename(f"mr/{file.name}b")
    with pytest.warns(UserWarning, match="may be mixed"):
        mc.Volume.load("mr")


def test_a_missing_slice_is_named_and_a_change_of_spacing_is_not(data):
    save_series("ct", data)
    Path("ct/IM2").unlink()
    with pytest.warns(UserWarning, match=r"missing between IM6 and IM5 \(16 to 22 mm"):
        mc.Volume.load("ct")
    save_series("head", data, along([0, 1, 2, 3, 5, 8, 11]))
    assert mc.Volume.load("head").data.shape == data.shape


def test_a_modality_table_gives_the_real_values(check, data):
    table = item()
    table.add_new("LUTDescriptor", "US", [256, 0, 16])
    table.add_new("LUTData", "US", (np.arange(256) ** 2).tolist())
    save_series("ct", data.astype("u2"), ModalityLUTSequence=[table])
    check("ct", data.astype(int) ** 2, AFFINE)


@pytest.mark.parametrize("count", [("US", 7), ("UN", b"\7\0"), None])
def test_a_mosaic_is_cut_into_its_slices(check, refused, data, count):
    for time, values in enumerate([0 * data, data]):
        tiles = np.zeros((5, 6, 9), np.int16)
        tiles[:, :, :7] = values
        mosaic = np.block([[tiles[:, :, 3 * row + at] for row in range(3)] for at in range(3)])
        place = {"ImagePositionPatient": [10, 17.5, 18], "ImageOrientationPatient": COSINES}
        kind = {"ImageType": ["ORIGINAL", "MOSAIC"], "InstanceNumber": time}
        save(f"mr/{time}", mosaic, PixelSpacing=[2, 0.5], SpacingBetweenSlices=3, **place, **kind)
        if count:
            dataset = pydicom.dcmread(f"mr/{time}")
            dataset.add_new(0x0019100A, *count)
            dataset.save_as(f"mr/{time}")
    if count:
        check("mr", data, AFFINE, timepoint=1)
        check("mr/1", data, AFFINE)
    else:
        refused("mr", "mosaic.*how many")


def test_a_slab_continues_only_the_acquisition_that_it_meets(check, data):
    save_series("ct/a", data[:, :, :4], AcquisitionNumber=1)
    save_series("ct/b", -data[:, :, :4], along([0.4, 1.4, 2.4, 3.4]), AcquisitionNumber=2)
    save_series("ct/c", data[:, :, 4:], along([12, 15, 18]), AcquisitionNumber=3)
    save_series(
        "ct/d", data, np.add(along(np.arange(7) * 3 + 1.5), (0, 99, 0)), AcquisitionNumber=4
    )
    check("ct", data, AFFINE, channel=0)
    assert mc.Volume.load("ct", channel="acquisition 4").origin.tolist() == [11.5, 119, 30]


@pytest.mark.parametrize(("height", "rows"), [(0, 6), (4, 6), (21, 4)])
def test_an_odd_image_among_the_slices_is_left_out_and_named(check, data, height, rows):
    save_series("ct", data, ImageType=["ORIGINAL", "PRIMARY", "AXIAL"])
    odd = {"ImageType": ["DERIVED", "SECONDARY", "MIP"], "InstanceNumber": -9}
    save_series("ct/odd", data[:, :rows, :1], along([height]), **odd)
    with pytest.warns(UserWarning, match="left out: IM0"):
        check("ct", data, AFFINE)
