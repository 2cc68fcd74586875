import os
from pathlib import Path

import nibabel
import numpy as np
import pytest
import trimesh

from mcubes_gpu.core import progress


@pytest.fixture
def head(command):
    """A 2x2x2 block that touches the border, and a speck."""
    data = np.zeros((6, 6, 6), np.int16)
    data[:2, 1:3, 1:3] = data[4, 4, 4] = 600
    image = nibabel.Nifti1Image(data, np.diag([2, 2, 2, 1]))
    image.header.set_xyzt_units("mm")
    image.to_filename("head.nii.gz")
    return "head.nii.gz"


def test_export_ends_with_one_line_about_the_file(command, head):
    status, out, err = command("export", head, "--level", 300, "--closed", "-o", "skull.stl")
    back = trimesh.load_mesh("skull.stl")
    assert (status, err, out.count("\n"), back.is_volume) == (0, "", 1, True)
    assert f"{len(back.faces)} triangles" in out
    assert f"area {back.area:.6g} mm^2, volume {back.volume:.6g} mm^3, watertight" in out
    assert "--closed caps" in command("export", head, "-o", "open.ply")[1]


def test_the_flags_reach_the_mesh(command, head):
    command("export", "--spacing", 1, 1, 3, head, "--label", 600, "--largest", "-o", "a.obj")
    assert trimesh.load_mesh("a.obj").extents.tolist() == [1.5, 2, 6]
    np.zeros(24, "<u2").tofile("a.bin")
    assert "2x3x4" in command("info", "a.bin", "--shape", "2x3x4", "--dtype", "uint16")[1]
    command("export", "x^2+y^2+z^2 = r^2", "--param", "r=2", "--bounds", -3, 3, "-o", "b.glb")
    assert trimesh.load_mesh("b.glb").extents == pytest.approx([4, 4, 4], abs=0.01)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["head.nii.gz", "--level", 700], "range from 0 to 600"),
        (["head.nii.gz", "--label", 7], "label 7: its values range from 0 to 600"),
        (["2 * x + 5"], "range from 3 to 7"),
        (["sqrt(x - 2)"], "all NaN"),
        (["sphere", "--spacing", 2], "are for volumes"),
    ],
)
def test_no_surface_writes_nothing_and_gives_the_range(command, head, words, message):
    Path("old.stl").write_text("old")
    status, _, err = command("export", *words, "-o", "old.stl")
    assert (status, len(err.splitlines())) == (1, 1)
    assert message in err
    assert (sorted(os.listdir()), Path("old.stl").read_text()) == ([head, "old.stl"], "old")


def test_a_bad_destination_is_refused_before_reading(command):
    assert "a mesh's name ends in" in command("export", "gone.nii", "-o", "a.txt")[2]


def test_long_steps_report_progress(command, head, monkeypatch):
    heard = []
    monkeypatch.setattr(
        "mcubes_gpu.core.progress.bar", lambda steps, what: heard.append(what) or steps
    )
    command("export", head, "-o", "a.stl")
    assert list(dict.fromkeys(heard)) == [
        "Reading",
        "Measuring",
        "Placing vertices",
        "Joining them",
        "Writing",
    ]
    assert progress.track(range(3), "unheard") == range(3)


def test_info_describes_a_volume(command, head):
    facts = dict(line.split(":") for line in command("info", head)[1].splitlines())
    wanted = {"shape": "6x6x6", "type": "int16", "spacing": "(2, 2, 2)", "space": "RAS"}
    wanted |= {"unit": "mm", "range": "0 to 600", "default level": "300"}
    assert {name: facts[name].strip() for name in wanted} == wanted


def test_capture_takes_a_volume(command, head):
    assert command("capture", head, "--frames", 1, "--size", "64x64", "-o", "out")[0] == 0
    assert Path("out/histopyramid-6x6x6.png").exists()
