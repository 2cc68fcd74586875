"""Every segment comes out, whole and in its place, with its name and its colour."""

import nibabel
import nrrd
import numpy as np
import pytest
from pydicom import uid
from pydicom.pixels import pack_bits

import mcubes_gpu as mc
from tests.formats.dicom_files import AFFINE, COSINES, item
from tests.glb import glb
from tests.oracle import assert_same_surface

SHAPE = (9, 7, 30)  # so that a frame's bits end within a byte
LIVER, KIDNEY, TUMOUR = MASKS = np.zeros((3, *SHAPE), bool)
LIVER[1:6, 1:6, 2:12], KIDNEY[6:8, 2:5, 20:27], TUMOUR[3:8, 2:4, 8:15] = True, True, True
NAMES = ("liver", "kidney", "tumour & <co>")


def assert_labels(path, masks, affine=AFFINE, **options):
    meshes = mc.extract_labels(path, **options)
    assert list(meshes) == list(masks)
    for label, mask in masks.items():
        expected = mc.extract(mc.Volume(mask, affine=affine), 0.5)
        assert_same_surface(meshes[label], expected, 1e-4)
        assert_same_surface(mc.extract(path, label=label, **options), expected, 1e-4)


def save_slicer(layers, segments, name="a.seg.nrrd"):
    header = {"space": "LPS", "space origin": AFFINE[:3, 3], "space directions": AFFINE[:3, :3].T}
    if len(layers) > 1:
        header["kinds"] = ["list", "domain", "domain", "domain"]
        header["space directions"] = np.vstack([np.full(3, np.nan), AFFINE[:3, :3].T])
    for number, keys in enumerate(segments):
        header |= {f"Segment{number}_{key}": str(value) for key, value in keys.items()}
    nrrd.write(name, np.uint8(layers if len(layers) > 1 else layers[0]), header)


def save_layers():
    places = zip(NAMES, (0, 0, 1), (1, 2, 1), strict=True)
    segments = [
        {"Name": n, "Layer": at, "LabelValue": v, "Color": "1 0 0.2"} for n, at, v in places
    ]
    save_slicer([LIVER + 2 * KIDNEY, TUMOUR], segments)


@pytest.mark.parametrize("options", [{}, {"brick": 6}])
def test_slicers_layers_are_all_there_and_may_overlap(info, options):
    save_layers()
    assert_labels("a.seg.nrrd", {1: LIVER, 2: KIDNEY, 3: TUMOUR}, **options)
    assert [info("a.seg.nrrd")[f"label {n}"] for n in (1, 2, 3)] == [f"{n}, #FF0033" for n in NAMES]


def test_with_no_label_every_segment_is_inside_and_a_layer_can_be_had_alone():
    save_layers()
    assert len(mc.extract("a.seg.nrrd").faces) == len(mc.extract(MASKS.any(axis=0)).faces)
    np.testing.assert_array_equal(mc.Volume.load("a.seg.nrrd", timepoint=1).data, TUMOUR)
    np.testing.assert_array_equal(mc.Volume.load("a.seg.nrrd", channel=0).data, LIVER + 2 * KIDNEY)


def test_a_value_used_twice_takes_the_next_number_that_no_layer_uses():
    save_slicer([5 * LIVER, 5 * TUMOUR, 6 * KIDNEY, 5 * LIVER], [])
    assert_labels("a.seg.nrrd", {5: LIVER, 6: KIDNEY, 7: TUMOUR, 8: LIVER})


def test_an_old_file_has_a_layer_for_each_segment(info):
    save_slicer(MASKS, [{"Name": name} for name in NAMES], "renamed.nrrd")
    assert_labels("renamed.nrrd", {1: LIVER, 2: KIDNEY, 3: TUMOUR})
    assert info("renamed.nrrd")["label 2"] == "kidney"


def test_a_segmentation_of_one_slice_has_a_thickness():
    save_slicer([LIVER[:, :, 2:3]], [{"Name": "liver", "LabelValue": 1}])
    assert_labels(
        "a.seg.nrrd", {1: np.pad(LIVER[:, :, 2:3], 1)}, AFFINE @ mc.Volume(LIVER, 1, -1).affine
    )


def test_one_that_is_cropped_to_its_extent_is_still_whole():
    save_slicer([np.ones((5, 5, 10))], [{"Name": "liver", "LabelValue": 1}])
    assert mc.extract("a.seg.nrrd").volume == pytest.approx(
        mc.extract(mc.Volume(LIVER, affine=AFFINE)).volume
    )


