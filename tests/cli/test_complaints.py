"""A flag is obeyed or complained of, and a command harms no input."""

import os
import shlex
from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image

from tests.oracle import dot

SMALL = "--size 32x32"


@pytest.fixture
def run(command):
    nibabel.Nifti1Image(np.stack([dot(), dot()], axis=3), np.eye(4)).to_filename("4d.nii")
    np.save("balls.npy", np.eye(3))
    np.save("orbital.npy", -dot())
    return lambda line: command(*shlex.split(line))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("export 4d.nii --time 1 -o a.stl", "--time is ignored; --timepoint"),
        ("export 4d.nii --all-labels --time 1 -o a.glb", "--time is ignored; --timepoint"),
        (
            "export 4d.nii --level 0.2 --level=0.5 -o a.stl",
            "--level is given 2 times; once for each",
        ),
        ("export 4d.nii --label 2 --label 1 -o a.stl", "--label is given 2 times; --all-labels"),
        ("export 4d.nii -o b.stl --output a.stl", "--output is given 2 times"),
        ("export x+a --param a=1 --param a=0 --resolution 4 -o a.stl", "--param a is given 2"),
        (
            f"render 4d.nii --frames 2 --duration 3 {SMALL} -o a.gif",
            "--duration is; --animate time",
        ),
        (f"render 4d.nii --fps 25 {SMALL} -o a.png", "--fps is ignored; .gif"),
        (f"render balls.npy --spheres --smooth 2 {SMALL} -o a.png", "--spheres ignores --smooth"),
        (
            f"render balls.npy --spheres --blur 1 --inside above {SMALL} -o a.png",
            "--blur, --inside",
        ),
        (f"render balls.npy --spheres --mode indexed {SMALL} -o a.png", "--mode is ignored"),
        ("info 4d.nii --gpu 0", "--gpu is ignored"),
        ("info --series 1", "--series is ignored"),
        (f"render 4d.nii --level 5 {SMALL} -o a.png", "no surface at level 5; from 0 to 1"),
        (f"capture 4d.nii --level 5 --frames 1 {SMALL} -o out", "no surface at level 5; 0 to 1"),
    ],
)
def test_what_has_no_effect_gets_one_warning(run, line, said):
    status, _, errors = run(line)
    assert (status, len(errors.splitlines())) == (0, 1), errors
    assert all(part in errors for part in ("warning: ", *said.split("; "))), errors


def test_the_viewer_warns_before_it_opens(run, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "--limits is ignored" in run("view 4d.nii --limits 0 1")[2]


@pytest.mark.parametrize("verb", ["view", "render -o a.png", "capture -o out"])
def test_every_command_refuses_a_mode_that_cannot_draw_a_filter(run, verb):
    status, _, errors = run(f"{verb} 4d.nii --smooth 2 --mode histopyramid")
    assert (status, errors) == (1, "mcubes-gpu: Smoothing needs the indexed mode.\n")


@pytest.mark.parametrize(
    "line",
    [
        "export orbital.npy --level -0.03 --closed --inside below -o a.stl",
        "export orbital.npy --level -0.03 --closed -o a.stl",
        f"render x+3-t --resolution 4 --animate time --duration 6 --frames 2 {SMALL} -o a.gif",
    ],
)
def test_what_has_its_effect_gets_none(run, line):
    assert run(line)[::2] == (0, "")


@pytest.mark.parametrize("output", ["cloud.ply", "./sub/../cloud.ply", "link.ply", "twin.ply"])
def test_no_export_replaces_its_input(run, output):
    run("export 4d.nii --points -o cloud.ply")
    before = Path("cloud.ply").read_bytes()
    os.mkdir("sub"), os.symlink("cloud.ply", "link.ply"), os.link("cloud.ply", "twin.ply")
    status, _, errors = run(f"export cloud.ply -o {output}")
    assert (status, Path("cloud.ply").read_bytes()) == (1, before)
    assert "it is the input" in errors


def test_no_picture_replaces_a_slice(run):
    os.mkdir("in")
    for at, page in enumerate(dot("u1")):
        Image.fromarray(page).save(f"in/{at}.png")
    assert "it is the input" in run(f"render in {SMALL} -o in/1.png")[2]
    assert Image.open("in/1.png").size == (3, 3)
    for _ in range(2):
        assert run(f"render in {SMALL} -o in/preview.png")[::2] == (0, "")
    assert "no file of particles" in run("export in --radius 1 -o a.stl")[2]


@pytest.mark.parametrize("line", ["export 4d.nii -o a.stl", "render 4d.nii -o a.png"])
def test_a_read_only_file_is_left_alone(run, line):
    (path := Path(line.split()[-1])).write_text("old")
    path.chmod(0o444)
    status, _, errors = run(line)
    assert (status, path.read_text()) == (1, "old")
    assert "read-only" in errors


@pytest.mark.parametrize("rate", [25, 30, 40])
def test_a_gif_plays_at_the_mean_rate_asked_for(run, rate):
    run(f"render 4d.nii --frames 12 --fps {rate} {SMALL} -o a.gif")
    movie, lengths = Image.open("a.gif"), []
    for number in range(movie.n_frames):
        movie.seek(number)
        lengths.append(movie.info["duration"])
    assert sum(lengths) == 12_000 / rate
    assert min(lengths) >= 20  # players slow down anything shorter


def test_a_name_that_is_not_utf8_can_be_captured(command):
    np.save(name := os.fsdecode(b"sch\xe4del.npy"), dot())
    assert command("capture", name, "--frames", 1, *SMALL.split(), "-o", "out")[::2] == (0, "")
