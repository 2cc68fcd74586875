"""Movies of 4D files."""

import tracemalloc
from pathlib import Path

import nibabel
import numpy as np
import pytest

from tests.pictures import box_around, frames_of, picture, save_beating

RADII = [4, 6, 8, 10, 7]
MOVIE = ["--animate", "time", "--size", "100x100", "--orthographic", "--background", "blue"]


def widths(path):
    return np.array([np.ptp(box_around(one[..., 0] > 60)[::2]) for one in frames_of(path)])


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
@pytest.mark.parametrize("words", [[], ["--smooth", 2], ["--surface=-1::0.8"]])
def test_each_timepoint_is_a_frame_at_one_level_and_one_camera(command, name, words):
    save_beating("4d.nii.gz", RADII)
    level, grown = (["--level", 0], 0) if "--surface=-1::0.8" not in words else ([], 1)
    status, out, err = command("render", "4d.nii.gz", *level, *words, *MOVIE, "-o", name)
    assert (status, err) == (0, "") and "5 frames" in out
    np.testing.assert_allclose(widths(name), 90 * np.add(RADII, grown) / (10 + grown), atol=2.5)


def test_a_level_in_sigmas_is_the_first_timepoints(command):
    save_beating("4d.nii", [4, 8])
    first = nibabel.load("4d.nii").get_fdata()[..., 0]
    level = first.mean() + 1.5 * first.std()
    out = command("render", "4d.nii", "--level", "1.5sigma", *MOVIE, "-o", "a.gif")[1]
    assert f"level {level:.6g}" in out
    small, large = widths("a.gif")
    assert small / large == pytest.approx((4 - level) / (8 - level), abs=0.03)


@pytest.mark.parametrize(
    ("words", "order"),
    [(["--timepoint", 3], [3, 4, 0, 1, 2]), (["--frames", 10], np.arange(10) // 2)],
)
def test_a_movie_starts_where_it_is_told_and_is_as_long(command, words, order):
    save_beating("4d.nii", RADII)
    assert command("render", "4d.nii", "--level", 0, *words, *MOVIE, "-o", "a.gif")[0] == 0
    np.testing.assert_allclose(widths("a.gif"), 9 * np.take(RADII, order), atol=2)


def test_a_timepoint_with_no_surface_is_a_blank_frame(command):
    save_beating("4d.nii", [-1, 5])
    status, _, err = command("render", "4d.nii", "--level", 0, *MOVIE, "-o", "a.gif")
    assert (status, err) == (0, "")
    assert [(frame[..., 0] > 60).any() for frame in frames_of("a.gif")] == [False, True]


def test_all_frames_share_one_colour_scale(command):
    save_beating("4d.nii", [4, 10])
    words = ["--level", 0, "--color-by", "sqrt((x-12)^2 + (y-12)^2 + (z-12)^2)", "--colormap=bwr"]
    command("render", "4d.nii", *words, "--animate", "time", "--size", "200x120", "-o", "a.gif")
    small, large = frames_of("a.gif")
    assert (small[60, 75].argmax(), large[60, 75].argmax()) == (2, 0)
    assert abs(small[:, 160:] - large[:, 160:]).mean() < 2


def test_labels_may_come_and_go(command):
    data = np.zeros((8, 8, 8, 3), "u1")
    data[1:4, 1:7, 1:7, 1:], data[5:7, 1:7, 1:7, 2] = 1, 3
    nibabel.Nifti1Image(data, np.eye(4)).to_filename("4d.nii")
    words = ["render", "4d.nii", "--all-labels", *MOVIE[:-1], "black", "-o", "a.gif"]
    assert command(*words, "--labels", "1,3")[::2] == (0, "")
    none, one, two = (frame.any(axis=2).sum() for frame in frames_of("a.gif"))
    assert 0 == none < one < two
    assert "no such labels" in command(*words, "--labels", 7)[2]


def test_a_turn_holds_each_of_a_few_timepoints_for_as_long(command):
    save_beating("4d.nii", [4, 6, 8], side=19)
    out = command("render", "4d.nii", "--animate", "both", "--size", "16x16", "-o", "a.gif")[1]
    assert "102 frames, level " in out


def test_a_gifs_background_is_exact_in_every_frame(tmp_path):
    picture("gyroid", path=tmp_path / "a.gif", frames=12, resolution=24, color_by="z")
    for frame in frames_of(tmp_path / "a.gif"):
        assert (frame[:4] == (26, 28, 34)).all()


def test_a_duration_is_complained_of(command):
    save_beating("4d.nii", RADII)
    err = command("render", "4d.nii", "--level", 0, "--duration", 2, *MOVIE, "-o", "a.gif")[2]
    assert "--duration is ignored" in err


@pytest.mark.slow
@pytest.mark.parametrize("name", ["4d.nii", "4d.nii.gz"])
def test_memory_does_not_grow_with_the_number_of_timepoints(tmp_path, name):
    peaks = []
    for count in (4, 4, 40):  # the first warms up
        save_beating(tmp_path / name, [20] * count, side=64)
        tracemalloc.start()
        picture(tmp_path / name, (32, 32), path=tmp_path / "a.gif", level=0, animate="time")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(frames_of(Path(tmp_path, "a.gif"))) == count
    assert peaks[2] < peaks[1] + 4 * 4 * 64**3  # four timepoints' worth, of 36 more
