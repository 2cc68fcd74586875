"""The figure of `--slices`: three flat panes beside the 3D view."""

import nibabel
import numpy as np
import pytest

import mcubes_gpu as mc
from tests.pictures import box_around, picture
from tests.slices import FORMULA, is_grey, ramp, volume_of


def spot_in_panes(seen):
    """Where the white spot is in each pane, from -1 to 1 to the right and up, or None."""
    places = []
    for cell in (seen[:200, 200:], seen[200:, :200], seen[200:, 200:]):
        left, top, right, bottom = box_around((cell == 64).all(axis=2))
        rows, columns = np.nonzero((cell[top:bottom, left:right] > 200).all(axis=2))
        found = len(rows) and (columns.mean() / (right - left), 1 - rows.mean() / (bottom - top))
        places.append(tuple(np.sign(np.subtract(found, 0.5))) if found else None)
    return places


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (None, [(1, -1), (1, 1), (-1, 1)]),  # from above, from -y, and from +x
        ("RAS", [(-1, -1), (-1, 1), (1, 1)]),  # the patient's right is on the left
        ("LPS", [(1, 1), (1, 1), (-1, 1)]),
    ],
)
def test_panes_are_turned_as_their_readers_expect(space, expected):
    data = np.full((21, 21, 21), 64, "f4")
    data[14:19, 2:7, 14:19] = 255
    options = {"size": (400, 400), "window": (0, 255), "level": 100, "background": "blue"}
    volume = mc.Volume(data, space=space)
    assert spot_in_panes(picture(volume, slices=True, **options)) == [None] * 3
    moved = picture(volume, slices=[True, "x:16", "y:4", "z:16"], **options)
    assert spot_in_panes(moved) == expected
    assert (moved[:200, :200, 0] > moved[:200, :200, 2] + 40).sum() > 200  # the surface, in 3D


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (300, 60), (60, 300), (101, 77)])
def test_a_figure_may_have_any_shape(size):
    seen = picture(FORMULA, size, slices=True, scale_bar=True, legend=True, resolution=8)
    assert seen.shape == (*size[::-1], 3)


def test_a_tall_volumes_panes_stand_in_a_row_and_fill_the_height():
    seen = picture(np.indices((8, 8, 32))[0], (640, 360), slices=True, background="blue", level=3)
    _, top, _, bottom = box_around(is_grey(seen[:, 480:]) & (seen[:, 480:, 0] < 200))
    assert bottom - top > 300


def test_the_command_gives_the_same_figure(render):
    volume, _ = volume_of("oblique", ramp)
    nibabel.Nifti1Image(volume.data, volume.affine).to_filename("a.nii")
    words = ["--slices", "--slice", "z:-2.5", "--window", -20, 50, "--size", "200x200"]
    expected = picture("a.nii", (200, 200), slices=[True, "z:-2.5"], window=(-20, 50))
    np.testing.assert_array_equal(render("a.nii", *words), expected)


def test_a_clear_background_stays_clear_and_a_slice_is_solid():
    seen = picture(FORMULA, slices=True, transparent=True, size=(300, 300), resolution=16)
    assert seen[0, 0, 3] == 0 and (seen[200:250, 200:250, 3] == 255).all()
