"""Our files open upright, whole and at their true size in other programs."""

import os
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import trimesh
from vtkmodules.vtkIOImport import vtkOBJImporter

import mcubes_gpu as mc
from tests import threemf
from tests.glb import glb
from tests.oracle import dot, face_normals, noise

X, Y, Z = np.indices((32, 32, 32))
TOWER = "max(abs(x) - 0.2, abs(y) - 0.4, abs(z) - 0.8)"
TOY = """
float map(vec3 p) { vec3 q = abs(p) - vec3(0.2, 0.8, 0.4); return max(q.x, max(q.y, q.z)); }
void mainImage(out vec4 color, in vec2 place) { color = vec4(map(place.xyy)); }"""
METRES = {"ft": 0.3048, "dm": 0.1, "km": 1e3, "yard": 0.9144, "mm": 1e-3, "um": 1e-6, "in": 0.0254}


@pytest.fixture
def slicer(program):
    return program("prusa-slicer")


def block(**frame):
    """A block of 2 x 4 x 6 that starts at the origin."""
    return mc.extract(mc.Volume(np.ones((2, 2, 2)), (2, 4, 6), **frame), 0.5, closed=True)


def test_an_open_tube_slices_and_export_says_that_it_is_open(command, slicer):
    np.save("tube.npy", 8 - np.hypot(X - 16, Y - 16))
    status, out, _ = command("export", "tube.npy", "--level", 0, "--unit", "mm", "-o", "a.3mf")
    assert (status, "open" in out, "--closed" in out) == (0, True, True)
    assert threemf.sliced(slicer, "a.3mf").height == pytest.approx(31, abs=0.3)


def test_stacked_parts_stay_stacked_with_an_extruder_for_each_colour(command, slicer):
    column = (abs(X - 16) < 6) & (abs(Y - 16) < 6)
    np.save("a.npy", column * np.digitize(Z, [3, 15, 20, 26]) % 4)
    Path("names.txt").write_text('1 foot 255 0 0 0\n2 a<b&"c" 0 0 255 0\n3 cap 255 0 0 0\n')
    assert command("export", "a.npy", "--all-labels", "--names", "names.txt", "-o", "a.3mf")[0] == 0
    assert threemf.sliced(slicer, "a.3mf").height == pytest.approx(23, abs=0.3)
    assert threemf.parts_in_slicer(slicer, "a.3mf") == [["foot", 'a<b&"c"', "cap"]]
    assert threemf.sliced(slicer, "a.3mf", "--nozzle-diameter", "0.4,0.4").tools == ["0", "1", "0"]
    assert threemf.colors_of("a.3mf") == ["#FF0000", "#0000FF", "#FF0000"]


def test_a_core_is_printed_within_its_shell_in_either_order(slicer):
    core = mc.extract(mc.Volume(np.ones((2, 2, 2)), 4, 3), 0.5, closed=True).styled(color="red")
    shell = mc.extract(mc.Volume(np.ones((2, 2, 2)), 10), 0.5, closed=True).styled(color="blue")
    for meshes in ([core, shell], [shell, core]):
        mc.save(meshes, "a.3mf")
        assert {*threemf.sliced(slicer, "a.3mf", "--nozzle-diameter", "0.4,0.4").tools} == {
            "0",
            "1",
        }


def test_at_map_coordinates_a_slicer_finds_the_true_size(slicer):
    block(origin=(5e5, 5.4e6, 100), unit="m").save("a.3mf")
    assert threemf.size_in_slicer(slicer, "a.3mf") == pytest.approx([2000, 4000, 6000])
    assert trimesh.load_mesh("a.3mf").bounds[0].tolist() == [5e5, 5.4e6, 100]


def test_the_formats_own_library_finds_no_fault_and_reads_the_parts():
    lib3mf = pytest.importorskip("lib3mf")
    parts = {"low": block().styled(color="red"), "high": block(origin=(0, 0, 6))}
    mc.save(parts, "a.3mf")
    reader = (model := lib3mf.get_wrapper().CreateModel()).QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile("a.3mf")
    (objects := model.GetMeshObjects()).MoveNext()
    solid = objects.GetCurrentMeshObject()
    assert solid.IsManifoldAndOriented()
    sets = map(solid.GetTriangleSet, range(solid.GetTriangleSetCount()))
    found = {one.GetName(): len(one.GetTriangleList()) for one in sets}
    assert found == {name: len(mesh.faces) for name, mesh in parts.items()}


