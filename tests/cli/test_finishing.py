"""Cropping, cleaning, simplifying and labels, by their flags."""

import csv
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.export.files import ExportOptions
from mcubes_gpu.export.job import export
from mcubes_gpu.geometry import Segment
from mcubes_gpu.geometry.layers import Layers
from tests.oracle import assert_same_points, noise
from tests.surfaces import request_of


def organs():
    data = np.zeros((20, 12, 10), np.uint8)
    data[1:9, 1:11, 1:9], data[9:19, 2:8, 2:6], data[19, 11, 9] = 1, 4, 9
    return data


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("words", [[], ["--brick", 9]])
def test_the_flags_are_the_methods_in_order(command, words):
    np.save("a.npy", data := noise((24, 24, 24)))
    steps = ["--triangles", 9000, "--largest", "--min-volume", 2, "--fill", "--smooth", 3]
    crop = ["--crop", 2, 3, "-inf", 20.5, 21, 19]
    line = ["a.npy", "--level", 0.3, "--closed", *steps, *crop, *words, "-o", "a.ply"]
    status, out, errors = command("export", *line)
    assert (status, errors) == (0, "")
    assert "9,000 triangles" in out
    part = mc.Volume(data).crop((2, 3, 0), (21, 21, 19))
    mesh = mc.extract(part, 0.3, closed=True, smooth=3, brick=words[1] if words else None)
    expected = mesh.filled().without_specks(2).largest().simplify(9000)
    np.testing.assert_array_equal(
        trimesh.load_mesh("a.ply", process=False).vertices, expected.vertices
    )


@pytest.mark.parametrize("source", ["sphere", "x^2 + y^2 + z^2 = 0.503", "a.xyz"])
def test_a_crop_of_a_field_keeps_its_samples(command, source):
    Path("a.xyz").write_text("0 0 0 0.7\n0.1 0 0 0.7\n")
    line = ["export", source, "--bounds", -1, 1, "--resolution", 21, "-o", "a.ply"]
    command(*line)
    whole = trimesh.load_mesh("a.ply", process=False).vertices
    assert command(*line, "--crop", "-9,-9,0.15,9,9,9")[0] == 0
    cropped = trimesh.load_mesh("a.ply", process=False).vertices
    assert_same_points(cropped, whole[whole[:, 2] > 0.0999])


@pytest.mark.parametrize("words", [[], ["--all-labels"], ["--label", 1, "--brick", 8, "--blur", 1]])
def test_a_unit_reaches_the_file_and_the_report(command, words):
    np.save("a.npy", organs() == 1)
    assert " mm^3" in command("export", "a.npy", "--unit", "mm", *words, "-o", "a.glb")[1]
    assert trimesh.load("a.glb").extents[0] == pytest.approx(0.008, rel=0.1)


def test_the_table(command):
    np.save("a.npy", organs())
    Path("n.txt").write_text(
        '1 9 9 9 1 1 1 "=1+2"\n4 9 9 9 1 1 1 "côte, "left""\n9 9 9 9 1 1 1 "1-2"', "utf-8"
    )
    line = ["export", "a.npy", "--spacing", 1, 2, 3, "--all-labels", "--names", "n.txt"]
    assert command(*line, "--table", "t.csv", "-o", "a.obj")[0] == 0
    first, second, third = rows("t.csv")
    assert ",".join(first) == "label,name,voxels,voxel_volume,mesh_volume,area,x,y,z"
    assert [row["name"] for row in (first, second, third)] == ["'=1+2", 'côte, "left"', "'1-2"]
    mesh = mc.extract(mc.Volume(organs(), (1, 2, 3)), label=4)
    expected = [4, 240, 1440, mesh.volume, 2 * (120 + 120 + 144), 13.5, 9, 10.5]
    assert [float(v) for name, v in second.items() if name != "name"] == pytest.approx(expected)

    words = ["--labels", 4, 9, "--min-volume", 2, "--crop", "12,0,0,99,99,99", "--table", "t.csv"]
    assert "under --min-volume: 9" in command(*line, *words, "-o", "a.glb")[2]
    assert [(row["voxels"], row["x"]) for row in rows("t.csv")] == [("168", "15"), ("1", "19")]
    assert list(trimesh.load("a.glb").geometry) == ['côte, "left"']


