"""Reading mesh files: our own, trimesh's, as people save them, and damaged ones."""

import json
import re
import struct
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from tests.parts import ball, box

SUFFIXES = [".stl", ".obj", ".ply", ".glb", ".3mf"]
CUBE = "".join(f"v {x} {y} {z}\n" for x, y, z in np.ndindex(2, 2, 2))
QUADS = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
OBJ = CUBE + "".join("f {} {} {} {}\n".format(*quad) for quad in QUADS)
UNIT_CUBE = trimesh.creation.box()
STL = trimesh.exchange.stl.export_stl_ascii(UNIT_CUBE)
PLY = trimesh.exchange.ply.export_ply(UNIT_CUBE, "ascii").decode()


def loaded(name, contents):
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return mc.Mesh.load(name)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_our_own_files_come_back_welded_at_their_true_size(suffix):
    (part := ball(5, (1, 2, 3), unit="cm", space="LPS")).save(f"a{suffix}")
    mesh = mc.Mesh.load(Path(f"a{suffix}").rename(f"A{suffix.upper()}"))
    expected = {".glb": ("m", None, "y"), ".3mf": ("cm", None, "z")}.get(suffix, ("cm", "LPS", "z"))
    assert (mesh.unit, mesh.space, mesh.up) == expected
    assert mesh.is_watertight and len(mesh.vertices) == len(part.vertices)
    assert mesh.volume == pytest.approx(part.volume / (1e6 if suffix == ".glb" else 1), rel=1e-5)


@pytest.mark.parametrize("suffix", [".glb", ".3mf"])
def test_each_instance_of_a_part_is_in_its_place_and_a_mirrored_one_faces_outward(suffix):
    scene = trimesh.Scene()
    scene.add_geometry(UNIT_CUBE, geom_name="cube")
    mirrored = trimesh.transformations.translation_matrix((5, 0, 0)) @ np.diag([-2, 1, 1, 1])
    scene.graph.update("again", matrix=mirrored, geometry="cube")
    scene.export(f"a{suffix}")
    large, small = mc.Mesh.load(f"a{suffix}").split()
    assert (large.volume, small.volume) == pytest.approx((2, 1))
    np.testing.assert_allclose(large.vertices.mean(axis=0), (5, 0, 0))


def body(number, side):
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in UNIT_CUBE.vertices * side)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in UNIT_CUBE.faces)
    mesh = f"<mesh><vertices>{points}</vertices><triangles>{faces}</triangles></mesh>"
    return f'<object name="Body > {side}" id="{number}">{mesh}</object>'


def assembly_of(references, bodies="", **files):
    """Load a 3MF with an object around each reference, and those objects 10 apart."""
    core = "http://schemas.microsoft.com/3dmanufacturing"
    spaces = f'xmlns="{core}/core/2015/02" xmlns:p="{core}/production/2015/06"'
    build = ""
    for n, reference in enumerate(references, 10):
        components = f"<components><component {reference}/></components>"
        bodies += f'<object id="{n}" name="Part({n})">{components}</object>'
        build += f'<item objectid="{n}" partnumber="a" transform="1 0 0 0 1 0 0 0 1 {n}0 0 0"/>'
    with zipfile.ZipFile("a.3mf", "w") as archive:
        for name, objects in {"3dmodel": bodies, **files}.items():
            items = build if name == "3dmodel" else ""
            model = f"<resources>{objects}</resources><build>{items}</build>"
            archive.writestr(f"3D/{name}.model", f"<model {spaces}>{model}</model>")
    return mc.Mesh.load("a.3mf")


def test_the_bodies_of_an_assembly_are_kept_apart_though_their_names_or_numbers_are_alike():
    named = assembly_of(['objectid="1"', 'objectid="2"'], body(1, 1) + body(2, 2))
    paths = [f'objectid="1" p:path="/3D/{name}.model"' for name in "aba"]
    numbered = assembly_of(paths, a=body(1, 1), b=body(1, 2))
    assert [part.volume for part in named.split()] == pytest.approx([8, 1], rel=1e-4)
    assert [part.volume for part in numbered.split()] == pytest.approx([8, 1, 1], rel=1e-4)


