"""Images of nibabel's and SimpleITK's are sources, with their geometry."""

import nibabel
import numpy as np
import pytest
import SimpleITK

import mcubes_gpu as mc
from tests import oracle

TURNED = np.array([[0, -2, 0, 5], [1.5, 0, 0, 6], [0, 0, -3, 7], [0, 0, 0, 1.0]])


def assert_placed(image, values, affine, space):
    mesh = mc.extract(image, 100.3)
    expected = oracle.crossings(values, 100.3) @ affine[:3, :3].T + affine[:3, 3]
    oracle.assert_same_points(mesh.vertices, expected, 4e-3)
    assert mesh.space == space


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.MGHImage])
def test_nibabels_in_memory_and_on_disk(data, kind):
    assert_placed(image := kind(data, TURNED), data, TURNED, "RAS")
    image.to_filename(name := "a" + kind.valid_exts[0])
    assert_placed(nibabel.load(name), data, TURNED, "RAS")


def test_simpleitks_is_in_its_own_frame(data):
    nibabel.Nifti1Image(data, TURNED).to_filename("a.nii")
    image = SimpleITK.ReadImage("a.nii")
    assert_placed(image, data, np.diag([-1, -1, 1, 1]) @ TURNED, "LPS")
    assert list(mc.extract_labels(image > 100)) == [1]


def test_a_volume_refuses_to_lose_an_images_geometry(data):
    for image in (nibabel.Nifti1Image(data, TURNED), itk := SimpleITK.GetImageFromArray(data)):
        for partly_placed in ({}, {"origin": 1}, {"axes": "zyx"}):
            with pytest.raises(mc.Error, match="use the image itself"):
                mc.Volume(image, **partly_placed)
    assert mc.Volume(itk, spacing=2).spacing.tolist() == [2, 2, 2]


@pytest.mark.parametrize("placed", [{"spacing": 1}, {"affine": TURNED}])
def test_a_volume_asks_for_a_nibabel_images_array(data, placed):
    with pytest.raises(mc.Error, match="get_fdata"):
        mc.Volume(nibabel.Nifti1Image(data, TURNED), **placed)


def test_a_surface_of_nibabels_is_no_source():
    with pytest.raises(mc.Error, match="GiftiImage is not a volume"):
        mc.extract(nibabel.GiftiImage())


def test_the_anatomical_scan_has_its_size(volumes):
    mesh = mc.extract(SimpleITK.ReadImage(volumes / "anatomical.nii"), -1e6, closed=True)
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), (64, 80, 48), atol=0.01)
    assert mesh.unit == "mm"


def test_of_a_series_the_first_is_used_with_a_warning(data):
    nibabel.Nifti1Image(np.stack([data, 0 * data], axis=3), TURNED).to_filename("a.nii")
    with pytest.warns(UserWarning, match="2 volumes"):
        assert_placed(nibabel.load("a.nii"), data, TURNED, "RAS")
    with pytest.warns(UserWarning, match="2 volumes"):
        assert_placed(SimpleITK.ReadImage("a.nii"), data, np.diag([-1, -1, 1, 1]) @ TURNED, "LPS")


def test_flat_and_colour_images_are_refused():
    with pytest.raises(mc.Error, match="2D"):
        mc.extract(SimpleITK.Image(4, 4, SimpleITK.sitkUInt8))
    with pytest.raises(mc.Error, match="3 values a sample"):
        mc.extract(SimpleITK.Image([4, 4, 4], SimpleITK.sitkVectorUInt8, 3))
