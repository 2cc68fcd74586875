"""Mesh files as sources of the commands, and the commands that end in a file to print."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from tests import threemf
from tests.cli.test_finishing import rows
from tests.distances import distances, points_on
from tests.oracle import noise
from tests.parts import ball, box, joined

LATTICE = "max(part, abs(sin(x)*cos(y) + sin(y)*cos(z) + sin(z)*cos(x)) - 0.4)"
SMALL = ("--size", "240x160")


@pytest.fixture
def export(command):
    """Export with no complaint, and give the file's mesh."""

    def run(*words, to="out.ply"):
        status, _, errors = command("export", *words, "-o", to)
        assert (status, errors) == (0, "")
        return mc.Mesh.load(to)

    box((20, 10, 6)).save("part.stl")
    return run


def size_of(mesh):
    return np.ptp(mesh.vertices, axis=0)


@pytest.mark.parametrize("suffix", [".stl", ".obj", ".ply", ".3mf"])
def test_a_mesh_is_converted_as_it_is(export, suffix):
    mesh, part = export("part.stl", to=f"a{suffix}"), mc.Mesh.load("part.stl")
    np.testing.assert_array_equal(mesh.vertices[mesh.faces], part.vertices[part.faces])
    assert len(export(f"a{suffix}", to="b.stl").faces) == 12


def test_a_level_or_a_resolution_remeshes_it(export):
    assert 1000 < len(export("part.stl", "--resolution", 40).faces) < 10_000
    grown = export("part.stl", "--level", 1, "--resolution", 40, "--brick", 17)
    np.testing.assert_allclose(size_of(grown), (22, 12, 8), atol=1e-3)


def test_the_flags_are_the_methods_in_order(export):
    joined(box((20, 10, 6)), ball(1, (0, 9, 0))).save("two.stl")
    flags = "--scale 44mm --triangles 500 --hollow 2 --offset 1 --largest --resolution 40"
    mesh = export("two.stl", *flags.split())
    part = mc.Mesh.load("two.stl").largest().offset(1, resolution=40).hollow(2, resolution=40)
    np.testing.assert_array_equal(mesh.vertices, part.simplify(500).scaled("44mm").vertices)
    assert mesh.unit == "mm" and size_of(mesh)[0] == pytest.approx(44)


def test_a_meshs_steps_are_smoothed_away_and_its_open_border_stays(export):
    steps = mc.extract(np.linalg.norm(np.mgrid[-14:15, -14:15, 0:15], axis=0) < 12)
    steps.save("steps.ply")
    mesh, is_border = export("steps.ply", "--smooth", 20), steps.vertices[:, 2] == 0
    np.testing.assert_array_equal(mesh.vertices[is_border], steps.vertices[is_border])
    assert mesh.area < 0.96 * steps.area


def test_a_size_that_would_surprise_a_printer_is_pointed_out(export, command):
    assert "1 mm for each cm" in command("export", "part.stl", "--scale", "8cm", "-o", "a.stl")[1]
    words = ("part.stl", "--offset", 50, "--scale", 9, "--resolution", 12, "-o", "a.stl")
    assert "before --scale" in command("export", *words)[2]


def test_a_length_may_have_a_unit_once_the_source_has_one(export, command):
    words = ("part.stl", "--offset", "-1mm", "--resolution", 30)
    np.testing.assert_allclose(size_of(export(*words, "--unit", "cm")), (19.8, 9.8, 5.8), atol=0.01)
    assert "--unit" in command("export", *words, "-o", "a.stl")[2]


def test_a_band_within_a_mask_is_one_command(export):
    np.save("ct.npy", ct := noise((9, 10, 11)) * 1000)
    roi = noise(ct.shape, 1) > 0.2
    params = ("--param", "ct=ct.npy", "--param", "mask=roi.npy", "--spacing", 2)
    np.save("roi.npy", np.kron(roi, np.ones((2, 2, 2), bool)))
    mesh = export("max(200 - ct, ct - 600, 0.5 - mask)", *params, "--closed")
    values = mc.Volume(np.maximum.reduce([200 - ct, ct - 600, 0.5 - roi]), 2)
    assert mesh.volume == pytest.approx(mc.extract(values, 0, inside="below", closed=True).volume)


