"""A file for each label or timepoint, and tables that need no mesh file."""

import csv
import unicodedata
from pathlib import Path

import nibabel
import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy import ndimage

import mcubes_gpu as mc
from tests.pictures import ball, box_around, save_beating

pytestmark = pytest.mark.one_driver


def files(folder="."):
    return sorted(one.as_posix() for one in Path(folder).rglob("*") if one.is_file())


def rows(path="t.csv"):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def blocks(count):
    """Label n is a row of n voxels."""
    data = np.zeros((count + 2, 2 * count + 1, 3), "u1")
    for label in range(1, count + 1):
        data[1 : label + 1, 2 * label - 1, 1] = label
    return data


def length_of(path):
    return round(trimesh.load_mesh(path).extents[0])


def name_them(names):
    with open("names.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("label", "name"), *enumerate(names, 1)])
    np.save("a.npy", blocks(len(names)))
    return "a.npy", "--all-labels", "--names", "names.csv"


def test_each_label_gets_a_file_in_any_format(command):
    words = name_them(["left kidney", "Leber", "脾"])
    status, out, err = command("export", *words, "-o", "out/{label:02}/{name}.stl")
    expected = ["out/01/left kidney.stl", "out/02/Leber.stl", "out/03/脾.stl"]
    assert (status, err, files("out")) == (0, "", expected)
    assert [line.split(":")[0] for line in out.splitlines()] == expected
    assert list(map(length_of, expected)) == [1, 2, 3]


AWKWARD = ["../../up", "/tmp/root", "..", ".", "a\\b", "C:evil", "~", "-rf", "CON", "nul.txt"]
AWKWARD += ["{label}", "x" * 300, "é" * 200, "a/b", "a_b", "A_B", "a_b-15", "end.", "ß", "SS"]
AWKWARD += [unicodedata.normalize(form, "é") for form in ("NFC", "NFD")] + ["same"] * 3


@pytest.mark.parametrize("pattern", ["{name}.ply", "{name}/mesh.ply", ".{name}/mesh.ply"])
def test_no_name_leaves_its_folder_or_takes_anothers_file(command, pattern):
    status, _, err = command("export", *name_them(AWKWARD), "-o", f"in/here/{pattern}")
    written = files("in/here")
    assert (status, err) == (0, "") and set(files()) == {"a.npy", "names.csv", *written}
    assert {path.count("/") for path in written} == {2 + pattern.count("/")}
    assert sorted(map(length_of, written)) == list(range(1, len(AWKWARD) + 1))
    assert len({unicodedata.normalize("NFC", path).casefold() for path in written}) == len(written)
    assert not any(set(path) & set('\\:*?"<>|') or "/CON." in path for path in written)


def test_numbers_that_run_together_do_not_overwrite_each_other(command):
    data = np.zeros((7, 3, 3, 12), "u1")
    data[1, 1, 1], data[3:5, 1, 1] = 1, 11
    nibabel.Nifti1Image(data, np.eye(4)).to_filename("a.nii")
    status, _, err = command("export", "a.nii", "--all-labels", "-o", "o/{label}{timepoint}.stl")
    assert status == 0 and len(files("o")) == 24 and "Two files would be named" in err


@pytest.mark.parametrize("more", [[], ["--brick", 8], ["--smooth", 2]])
def test_each_timepoint_gets_a_file_at_the_first_ones_level(command, more):
    save_beating("a.nii", [8, 4, -30, 10])
    status, out, err = command("export", "a.nii", *more, "-o", "b{timepoint}.stl")
    assert status == 0 and "These timepoints have no surface: 2." in err
    assert files() == ["a.nii", "b0.stl", "b1.stl", "b3.stl"]
    (level,) = {float(line.split("level ")[1].split(",")[0]) for line in out.splitlines()}
    for name, radius in (("b0.stl", 8), ("b1.stl", 4)):
        assert trimesh.load_mesh(name).extents[0] / 2 == pytest.approx(radius - level, abs=0.1)
    command("export", "a.nii", "--timepoint", 0, "-o", "c{timepoint}.stl")
    assert [name for name in files() if name[0] == "c"] == ["c0.stl"]


def test_levels_are_named_too_and_python_saves_a_file_each(command):
    assert command("export", "sphere", "--lobes", "--level", 0.1, "-o", "{name}.ply")[0] == 0
    assert files() == ["level -0.1.ply", "level 0.1.ply"]
    mc.save(mc.extract_labels(blocks(2), names={2: "../two"}), "o/{label} {name}.stl")
    assert files("o") == ["o/1 label 1.stl", "o/2 _._two.stl"]
    with pytest.raises(mc.Error, match="needs a dict of labels"):
        mc.save([ball()], "{label}.stl")


def test_pictures_of_timepoints_share_a_camera_and_labels_are_drawn_alone(command):
    save_beating("a.nii", [4, 8])
    flags = ["--size", "100x100", "--transparent", "--orthographic"]
    assert command("render", "a.nii", "--level", 0, *flags, "-o", "{timepoint}.png")[0] == 0
    small, large = (
        np.ptp(box_around(np.asarray(Image.open(f"{n}.png"))[..., 3])[::2]) for n in "01"
    )
    assert large == pytest.approx(90, abs=3) and small == pytest.approx(45, abs=3)
    Path("names.csv").write_text("label,name,color\n1,red,#ff0000\n2,blue,#0000ff\n")
    np.save("b.npy", blocks(2))
    words = ["b.npy", "--all-labels", "--names", "names.csv", *flags, "-o", "{name}.png"]
    assert command("render", *words)[0] == 0
    for name, sign in (("red", 1), ("blue", -1)):
        seen = np.asarray(Image.open(f"{name}.png")).astype(int)
        assert (seen[..., 3] > 0).mean() > 0.2 and (sign * (seen[..., 0] - seen[..., 2]) >= 0).all()


@pytest.mark.parametrize("more", [[], ["-o", "b.glb"], ["-o", "{timepoint}.glb", "--brick", 9]])
def test_a_table_has_a_row_for_each_surface_and_timepoint(command, more):
    save_beating("a.nii", radii := [8, 10, 1])
    status, out, _ = command(
        "export", "a.nii", "--surface", 0, "--surface", 2, "--table", "t.csv", *more
    )
    assert status == 0 and out.splitlines()[-1].endswith("6 rows")
    assert len(files()) == 2 + {0: 0, 2: 1, 4: 3}[len(more)]
    found = rows()
    assert [(row["timepoint"], row["level"]) for row in found] == [
        (t, n) for t in "012" for n in "02"
    ]
    for row in found[:4]:
        radius = radii[int(row["timepoint"])] - int(row["level"])
        assert float(row["mesh_volume"]) == pytest.approx(4 / 3 * np.pi * radius**3, rel=0.02)
        assert float(row["area"]) == pytest.approx(4 * np.pi * radius**2, rel=0.02)
        assert [float(row[axis]) for axis in "xyz"] == pytest.approx([12] * 3, abs=0.01)
    assert [found[5][name] for name in ("triangles", "mesh_volume", "x")] == ["0", "0", ""]


def test_an_open_surface_has_no_volume_and_a_cavity_moves_the_centroid(command):
    _, _, err = command("export", "z - 0.5", "--resolution", 8, "--table", "t.csv")
    assert "--closed" in err and (rows()[0]["mesh_volume"], float(rows()[0]["area"])) == ("", 4)
    hollow = "max(sqrt(x^2+y^2+z^2) - 0.8, 0.4 - sqrt((x-0.3)^2+y^2+z^2))"
    command("export", hollow, "--resolution", 64, "--table", "t.csv")
    assert float(rows()[0]["x"]) == pytest.approx(-0.3 / 7, abs=1e-3)


def test_a_table_of_labels_covers_the_timepoints_that_are_meshed(command):
    data = np.stack([blocks(2), blocks(2) * 0, blocks(2) & 2], axis=-1)
    nibabel.Nifti1Image(data, np.eye(4)).to_filename("a.nii")
    assert command("export", "a.nii", "--all-labels", "--table", "t.csv")[0] == 0
    assert [(row["timepoint"], row["voxels"]) for row in rows()] == [
        ("0", "1"),
        ("0", "2"),
        ("2", "2"),
    ]
    assert files() == ["a.nii", "t.csv"]
    command("export", "a.nii", "--all-labels", "--table", "t.csv", "-o", "a.glb")
    assert len(rows()) == 2 and "timepoint" not in rows()[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("export a.nii", "Give -o for a mesh file, --table"),
        ("export a.nii -o {label}.stl", "{label} needs --all-labels"),
        ("export sphere -o {timepoint}.stl", "{timepoint} is for a volume's file"),
        ("export a.nii -o {timepoint:x}.stl", "is no field"),
        ("export a.nii -o {name:.9}.stl", "is no field"),
        ("export a.nii -o {timepoint}.xyz", "name ends in"),
        ("export a.nii -o a.nii/{timepoint}.stl", "Cannot write"),
        ("export a.nii --table {timepoint}.csv", "takes no field"),
        ("export a.nii --table t.txt", "ends in .csv"),
        ("export a.nii --level 99 --table t.csv -o o/{timepoint}.stl", "has no surface"),
        ("export a.nii --level 99 -o o/{timepoint}.stl", "has no surface"),
        ("export a.nii --lobes -o {timepoint}.stl", "put {name} in the name"),
        ("render a.nii --table t.csv -o a.png", "goes with --all-labels"),
        ("render a.nii --animate time -o {timepoint}.gif", "leave out {timepoint}"),
    ],
)
def test_what_cannot_be_written_is_refused_and_leaves_no_file(command, line, words):
    save_beating("a.nii", [4, 5])
    status, _, err = command(*line.split())
    assert status == 1 and words in err and files() == ["a.nii"]