def test_names_and_colours_reach_the_exported_file(command):
    save_layers()
    assert command("export", "a.seg.nrrd", "--all-labels", "-o", "a.glb")[::2] == (0, "")
    document, _ = glb("a.glb")
    assert tuple(node["name"] for node in document["nodes"]) == NAMES
    assert document["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][:2] == [1, 0]


def save_seg(planes, kind="BINARY", names=NAMES, **measures):
    """`planes` holds each segment's values by its number. Empty frames are left out."""
    frames = [(n, k) for n, data in planes.items() for k in range(30) if data[:, :, k].any()]
    frames = [frames[at] for at in np.random.default_rng(0).permutation(len(frames))]
    pixels = np.uint8([planes[n][:, :, k].T for n, k in frames])
    groups = [
        item(PlanePositionSequence=[item(ImagePositionPatient=[10 + 3 * k, 20, 30])])
        for _, k in frames
    ]
    for group, (number, _) in zip(groups, frames, strict=True):
        if number:
            group.SegmentIdentificationSequence = [item(ReferencedSegmentNumber=number)]
    red = [35580, 53665, 50858]
    dataset = item(
        SOPClassUID=uid.SegmentationStorage,
        SegmentationType=kind,
        MaximumFractionalValue=200,
        SegmentSequence=[
            item(SegmentNumber=at, SegmentLabel=name, RecommendedDisplayCIELabValue=red)
            for at, name in enumerate(names, 1)
        ],
        SharedFunctionalGroupsSequence=[
            item(
                PlaneOrientationSequence=[item(ImageOrientationPatient=COSINES)],
                PixelMeasuresSequence=[item(PixelSpacing=[2, 0.5], **measures)],
            )
        ],
        PerFrameFunctionalGroupsSequence=groups,
    )
    dataset.set_pixel_data(pixels if len(pixels) > 1 else pixels[0], "MONOCHROME2", 8)
    if kind == "BINARY":
        dataset.update({"BitsAllocated": 1, "BitsStored": 1, "HighBit": 0})
        dataset.PixelData = pack_bits(pixels)
    dataset.save_as("a.dcm", enforce_file_format=True)


@pytest.mark.parametrize("measures", [{"SpacingBetweenSlices": 3}, {"SliceThickness": 1}, {}])
def test_dicom_segments_overlap_and_leave_out_empty_slices(info, measures):
    save_seg(dict(enumerate(MASKS, 1)), **measures)
    assert_labels("a.dcm", dict(enumerate(MASKS, 1)))
    name, color = info("a.dcm")["label 2"].split(", #")
    assert name == "kidney"
    np.testing.assert_allclose(list(bytes.fromhex(color)), (255, 0, 0), atol=8)
    assert mc.Volume.load("a.dcm", channel="kidney").data.sum() == 2 * KIDNEY.sum()


@pytest.mark.parametrize("slices", [[4], [4, 9], [4, 6, 8, 10], [2, 3, 4, 20, 21]])
def test_the_slices_between_a_segments_parts_are_empty(slices):
    mask = np.zeros(SHAPE, bool)
    mask[2:5, 2:5, slices] = True
    save_seg({1: mask}, SpacingBetweenSlices=3)
    assert_labels("a.dcm", {1: mask})


def test_slices_that_are_further_apart_with_no_spacing_stated_are_not_parted():
    mask = np.zeros(SHAPE, bool)
    mask[2:5, 2:5, [1, 2, 3, 4, 7, 10, 13, 25, 28]] = True
    save_seg({1: mask})
    with pytest.warns(UserWarning, match="states no spacing"):
        mesh = mc.extract("a.dcm", label=1)
    assert len(mesh.vertices) - len(mesh.faces) / 2 == 4  # two pieces
    assert np.ptp(mesh.largest().vertices[:, 0]) == pytest.approx(1.5 + 36 + 4.5)


def test_a_dicom_label_map(info):
    save_seg({0: LIVER + 2 * KIDNEY}, "LABELMAP", SpacingBetweenSlices=3)
    assert_labels("a.dcm", {1: LIVER, 2: KIDNEY})
    assert info("a.dcm")["label 1"].startswith("liver")


def test_a_fraction_counts_from_a_half_and_a_lone_one_keeps_its_values():
    soft = np.where(LIVER, 100, 99 * TUMOUR)
    save_seg({1: soft, 2: 200 * KIDNEY}, "FRACTIONAL")
    with pytest.warns(UserWarning, match="cut at a half"):
        assert_labels("a.dcm", {1: LIVER, 2: KIDNEY})
    save_seg({1: soft}, "FRACTIONAL", ["liver"])
    assert_labels("a.dcm", {1: LIVER})
    assert np.unique(mc.Volume.load("a.dcm").data).tolist() == [0, 99, 100]


@pytest.mark.parametrize(("dtype", "last"), [("i2", 3), ("u1", 7), ("i2", 2035)])
def test_labels_that_a_scaling_has_left_a_hair_off_are_labels(dtype, last):
    labels = np.select([TUMOUR, LIVER, KIDNEY], [1.0, 2.0, last])
    nibabel.Nifti1Image(labels, AFFINE, dtype=dtype).to_filename("a.nii")
    image = nibabel.load("a.nii")
    assert (image.get_fdata() != labels).any()
    for source in ("a.nii", image):
        assert_labels(source, {1: TUMOUR, 2: LIVER & ~TUMOUR, last: KIDNEY})
    assert list(mc.extract_labels(labels - 5e-10)) == [1, 2, last]


def test_values_that_are_truly_between_are_no_labels():
    with pytest.raises(mc.Error, match=r"holds 1\.1"):
        mc.extract_labels(mc.Volume(np.uint8(11 * LIVER), scale=0.1))