def test_an_assembly_that_lacks_a_body_is_refused():
    with pytest.raises(mc.Error, match="the object 2, which is not in the file"):
        assembly_of(['objectid="1"', 'objectid="2"'], body(1, 1))


CUBES = {
    "quads.obj": OBJ,
    "windows.obj": ("\ufeff" + OBJ.replace("\n", "\r\n")),
    "old_mac.obj": OBJ.replace("\n", "\r"),
    "spaced.obj": OBJ.replace(" ", " \t").replace("\n", " # a note\n\n  "),
    "latin.obj": b"# W\xfcrfel\nmtllib gone.mtl\no W\xfcrfel\nusemtl a\n" + OBJ.encode(),
    "coloured.obj": CUBE.replace("\n", " 1 0 0\n") + OBJ[len(CUBE) :],
    "continued.obj": OBJ.replace("f 1 2", "f 1 \\\n2"),
    "textured.obj": CUBE
    + "vt 0 0\n"
    + "".join("f {}/1 {}/1 {}/1 {}/1\n".format(*q) for q in QUADS),
    "relative.obj": CUBE + "".join("f {} {} {} {}\n".format(*np.subtract(q, 9)) for q in QUADS),
    "with_lines.obj": OBJ + "v 9 9 9\nl 1 9\n",
    "text.stl": STL,
    "capitals.stl": "\ufeff" + STL.upper().replace("\n", "\r\n"),
    "padded.stl": UNIT_CUBE.export(file_type="stl") + b"\0\n",
    "says_solid.stl": b"solid" + UNIT_CUBE.export(file_type="stl")[5:],
    "rounded.stl": STL.replace("vertex -0.5 ", "vertex -0.50000001 ", 3),
    "text.ply": PLY,
    "windows.ply": "\ufeff" + PLY.replace("\n", "\r\n"),
    "spaced.ply": PLY.replace("\n3 ", "\n\n3\t"),
}


@pytest.mark.parametrize("name", CUBES)
def test_a_cube_is_read_however_it_was_saved(name):
    mesh = loaded(name, CUBES[name])
    assert (len(mesh.vertices), mesh.is_watertight, mesh.volume) == (8, True, pytest.approx(1))


def ply_of(vertices, polygons, order):
    """A PLY file whose faces have other properties on both sides of their corners."""
    name = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = (
        f"ply\nformat {name} 1.0\nelement vertex {len(vertices)}\nproperty float z\n"
        f"property double y\nproperty float x\nelement face {len(polygons)}\nproperty uchar red\n"
        "property list ushort uint vertex_index\nproperty list uchar float texcoord\n"
        "element edge 1\nproperty int a\nend_header\n"
    )
    rows = [("fdf", *point[::-1]) for point in vertices]
    rows += [(f"BH{len(one)}IBff", 9, len(one), *one, 2, 0.5, 0.5) for one in polygons] + [("i", 0)]
    if order:
        return header.encode() + b"".join(struct.pack(order + kind, *row) for kind, *row in rows)
    return header + "".join(" ".join(map(str, row)) + "\n" for _, *row in rows)


@pytest.mark.parametrize("order", ["", "<", ">", "obj"])
@pytest.mark.parametrize("start", range(8))
def test_concave_polygons_of_several_sizes_are_cut_within_their_outlines(order, start):
    outline = np.roll([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], start, 0)
    vertices = [(x, y, z) for z in (0, 1) for x, y in outline.tolist()]
    polygons = [range(7, -1, -1), range(8, 16)]
    polygons += [(n, (n + 1) % 8, (n + 1) % 8 + 8, n + 8) for n in range(8)]
    if order == "obj":
        lines = [("v", *point) for point in vertices] + [("f", *np.add(p, 1)) for p in polygons]
        mesh = loaded("a.obj", "\n".join(" ".join(map(str, line)) for line in lines))
    else:
        mesh = loaded("a.ply", ply_of(vertices, polygons, order))
    assert mesh.is_watertight and (mesh.volume, mesh.area) == pytest.approx((7, 30))
    np.testing.assert_array_equal(mesh.vertices, vertices)


