"""Command lines that follow a release's user docs keep working.

The expected values are what the release gave. Add rows for each release, and never edit one.
"""

import re
import shlex
import shutil
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
import trimesh
from PIL import Image

READING = "--timepoint --series --spacing --shape --dtype --axes"
SURFACE = (
    "--level --resolution --bounds --time --param --inside --closed --label --blur --smooth "
    f"--radius {READING}"
)
FINISHING = (
    "--crop --fill --min-volume --largest --triangles --tolerance --surface --lobes --color-by "
    "--colormap --limits --unit --all-labels --labels --names --shared-walls --table"
)
FRAMING = "--camera --up --orthographic --scale-bar --background --box --shading"
SHAPE = "--channel --lipschitz --topology --sharp"
FLAGS = {
    "99cef3b": {
        "view": f"{SURFACE} --mode --spheres",
        "render": f"{SURFACE} -o --gpu --size --clip --transparent --spheres --animate --frames "
        "--duration",
        "capture": f"{SURFACE} -o --gpu --mode --frames --baseline",
        "export": f"{SURFACE} -o --gpu --largest --points --all-labels --brick --scheduler",
        "info": f"{READING} --gpu",
    },
    "5498105": {
        "view": f"{SHAPE} {FINISHING} {FRAMING} --clip --paused",
        "render": f"{SHAPE} {FINISHING} {FRAMING} --fps",
        "capture": SHAPE,
        "export": f"{SHAPE} {FINISHING}",
        "info": "--channel --check",
    },
}
CUBE = "'max(abs(x + y), abs(x - y), abs(z)) - 0.6'"


