"""Each command says what it chose, and refuses a number of frames that it could never finish."""

import re
import shlex

import nibabel
import numpy as np
import pytest
import trimesh
from PIL import Image, ImageSequence

import mcubes_gpu as mc

DISTANCES = np.linalg.norm(np.indices((12, 12, 12)) - 5.5, axis=0) - 3
ENDINGS = [
    "export -o a.stl",
    "export -o a.glb",
    "render --size 32x32 -o a.png",
    "render --size 32x32 --frames 2 -o a.gif",
    "capture --size 32x32 --frames 1 --mode indexed -o out",
]


@pytest.fixture
def run(command):
    np.save("distances.npy", DISTANCES)
    np.save("mask.npy", 8 * (DISTANCES < 0))
    np.savetxt("row.xyz", [[0, 0, 0], [3, 0, 0], [60, 0, 0]])  # 20 apart, on average

    def run(line):
        status, out, err = command(*shlex.split(line))
        assert (status, err) == (0, "")
        return out

    return run


@pytest.mark.parametrize("line", ENDINGS)
def test_a_command_says_the_level_and_a_side_that_is_not_the_usual_one(run, line):
    assert "level 0, inside below" in run(f"{line} distances.npy")


@pytest.mark.parametrize(
    "line", [ENDINGS[0], *(pytest.param(line, marks=pytest.mark.slow) for line in ENDINGS[2:])]
)
def test_a_command_says_the_radius_and_the_resolution(run, line):
    assert re.search(r"level 0, radius 20, resolution 128x5\dx5\d", run(f"{line} row.xyz"))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("mask.npy", "level 4, "),
        ("mask.npy --label 8", ""),
        ("distances.npy --level 0", "inside below, "),
        ("distances.npy --level 0 --inside below", ""),
        ("distances.npy --surface 0 --surface 1", "levels 0 1, inside below, "),
        ("distances.npy --surface 0 --surface 4", "levels 0 4, inside below at 0, "),
        ("row.xyz --level 0 --radius 9 --resolution 16", ""),
        ("x --level 0.5 --crop 0.4 0 0 0.6 0.1 0.1", "resolution 128x128x128, "),
    ],
)
def test_only_what_was_chosen_is_said(run, flags, said):
    assert re.match(rf"a.glb: {said}[\d,]+ triangles", run(f"export {flags} -o a.glb"))


def test_levels_of_both_signs_each_go_around_their_own_lobe(run):
    np.save("orbital.npy", (np.arange(12) - 5.5) * np.exp(-DISTANCES - 3))
    run("export orbital.npy --surface 0.1 --surface -0.1 --closed -o a.glb")
    one, other = trimesh.load_scene("a.glb").geometry.values()
    assert 0 < one.volume == pytest.approx(other.volume, rel=1e-3)


def test_a_movie_keeps_the_side_of_its_first_timepoint(run):
    cut = DISTANCES.copy()
    cut[0, 0, 0] = -1e-6
    nibabel.save(nibabel.Nifti1Image(np.stack([DISTANCES, cut], -1), np.eye(4)), "a.nii")
    run("render a.nii --closed --animate time --size 32x32 -o a.gif")
    with Image.open("a.gif") as movie:
        first, second = (np.asarray(one.convert("L"), int) for one in ImageSequence.Iterator(movie))
    assert abs(first - second).mean() < 2


def test_info_takes_a_crop_and_shows_the_radius_and_the_side(run):
    assert re.search(r"shape: +3x4x5\n", run("info mask.npy --crop 1 1 1 3 4 5"))
    assert re.search(r"radius: +20\n", run("info row.xyz"))
    assert re.search(r"radius: +0.25\n", run("info row.xyz --radius 0.25"))
    assert re.search(r"default level: +0\ninside: +below\n", run("info distances.npy"))


@pytest.mark.parametrize(
    "line", ["render -o a.mp4", "render --size 1x1 -o a.gif", "capture -o out"]
)
def test_a_billion_frames_are_refused_before_the_source_is_read(command, line):
    status, _, err = command(*line.split(), "absent.nii", "--frames", 10**9)
    assert status == 1 and "frames must be" in err
    with pytest.raises(mc.Error, match="frames must be"):
        mc.render("absent.nii", "a.mp4", frames=10**9)