@pytest.mark.parametrize("order", "<>")
def test_binary_quads_are_read_at_once(order):
    mesh = loaded("a.ply", ply_of(list(np.ndindex(2, 2, 2)), np.subtract(QUADS, 1), order))
    assert mesh.is_watertight and mesh.volume == pytest.approx(1)


def test_a_machined_edge_is_shaded_sharp():
    box().save("a.stl")
    assert mc.Mesh.load("a.stl").creases.tolist() == [3] * 8
    ball().save("b.stl")
    assert not mc.Mesh.load("b.stl").creases.any()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("damage", ["empty", "noise", "text", "cut short"])
def test_a_damaged_file_is_refused_by_name_and_nothing_is_printed(suffix, damage, capfd):
    ball().save(name := f"a{suffix}")
    data = Path(name).read_bytes()
    kept = data.index(b"//", len(data) * 9 // 10) if suffix == ".obj" else len(data) * 9 // 10
    contents = {"empty": b"", "noise": np.random.default_rng(0).bytes(999), "text": b"<html>\n"}
    with pytest.raises(mc.Error, match=f"Cannot read {name} as {suffix[1:].upper()}: "):
        loaded(name, contents.get(damage, data[:kept]))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.stl", STL[:-200], "cut short"),
        ("a.stl", STL + STL[:-200], "cut short"),
        ("a.stl", STL.replace("0.5", "0,5"), "decimal"),
        ("a.stl", STL.replace("vertex -0.5", "vertex nan", 1), "line 4 needs three finite"),
        ("a.ply", re.sub(r"\n-0.5\d*", "\nnan", PLY, count=1), "not finite"),
        ("a.stl", bytes(84), "no triangles"),
        ("a.obj", OBJ + "f 1 2 9\n", "line 15 has a vertex that is not in the file"),
        ("a.obj", OBJ + "f 0 1 2\n", "line 15 has a vertex that is not in the file"),
        ("a.obj", OBJ + "f 1 2 x\n", "line 15"),
        ("a.obj", OBJ.replace("v 0 0 1", "v 0,0 0,0 1,0"), "line 2"),
        ("a.obj", OBJ.replace("v 0 0 1", "v 0 zero 1"), "line 2"),
        ("a.obj", CUBE, "no triangles"),
        ("a.ply", PLY.rsplit("\n3 ", 1)[0], "cut short"),
        ("a.ply", PLY.replace("\n3 1 ", "\n3 88 "), "not in the file"),
        ("a.ply", PLY.replace("list uchar", "list word"), "faces cannot have a property list word"),
        ("a.ply", PLY.replace("vertex_indices", "vertex indices"), "faces cannot have a property"),
        ("a.glb", json.dumps({"extensionsRequired": ["KHR_draco_mesh_compression"]}), "draco"),
        ("a.step", "ISO-10303-21;", "ends in .stl"),
    ],
)
def test_the_cause_is_named(name, contents, cause):
    with pytest.raises(mc.Error, match=cause):
        loaded(name, contents)


def test_3mf_names_its_extra_and_the_other_formats_need_none(monkeypatch):
    for suffix in SUFFIXES:
        box().save(f"a{suffix}")
    monkeypatch.setitem(sys.modules, "lxml", None)
    with pytest.raises(mc.Error, match=r"\[meshes\]"):
        mc.Mesh.load("a.3mf")
    assert all(mc.Mesh.load(f"a{suffix}").is_watertight for suffix in SUFFIXES[:-1])


@pytest.mark.parametrize(
    ("name", "faces", "unit"),
    [
        ("octagonal_pocket.stl", 3262, None),
        ("hollow_cube.stl", 24, None),
        ("bunny.ply", 16301, None),
        ("boolean.glb", 3936, "m"),
        ("truck.obj", 4770, None),
        ("pyramids.3mf", 3276, "mm"),
    ],
)
def test_a_public_mesh_has_the_faces_and_the_box_that_trimesh_finds(volumes, name, faces, unit):
    mesh = mc.Mesh.load(path := volumes.parent / "meshes" / name)
    assert (len(mesh.faces), mesh.unit) == (faces, unit)
    ends = [mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)]
    np.testing.assert_allclose(ends, trimesh.load_scene(path).bounds, atol=1e-9)