@pytest.fixture
def run(command):
    """Run a line in a folder of small inputs, and return its exit status, output and errors."""
    data = (np.arange(120) % 7 // 2).astype(">u2")
    data.tofile("a.bin")
    np.savez("a.npz", a=np.zeros((2, 2, 2)), b=data.reshape(4, 5, 6))
    np.savetxt("a.xyz", np.eye(3))

    radii = np.linalg.norm(np.indices((16, 16, 16), np.float32) - np.float32(7.5), axis=0)
    np.save("shells.npy", (radii < 7).astype(np.uint8) + (radii < 5) + (radii < 3))
    channels = np.stack([radii, 3 - abs(radii - 5)], axis=1)
    tifffile.imwrite("cells.tif", channels, imagej=True, metadata={"axes": "ZCYX"})
    nibabel.save(nibabel.Nifti1Image(np.stack([6 - radii, 4 - radii], -1), np.eye(4)), "beat.nii")
    Path("names.txt").write_text("1 skin 255 200 180 255\n2 bone 255 255 255 255\n")
    shutil.copy(Path(__file__).with_name("5498105") / "typed.glsl", ".")
    return lambda line: command(*shlex.split(line))


@pytest.mark.parametrize("name", ["view", "render", "capture", "export", "info"])
def test_a_command_still_has_its_released_flags(command, name):
    status, printed, _ = command(name, "--help")
    released = {flag for table in FLAGS.values() for flag in table[name].split()}
    assert status == 0
    assert released - set(re.findall(r"-[\w-]+", printed)) == set()


@pytest.mark.parametrize(
    ("line", "triangles", "area"),
    [
        # 99cef3b
        (
            "gyroid --level 0.1 --resolution 20x21x22 --bounds -1 0.5 --time 1 --closed --param "
            "thickness=0.3 --inside above --blur 0.5 --smooth 3 --largest --brick 12 -o a.obj",
            8320,
            14.675,
        ),
        ("a.npz --series b --axes zyx --timepoint 0 --all-labels -o a.3mf", 680, 156.44),
        ("a.xyz --radius 0.6 --resolution 16 -o a.stl", 1572, 13.242),
        # 5498105
        (f"{CUBE} --resolution 24 --lipschitz 1.5 --sharp --tolerance 0.001 -o a.glb", 12, 5.5129),
        (
            "cells.tif --channel 1 --level 1sigma --crop 0 0 0 15 15 14 --closed --topology "
            "trilinear --fill --min-volume 1 --unit mm -o a.stl",
            1436,
            472.77,
        ),
        ("beat.nii --timepoint 1 --surface 1:gold --surface -1::0.4 -o a.glb", 1336, 419.22),
        (
            "typed.glsl --resolution 24 --param centre=0,0,0.1 --param hollow=true "
            "--param count=2 -o a.ply",
            752,
            3.1725,
        ),
    ],
)
def test_export_writes_the_mesh_that_it_wrote(run, line, triangles, area):
    status, printed, errors = run(f"export {line}")
    assert (status, errors) == (0, "")
    assert f" {triangles:,} triangles" in printed
    scene = trimesh.load_scene(line.split()[-1], process=False)
    assert sum(len(part.faces) for part in scene.geometry.values()) == triangles
    assert sum(part.area for part in scene.geometry.values()) == pytest.approx(area, rel=1e-3)


def test_export_writes_the_points_that_it_wrote(run):
    line = "export a.bin --shape 4x5x6 --dtype '>u2' --spacing 1 2 3 --label 2 --points -o a.ply"
    assert run(line)[0] == 0
    cloud = trimesh.load("a.ply")
    assert (len(cloud.vertices), cloud.extents.tolist()) == (108, [3, 8, 15])


def test_export_writes_named_labels_and_a_table_with_its_released_columns(run):
    status, _, errors = run(
        "export shells.npy --all-labels --labels 1,2 --names names.txt --smooth 5 --shared-walls "
        "--triangles 1000 --table a.csv -o a.glb"
    )
    assert (status, errors) == (0, "")
    parts = trimesh.load_scene("a.glb").geometry
    assert list(parts) == ["skin", "bone"]
    assert sum(len(part.faces) for part in parts.values()) == pytest.approx(1000, abs=8)
    header, skin, _ = Path("a.csv").read_text(encoding="utf-8-sig").splitlines()
    assert header.startswith("label,name,voxels,voxel_volume,mesh_volume,area,x,y,z")
    assert skin.startswith(f"1,skin,{(np.load('shells.npy') == 1).sum()},")


@pytest.mark.parametrize(
    ("line", "frames", "mean_color"),
    [
        # These flags date from 99cef3b, but the lighting is that of 5498105.
        ("beat.nii --level 0 --closed --clip x:0.6 --transparent -o a.png", 1, (89, 71, 48, 112)),
        ("a.xyz --radius 0.3 --spheres -o a.png", 1, (52, 47, 45, 255)),
        (
            "metaballs --resolution 16 --animate both --frames 2 --duration 1 -o a.gif",
            2,
            (56, 50, 46, 255),
        ),
        # 5498105
        (
            "beat.nii --lobes --level 1 --color-by z --colormap RdBu --limits -5 20 --camera "
            "30,20,fit --up y --orthographic --scale-bar --unit cm --background white --box "
            "-o a.png",
            1,
            (231, 228, 228, 255),
        ),
        (
            "beat.nii --surface 0:skyblue:0.3 --surface 2:#ffd700 --animate time --fps 10 "
            "--camera -60,25,1.15,0.1,0,0.2 --shading flat -o a.gif",
            2,
            (41, 45, 45, 255),
        ),
    ],
)
def test_render_draws_the_picture_that_it_drew(run, line, frames, mean_color):
    status, _, errors = run(f"render --size 160x120 {line}")
    assert (status, errors) == (0, "")
    with Image.open(line.split()[-1]) as picture:
        assert (picture.size, picture.n_frames) == ((160, 120), frames)
        assert np.mean(picture.convert("RGBA"), axis=(0, 1)) == pytest.approx(mean_color, abs=2)


@pytest.mark.parametrize(
    "line",
    [
        "gyroid",
        "view --mode geometry-shader",
        "view beat.nii --paused --surface 0:skyblue:0.3 --smooth 20 --largest --clip -y:0.5",
    ],
)
def test_view_gets_as_far_as_needing_a_display(run, line):
    status, _, errors = run(line)
    assert status == 1 and "display" in errors, errors