@pytest.mark.parametrize("unit", METRES)
def test_a_slicer_and_a_glb_reader_find_the_true_size(slicer, unit):
    mesh = block(unit=unit)
    mesh.save("a.3mf"), mesh.save("a.glb")
    sides = np.multiply((2, 4, 6), METRES[unit])
    np.testing.assert_allclose(threemf.size_in_slicer(slicer, "a.3mf"), 1000 * sides, rtol=1e-3)
    np.testing.assert_allclose(trimesh.load("a.glb").extents, sides[[0, 2, 1]], rtol=1e-5)


def node_of(path):
    return glb(path)[0]["nodes"][0]


@pytest.mark.parametrize(("unit", "metres"), [("nm", 1e-9), ("angstrom", 1e-10), ("pm", 1e-12)])
def test_a_molecule_is_true_in_glb_and_printable_in_3mf(command, slicer, unit, metres):
    np.save("a.npy", np.ones((3, 5, 7)))
    words = ["export", "a.npy", "--level", 0.5, "--closed", "--unit", unit, "-o"]
    assert f"1 mm for each {unit}" in command(*words, "a.3mf")[1]
    assert threemf.size_in_slicer(slicer, "a.3mf") == pytest.approx([2, 4, 6])
    assert "scale" not in command(*words, "a.glb")[1]
    assert node_of("a.glb")["matrix"][0] == metres


def test_export_says_what_becomes_of_a_unit_that_it_does_not_know(command):
    header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: ascii\nspacings: 1 1 1\n"
    Path("a.nrrd").write_text(header + 'units: "rod" "rod" "rod"\n\n1 0 0 0 0 0 0 0')
    assert "1 m for each rod" in command("export", "a.nrrd", "-o", "a.glb")[1]
    assert "1 mm for each rod" in command("export", "a.nrrd", "-o", "a.3mf")[1]


@pytest.mark.parametrize(("source", "up"), [(TOWER, "z"), (TOY, "y")])
def test_a_tower_stands_upright_in_files_and_pictures(source, up):
    mesh = mc.extract(source, resolution=21, brick=16, smooth=1).largest().simplify(200)
    assert mesh.up == up
    mesh.save("a.glb"), mesh.save("a.3mf"), mesh.save("a.stl")
    for name, tallest in (("a.glb", 1), ("a.3mf", 2), ("a.stl", "xyz".index(up))):
        assert trimesh.load_mesh(name).extents.argmax() == tallest
        assert trimesh.load_mesh(name).volume > 0
    picture = mc.render(mesh, size=(96, 96), camera=(0, 0), transparent=True)
    left, top, right, bottom = picture.getchannel("A").getbbox()
    assert bottom - top > 1.6 * (right - left)


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_every_way_up_is_a_rotation_that_puts_the_top_on_top(command, up):
    tip = 9 * np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    mesh = replace(mc.extract(mc.Volume(dot(), origin=tip - 1), 0.5), up=up)
    for name, top in (("a.glb", (0, 9, 0)), ("a.3mf", (0, 0, 9))):
        mesh.save(name)
        back = trimesh.load_mesh(name)
        assert (*back.centroid, back.volume) == pytest.approx((*top, 1 / 6), abs=1e-6)
    bounds = ["--bounds", -12, 12, "--resolution", 13]
    ball = "(x - {})^2 + (y - {})^2 + (z - {})^2 - 4".format(*(f"({at})" for at in tip))
    assert command("export", ball, *bounds, f"--up={up}", "-o", "b.3mf")[::2] == (0, "")
    assert trimesh.load_mesh("b.3mf").centroid == pytest.approx((0, 0, 9), abs=0.1)


def test_up_is_checked_and_comes_from_an_anatomical_frame(command):
    assert [block(space=space).up for space in ("RAS", "LIA", "SAR", "lab")] == [
        "z",
        "-y",
        "x",
        "z",
    ]
    with pytest.raises(ValueError, match="up must be one of"):
        replace(block(), up="north")
    assert "--up is ignored" in command("export", "sphere", "--up", "y", "-o", "a.stl")[2]