def test_hidden_segments_and_uneven_slices_are_cropped_and_counted(tmp_path):
    volume = mc.Volume(organs())
    box = (range(5, 12), range(3, 5), range(3, 5))
    volume._segments = {
        1: Segment("liver", (1, 0, 0)),
        2: Segment("vein", None, box, np.ones((7, 2, 2), bool)),
    }
    volume._layers = Layers.of_slices(volume.data.shape, np.outer(np.arange(10) > 3, (0, 0, 2.0)))
    meshes = mc.extract_labels(part := volume.crop((8, 0, 0), 99))
    assert (meshes[1].name, meshes[1].color, meshes[2].name) == ("liver", (1, 0, 0), "vein")
    assert 2 not in mc.extract_labels(volume.crop((14, 0, 0), 99).crop(0, 99))
    assert len(mc.extract(volume.crop((14, 0, 0), 99), label=2).faces) == 0
    request = request_of(part, all_labels=True, labels=[2])
    list(export(request, ExportOptions(None, table=tmp_path / "t.csv")))
    (row,) = rows(tmp_path / "t.csv")
    assert [float(row[n]) for n in ("voxels", "voxel_volume", "x", "z")] == [16, 32, 9.5, 4.5]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--tolerance -1", "cannot be negative"),
        ("--min-volume -1", "cannot be negative"),
        ("--triangles 0", "at least 1"),
        ("--unit furlong", "must be one of"),
        ("--crop 5 1", "must be below"),
        ("--crop 50 60", "reaches from (0, 0, 0) to (19, 11, 9)"),
        ("--all-labels --labels 1,5", "no label 5"),
        ("--all-labels --names absent.txt", "colour table absent.txt"),
        ("--all-labels --table absent/t.csv", "does not exist"),
        ("--all-labels --table t.xlsx", "ends in .csv"),
        ("--all-labels --names n.csv --table n.csv", "it is the input"),
        ("--all-labels --shared-walls --blur 1", "cannot be shared"),
        ("--all-labels --level 1", "takes no --level"),
        *((f"--{flag}", "goes with --all-labels") for flag in ("labels 1", "shared-walls")),
    ],
)
@pytest.mark.parametrize("verb", ["export -o a.glb", "render -o a.png", "view"])
def test_a_bad_value_gets_one_line_before_any_meshing(command, monkeypatch, verb, words, message):
    monkeypatch.setattr("mcubes_gpu.marching_cubes.indexed.Emitter", None)
    np.save("a.npy", organs())
    Path("n.csv").write_text("LabelValue,Name\n1,a\n")
    status, _, errors = command(*verb.split(), "a.npy", *words.split())
    assert status != 0
    assert message in errors
    assert errors.count("\n") == 1
    assert sorted(path.name for path in Path().iterdir()) == ["a.npy", "n.csv"]


def test_a_surface_that_is_filtered_away_says_so(command):
    line = ["sphere", "--resolution", 12, "--min-volume", 99]
    assert "left after --min-volume. Nothing was" in command("export", *line, "-o", "a.stl")[2]
    assert "left after --min-volume. The picture" in command("render", *line, "-o", "a.png")[2]
    assert "--closed makes" in command("export", *line, "--fill", "-o", "a.stl")[2]
    np.save("a.npy", organs())
    assert "within the crop" in command("export", "a.npy", "--crop", 2, 4, "-o", "a.stl")[2]
    line = ["a.npy", "--all-labels", "--shared-walls", "-o", "a.glb"]
    assert "--shared-walls is ignored" in command("export", *line)[2]
    line = ["a.npy", "--all-labels", "--min-volume", 9999, "-o", "a.glb"]
    assert "Every label is under --min-volume" in command("export", *line)[2]


def test_render_shows_labels_in_their_colours_and_what_the_filters_leave(command):
    np.save("a.npy", organs())
    Path("n.txt").write_text("1 a 255 0 0 0\n4 b 0 255 0 0\n9 c 0 0 255 0\n")

    def shown(*words):
        line = ["a.npy", "--all-labels", "--names", "n.txt", "--size", "200x150", *words]
        assert command("render", *line, "-o", "a.png")[0] == 0
        pixels = np.asarray(Image.open("a.png").convert("RGB")).reshape(-1, 3).astype(int)
        return (2 * pixels - pixels.sum(axis=1, keepdims=True) > 20).any(axis=0).tolist()

    assert shown("--camera", "30,30", "--table", "t.csv") == [True, True, True]
    assert len(rows("t.csv")) == 3
    assert shown("--camera", "30,30", "--min-volume", 1, "--triangles", 99) == [True, True, False]
    assert shown("--crop", 10, 0, 0, 18, 9, 9, "--clip", "x:0.5") == [False, True, False]