def test_labels_are_resampled_offset_and_scaled_together_and_their_table_follows(export):
    data = np.zeros((12, 8, 6), np.uint8)
    data[1:5, 1:7, 1:5], data[7:11, 1:7, 1:5] = 3, 40
    np.save("a.npy", data)
    words = "a.npy --spacing 1 1 2 --resample 1 --all-labels --table a.csv"
    plain = export(*words.split(), to="a.obj")
    before = rows("a.csv")
    scaled = export(*words.split(), "--scale", "30mm", to="b.obj")
    np.testing.assert_allclose(scaled.vertices, 3 * plain.vertices, rtol=1e-6)
    for row, other in zip(before, rows("a.csv"), strict=True):
        for column, power in [("voxel_volume", 3), ("mesh_volume", 3), ("area", 2), ("x", 1)]:
            assert float(other[column]) == pytest.approx(3**power * float(row[column]))
    assert [row["label"] for row in before] == ["3", "40"]
    grown = export(*words.split(), "--offset", 0.5, "--resolution", 30, to="c.obj")
    np.testing.assert_allclose(size_of(grown), size_of(plain) + 1, atol=0.01)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            "part.stl --crop 0 1",
            "--crop works on a mesh's distances.*--level, which is an offset, such as 0",
        ),
        ("part.stl --blur 1", "--blur works on"),
        ("part.stl --resample 1", "--resample is for volumes"),
        ("part.stl --offset -4 --resolution 20", "No piece.*after --offset"),
        ("part.stl --level -4 --resolution 20", "less deep than the mesh"),
        ("part.stl --scale wide", "length such as 2mm"),
        ("part.stl --all-labels", "Labels are for"),
        ("part+x --param part=gone.stl", "gone.stl does not exist"),
        ("part+x --param part=part.stl --channel 1", "are for volumes"),
    ],
)
def test_a_mistake_gets_one_message_and_no_file(export, command, words, message):
    status, _, errors = command("export", *words.split(), "-o", "a.obj")
    assert status and errors.count("\n") == 1 and not Path("a.obj").exists()
    assert re.search(message, errors), errors


@pytest.mark.parametrize("source", ["part.stl", "p --param p=part.stl", "x --color-by part.stl"])
def test_no_input_is_written_over(export, command, source):
    before = Path("part.stl").read_bytes()
    status, _, errors = command("export", *source.split(), "--resolution", 9, "-o", "part.stl")
    assert (status, "it is the input" in errors, Path("part.stl").read_bytes()) == (1, True, before)


def test_an_open_mesh_is_told_what_closes_it_and_that_closed_does_not(export, command):
    mc.Mesh(box().vertices, box().faces[1:]).save("open.stl")
    _, out, errors = command("export", "open.stl", "--closed", "-o", "a.stl")
    assert "--offset 0" in out and "--closed is ignored" in errors


def test_a_ply_file_with_faces_is_particles_only_with_a_radius(export, command):
    box().save("a.ply")
    assert len(export("a.ply").faces) == 12
    _, _, errors = command("export", "a.ply", "--radius", 0.5, "--resolution", 30, "-o", "b.ply")
    assert "faces are ignored" in errors and len(mc.Mesh.load("b.ply").split()) == 8


def test_info_describes_a_mesh(export, command):
    out = " ".join(command("info", "part.stl")[1].split())
    assert "8 vertices and 12 triangles size: (20, 10, 6) watertight: yes, with volume 1200" in out


def test_a_file_is_drawn_as_its_mesh_is(export):
    drawn = [mc.render(one, size=(120, 80)) for one in ("part.stl", mc.Mesh.load("part.stl"))]
    assert np.abs(np.subtract(*drawn, dtype=float)).mean() < 1
    grown = mc.render(mc.Mesh.load("part.stl"), level=3, resolution=30, size=(120, 80))
    assert np.abs(np.subtract(grown, drawn[1], dtype=float)).mean() > 3