def test_the_meshes_of_a_file_stay_together_whatever_each_takes_for_up():
    mc.save([block(origin=(0, 4, 0)), replace(block(), up="y")], "a.3mf")
    assert trimesh.load_mesh("a.3mf").extents.tolist() == [2, 6, 8]


def test_at_map_coordinates_a_glb_loses_no_face():
    origin = (500_000, 5_400_000, 100)
    mesh = mc.extract(mc.Volume(noise((12, 12, 12)), 0.5, origin, unit="m"), 0.5, closed=True)
    mesh.save("a.glb")
    scene = trimesh.load("a.glb", process=False)
    (stored,) = scene.geometry.values()
    assert abs(stored.vertices).max() < 3
    assert face_normals(stored).any(axis=1).all()
    east, north, height = mesh.vertices[mesh.faces].T
    np.testing.assert_allclose(
        scene.to_mesh().triangles.T, [east, height, -north], atol=1e-6, rtol=0
    )


def test_an_obj_has_its_colours_in_an_mtl_beside_it(tmp_path):
    parts = [
        block().styled(name="left lung", color="red", opacity=0.5),
        block(origin=9).styled(name="left_lung", color="blue"),
    ]
    (tmp_path / "out").mkdir()
    mc.save(parts, "out/my #1.obj")
    assert sorted(os.listdir("out")) == ["my #1.obj", "my__1.mtl"]
    found = threemf.parts_of("out/my #1.obj").values()
    colors = sorted(tuple(one.visual.material.diffuse[:3]) for one in found)
    assert colors == [(0, 0, 255), (255, 0, 0)]
    (importer := vtkOBJImporter()).SetFileName("out/my #1.obj")
    importer.SetFileNameMTL("out/my__1.mtl")
    importer.Update()
    actors = importer.GetRenderer().GetActors()
    looks = [one.GetProperty() for one in actors if one.GetMapper().GetInput().GetNumberOfPolys()]
    seen = [(one.GetDiffuseColor(), one.GetOpacity()) for one in looks]
    assert seen == [((1, 0, 0), 0.5), ((0, 0, 1), 1)]


def test_only_an_objs_own_mtl_is_replaced():
    Path("a.mtl").write_text("newmtl shared")
    for color in ("red", "blue"):
        block().styled(color=color).save("a.obj")
    block().styled(color="lime").save("a-2.obj")
    block().save("plain.obj")
    assert sorted(map(str, Path().glob("*.mtl"))) == ["a-2-2.mtl", "a-2.mtl", "a.mtl"]
    assert Path("a.mtl").read_text() == "newmtl shared"
    assert trimesh.load_mesh("a.obj").visual.material.diffuse[:3].tolist() == [0, 0, 255]


def test_a_fields_colours_follow_an_objs_vertices():
    mesh = block().colored_by("z", colormap="gray")
    mesh.save("a.obj")
    back = trimesh.load_mesh("a.obj", process=False)
    np.testing.assert_allclose(
        back.visual.vertex_colors[:, 0], back.vertices[:, 2] * 255 / 6, atol=1
    )


@pytest.mark.parametrize("size", [(1280, 720), (64, 48)])
def test_a_movie_says_which_colours_it_has_and_has_them(size):
    mc.render(block(), "a.mp4", size=size, frames=2, background="#20C040", camera=(0, 0, 0.3))
    with av.open("a.mp4") as movie:
        tags, frame = movie.streams.video[0].codec_context, next(movie.decode(video=0))
        stated = (tags.colorspace, tags.color_primaries, tags.color_trc, tags.color_range)
    assert stated == (1, 1, 1, 1)  # BT.709, in the limited range
    luma, blue, red = (bytes(plane)[0] for plane in frame.planes)
    luma, blue, red = (luma - 16) / 219, (blue - 128) / 224, (red - 128) / 224
    found = luma + np.array([1.5748 * red, -0.1873 * blue - 0.4681 * red, 1.8556 * blue])
    np.testing.assert_allclose(255 * found, (0x20, 0xC0, 0x40), atol=4)