def test_a_misspelt_field_is_pointed_out_and_no_input_is_overwritten(command):
    assert "{time} stays in the name" in command("export", "sphere", "-o", "{time}.stl")[2]
    ball().save("level 0.ply")
    before = Path("level 0.ply").read_bytes()
    status, _, err = command("export", "level 0.ply", "--resolution", 24, "-o", "{name}.ply")
    assert status == 1 and "it is the input" in err and Path("level 0.ply").read_bytes() == before


def test_a_uniform_first_timepoint_chooses_neither_the_level_nor_the_window(command):
    data = np.zeros((9, 9, 9, 2), "f4")
    data[3:6, 3:6, 3:6, 1] = 200
    nibabel.Nifti1Image(data, np.eye(4)).to_filename("a.nii")
    assert "level 100," in command("export", "a.nii", "-o", "{timepoint}.ply")[1]
    _, out, err = command("render", "a.nii", "--slices", "--size", "40x40", "-o", "{timepoint}.png")
    assert out.count("level 100, window 0 200,") == 2 and "At timepoint 0: " in err
    status, _, err = command("export", "a.nii", "-o", "a.ply", "--table", "t.csv")
    assert status == 1 and "a.ply is not written, as timepoint 0" in err and len(rows()) == 2


@pytest.mark.parametrize("output", ["export -o o/{timepoint}.glb", "render -o o/{timepoint}.png"])
def test_a_table_may_lie_beside_the_files_and_covers_them_all(command, output):
    data = np.stack([blocks(2), blocks(2) & 2], axis=-1)
    nibabel.Nifti1Image(data, np.eye(4)).to_filename("a.nii")
    assert command(*output.split(), "a.nii", "--all-labels", "--table", "o/t.csv")[0] == 0
    assert [row["timepoint"] + row["label"] for row in rows("o/t.csv")] == ["01", "02", "12"]