def test_an_offset_far_beyond_the_grid_is_drawn_and_cut_whole(export, command):
    grown = export("part.stl", "--offset", 60, "--resolution", 30)
    words = ("part.stl", "--offset", 60, "--resolution", 30, "--clip", "z:0.5", "--orthographic")
    assert command("render", *words, *SMALL, "-o", "a.png")[::2] == (0, "")
    expected = mc.render(grown, size=(240, 160), clip="z:0.5", orthographic=True)
    assert np.abs(np.subtract(Image.open("a.png"), expected, dtype=float)).mean() < 1


def test_a_scale_changes_only_what_the_scale_bar_says(export, command):
    def picture(*words):
        assert command("render", *words, *SMALL, "-o", "a.png")[::2] == (0, "")
        return np.asarray(Image.open("a.png"), float)

    assert np.abs(picture("part.stl", "--scale", "80mm") - picture("part.stl")).mean() < 0.1
    export("part.stl", "--scale", "80mm", to="large.stl")
    barred = picture("part.stl", "--scale", "80mm", "--scale-bar")
    assert np.abs(barred - picture("large.stl", "--scale-bar")).mean() < 0.1
    assert np.abs(barred - picture("part.stl", "--scale-bar")).mean() > 0.1


@pytest.mark.parametrize("words", ["part.stl", "part.stl --level 1", "p-x --param p=part.stl"])
def test_slices_show_a_meshs_distances(export, command, words):
    line = ("--slices", "--window", -3, 3, "--size", "400x300", "-o", "a.png")
    resolution = () if words == "part.stl" else ("--resolution", 40)
    assert command("render", *words.split(), *resolution, *line)[::2] == (0, "")
    pixels = np.asarray(Image.open("a.png").convert("RGB"), int).reshape(-1, 3)
    assert len(np.unique(pixels[np.ptp(pixels, axis=1) == 0, 0])) > 50


@pytest.mark.slow
@pytest.mark.one_driver
@pytest.mark.parametrize(
    ("line", "height"),
    [
        ("pocket.stl --offset 1 -o a.stl", 7.56),
        ("{meshes}/hollow_cube.stl --offset 1 -o a.stl", 52),
        (f"'{LATTICE}' --param part=pocket.stl -o a.stl", 5.56),
        ("{volumes}/EMD-3001.map --closed --largest --scale 80mm -o a.3mf", 80),
    ],
)
def test_the_manuals_commands_end_in_a_file_that_slices(export, program, volumes, line, height):
    meshes = volumes.parent / "meshes"
    export(meshes / "octagonal_pocket.stl", "--scale", "80mm", to="pocket.stl")
    *words, _, name = shlex.split(line.format(meshes=meshes, volumes=volumes))
    assert export(*words, to=name).is_watertight and trimesh.load_mesh(name).is_watertight
    sliced = threemf.sliced(program("prusa-slicer"), name, "--center", "100,100")
    assert sliced.height == pytest.approx(height, abs=0.35)


@pytest.mark.slow
@pytest.mark.one_driver
def test_a_hollow_skull_keeps_its_wall_and_has_no_specks(export, volumes):
    flags = "--resample 1 --level 200 --closed --largest --offset 0.5 --hollow 2"
    outside, *cavities = export(volumes / "CT_pitch.nii.gz", *flags.split()).split()
    assert outside.is_watertight and cavities
    assert all(one.is_watertight and one.volume < -(4**3) for one in cavities)
    points = np.vstack([points_on(one)[::40] for one in cavities])
    assert distances(points, outside).min() >= 0.95 * 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["octagonal_pocket.stl", "pyramids.3mf", "boolean.glb"])
def test_an_offset_of_2_percent_is_within_the_promised_share_of_a_cell(volumes, name):
    part = mc.Mesh.load(volumes.parent / "meshes" / name)
    size = size_of(part).max()
    errors = abs(distances(part.offset(size / 50).vertices[::3], part) - size / 50) / (size / 256)
    assert errors.mean() <= 0.006 and errors.max() <= 0.35


def test_the_public_scan_is_solid_and_the_public_truck_has_no_clear_inside(volumes):
    bunny, truck = (mc.Mesh.load(volumes.parent / "meshes" / n) for n in ("bunny.ply", "truck.obj"))
    assert bunny.offset(0, resolution=50).volume == pytest.approx(7.55e-4, rel=0.01)
    with pytest.warns(UserWarning, match="no clear inside"):
        assert truck.offset(0.02, resolution=30).is_watertight
