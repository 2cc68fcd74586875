"""RGB vertices in files, as other libraries read and write them."""

from pathlib import Path

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from tests import parts
from tests.glb import glb
from tests.threemf import model_of

RGB = np.random.default_rng(0).integers(0, 256, (8, 3)).astype(np.uint8)
RGB[0], RGB[1] = (1, 3, 255), (255, 255, 255)
CUBE = parts.box((2, 2, 2))
PAINTED = mc.Mesh(CUBE.vertices, CUBE.faces, up="y", colors=RGB)
PLY = "ply\nformat ascii 1.0\nelement vertex 3\n{}element face 1\n"
PLY += "property list uchar int vertex_indices\nend_header\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["a.ply", "a.obj"])
def test_another_reader_finds_them(name):
    PAINTED.save(name)
    mesh = trimesh.load_mesh(name)
    places = [CUBE.vertices.tolist().index(vertex) for vertex in mesh.vertices.tolist()]
    np.testing.assert_array_equal(mesh.visual.vertex_colors[:, :3], RGB[places])


def test_a_glb_has_them_as_linear_light_under_a_white_material():
    PAINTED.styled(opacity=0.5).save("a.glb")
    document, read = glb("a.glb")
    found = read(document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"])
    assert found == pytest.approx((RGB / 255) ** 2.2, abs=0.01)
    assert document["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 1, 1, 0.5]


def test_a_3mf_has_a_colour_for_each_corner_beside_a_plain_part():
    lib3mf = pytest.importorskip("lib3mf")
    mc.save([parts.box((9, 9, 9)).styled(color="red"), PAINTED.styled(opacity=0.2)], "a.3mf")
    model = model_of("a.3mf")
    group = [one.get("color") for one in model.findall(".//{*}colorgroup/{*}color")]
    triangles = model.findall(".//{*}triangle")
    assert {group[int(one.get("p1"))] for one in triangles[:12]} == {"#FF0000"}
    found = [[group[int(one.get(f"p{n}"))] for n in "123"] for one in triangles[12:]]
    assert found == [[f"#{bytes(rgb).hex().upper()}33" for rgb in own] for own in RGB[CUBE.faces]]
    reader = (checked := lib3mf.get_wrapper().CreateModel()).QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile("a.3mf")
    assert reader.GetWarningCount() == 0 and checked.GetColorGroups().Count() == 1


def test_stl_warns_that_it_loses_them():
    with pytest.warns(UserWarning, match="a.stl loses the vertices' colours"):
        PAINTED.save("a.stl")


@pytest.mark.parametrize("name", ["a.ply", "a.obj", "a.glb"])
def test_they_are_read_back_and_a_plain_file_has_none(name):
    PAINTED.save(name)
    np.testing.assert_array_equal(np.rint(255 * mc.Mesh.load(name).colors), RGB)
    CUBE.save(name)
    assert mc.Mesh.load(name).colors is None


def test_a_glb_of_bytes_is_read_and_its_plain_part_gets_the_usual_colour():
    grey = trimesh.Trimesh(CUBE.vertices, CUBE.faces, vertex_colors=[[55, 55, 55, 255]] * 8)
    trimesh.Scene([grey, trimesh.Trimesh(CUBE.vertices + 9, CUBE.faces)]).export("a.glb")
    mesh = mc.Mesh.load("a.glb")
    assert mesh.colors[mesh.vertices[:, 0] < 5] == pytest.approx(0.5, abs=0.005)
    assert {*map(bytes, np.rint(255 * mesh.colors[mesh.vertices[:, 0] > 5]).astype("u1"))} == {
        bytes.fromhex("E6B578")
    }


@pytest.mark.parametrize(
    ("kind", "names", "written"),
    [
        ("uchar", "red green blue", "255 51 0"),
        ("ushort", "red green blue", "65535 13107 0"),
        ("ushort", "red green blue", "255 51 0"),
        ("float", "red green blue alpha", "1 0.2 0 1"),
        ("float", "r g b", "255 51 0"),
        ("uchar", "diffuse_blue diffuse_green diffuse_red", "0 51 255"),
    ],
)
def test_a_plys_colours_are_read_at_any_scale(kind, names, written):
    properties = [f"property float {axis}\n" for axis in "xyz"]
    properties += [f"property {kind} {name}\n" for name in names.split()]
    rows = "".join(f"{point} {written}\n" for point in ("0 0 0", "1 0 0", "0 1 0"))
    Path("a.ply").write_text(PLY.format("".join(properties)) + rows + "3 0 1 2\n")
    assert mc.Mesh.load("a.ply").colors == pytest.approx(np.tile([1, 0.2, 0], (3, 1)))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1 0.2 0", [1, 0.2, 0]),
        ("255 51 0 255", [1, 0.2, 0]),
        ("1.0", None),  # a weight
        ("0 0 -1", None),  # a normal
        ("nan nan nan", None),
        ("900 0 0", None),
    ],
)
def test_what_follows_an_objs_coordinates_is_a_colour_if_it_can_be(written, expected):
    points = ("9 9 9", "0 0 0", "1 0 0", "0 1 0")
    Path("a.obj").write_text("".join(f"v {point} {written}\n" for point in points) + "f 2 3 4\n")
    colors = mc.Mesh.load("a.obj").colors
    assert (
        colors is None if expected is None else colors == pytest.approx(np.tile(expected, (3, 1)))
    )