def test_a_dict_of_labels_is_drawn_by_number_and_a_number_lets_names_repeat(command):
    meshes = mc.extract_labels(blocks(3), labels=[1, 3], names={1: "rib", 3: "rib"})
    mc.render(meshes, "{label}-{name}.png", size=(9, 9))
    assert files() == ["1-rib.png", "3-rib.png"]


def test_a_first_timepoint_of_whole_numbers_does_not_swell_the_later_ones(command):
    steps = np.zeros((24, 24, 24), "f4")
    steps[8:16, 8:16, 8:16], steps[10:14, 10:14, 10:14] = 1, 2
    data = np.stack([steps, ndimage.gaussian_filter(steps, 1)], axis=-1)
    nibabel.Nifti1Image(data, np.eye(4)).to_filename("a.nii")
    command("export", "a.nii", "--table", "t.csv")
    volumes = [float(row["mesh_volume"]) for row in rows()]
    assert volumes == pytest.approx((data >= 0.5).sum(axis=(0, 1, 2)), rel=0.05)


def test_a_label_that_comes_later_gets_its_movie_too(command):
    nibabel.Nifti1Image(np.stack([blocks(2) & 1, blocks(2)], -1), np.eye(4)).to_filename("a.nii")
    command(
        "render", "a.nii", "--all-labels", "--animate", "time", "--size", "9x9", "-o", "{label}.gif"
    )
    assert files() == ["1.gif", "2.gif", "a.nii"]
