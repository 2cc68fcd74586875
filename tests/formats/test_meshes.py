"""What we write, as trimesh and VTK read it."""

import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOGeometry import vtkGLTFReader, vtkOBJReader, vtkSTLReader
from vtkmodules.vtkIOPLY import vtkPLYReader

import mcubes_gpu as mc
from mcubes_gpu.formats.meshes import WRITERS, stl
from tests.oracle import dot, face_normals, noise

MESH_FILES = [suffix for suffix in WRITERS if suffix != ".html"]  # test_page.py has that


@pytest.fixture(scope="module")
def mesh():
    """Full of ties and caps, on a left-handed grid, and longer than one chunk."""
    data = np.floor(3 * noise((24, 24, 24)))
    return mc.extract(mc.Volume(data, (-0.5, 1, 2), (100, 0, -7)), 1, closed=True)


@pytest.mark.parametrize("suffix", MESH_FILES)
def test_another_reader_gets_the_mesh_back_watertight_and_outward(mesh, suffix):
    replace(mesh, up="y" if suffix == ".glb" else "z").save(f"a{suffix.upper()}")
    back = trimesh.load_mesh(f"a{suffix.upper()}", process=False)
    np.testing.assert_array_equal(back.triangles.astype(np.float32), mesh.vertices[mesh.faces])
    back.merge_vertices(merge_norm=True, merge_tex=True)
    assert back.is_volume
    assert (back.volume, back.area) == pytest.approx((mesh.volume, mesh.area))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.ply", vtkPLYReader),
        ("a.obj", vtkOBJReader),
        ("a.glb", vtkGLTFReader),
        ("a.stl", vtkSTLReader),
    ],
)
def test_normals_are_written(mesh, name, kind):
    replace(mesh, up="y").save(name)
    reader = kind()
    reader.SetFileName(name)
    reader.Update()
    read = reader.GetOutput()
    assert read.GetNumberOfCells() == len(mesh.faces)
    if name == "a.stl":
        found = np.fromfile(name, [("normal", "<f4", 3), ("rest", "V38")], offset=84)["normal"]
        expected = face_normals(mesh) / np.linalg.norm(face_normals(mesh), axis=1)[:, None]
    else:
        found, expected = _normals(read), mesh.normals
    np.testing.assert_allclose(found, expected, atol=1e-6)


def _normals(data):
    while hasattr(data, "GetBlock"):
        data = data.GetBlock(0)
    return vtk_to_numpy(data.GetPointData().GetNormals())


@pytest.mark.parametrize(
    ("space", "turned"), [("RAS", (-1, 3, 2)), ("LPS", (1, 3, -2)), (None, (1, 3, -2))]
)
def test_glb_is_in_metres_with_the_head_up(space, turned):
    mesh = mc.extract(mc.Volume(dot(), origin=(0, 1, 2), unit="mm", space=space))
    mesh.save("a.glb")
    scene = trimesh.load("a.glb")
    np.testing.assert_allclose(scene.bounds.mean(axis=0), np.divide(turned, 1000))
    np.testing.assert_array_equal(next(iter(scene.geometry.values())).vertices, mesh.vertices)


def test_3mf_records_the_unit():
    mc.extract(mc.Volume(dot(), unit="µm")).save("a.3mf")
    assert b'unit="micron"' in zipfile.ZipFile("a.3mf").read("3D/3dmodel.model")


@pytest.mark.parametrize("suffix", MESH_FILES)
def test_a_strange_unit_stays_text(suffix):
    mc.extract(mc.Volume(dot(), unit='"<\nv 9 9 9\nend_header\n' * 9, space="ü&")).save(
        f"a{suffix}"
    )
    assert trimesh.load_mesh(f"a{suffix}").volume == pytest.approx(1 / 6)


@pytest.mark.parametrize("suffix", MESH_FILES)
def test_far_from_the_origin_a_format_is_exact_or_warns(suffix):
    mesh = mc.extract(mc.Volume(dot(), origin=1e8))
    if suffix == ".stl":
        with pytest.warns(UserWarning, match="float32"):
            mesh.save(f"a{suffix}")
    else:
        mesh.save(f"a{suffix}")
        assert trimesh.load_mesh(f"a{suffix}").extents.tolist() == [1, 1, 1]


@pytest.mark.parametrize("suffix", [".stl", ".glb"])
def test_float64_vertices_that_float32_holds_well_give_no_warning(mesh, suffix):
    mc.Mesh(mesh.vertices.astype(np.float64) / 3, mesh.faces).save(f"a{suffix}")


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "No space"), mc.Error)],
)
def test_a_failed_write_leaves_the_old_file_and_no_other(mesh, monkeypatch, failure, seen):
    def fail(_):
        raise failure

    Path("a.stl").write_text("old")
    monkeypatch.setattr(stl, "triangles", fail)
    with pytest.raises(seen):
        mesh.save("a.stl")
    assert (os.listdir(), Path("a.stl").read_text()) == (["a.stl"], "old")


def test_what_cannot_be_saved_is_named(mesh):
    with pytest.raises(mc.Error, match=r"ends in \.stl"):
        mesh.save("a.fbx")
    with pytest.raises(mc.Error, match="folder gone does not exist"):
        mesh.save("gone/a.stl")
    with pytest.raises(mc.Error, match="empty"):
        mc.extract(dot(), 5).save("a.stl")
    assert not os.listdir()


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_a_file_that_is_replaced_keeps_its_permissions(mesh):
    Path("a.stl").touch(0o600)
    mesh.save("a.stl")
    assert Path("a.stl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("space", "size"), [("LPS", 0.018), ("RAS", 0.018), (None, 18)])
def test_an_anatomical_space_with_no_unit_is_in_millimetres(space, size):
    mc.extract(mc.Volume(dot(), 18, space=space)).save("a.glb")
    np.testing.assert_allclose(trimesh.load("a.glb").extents, size, rtol=1e-5)
