"""MRC, cube, NumPy, raw and VTK files."""

import itertools
import sys
from pathlib import Path

import mrcfile
import numpy as np
import pytest
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOLegacy import vtkStructuredPointsWriter
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

import mcubes_gpu as mc
from tests.oracle import noise


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_mrc_has_an_axis_order_start_indices_and_a_skewed_cell(check, data, order):
    start = np.array([-2, 3, 5])
    with mrcfile.new("a.map", np.ascontiguousarray(data.transpose(order).T)) as file:
        header = file.header
        header.mapc, header.mapr, header.maps = np.add(order, 1)
        header.nxstart, header.nystart, header.nzstart = start[list(order)]
        header.mx, header.my, header.mz = 10, 20, 40
        header.cella, header.cellb = (10, 40, 120), (90, 120, 90)
    affine = np.eye(4)
    affine[:3, :3] = [[1, 0, -1.5], [0, 2, 0], [0, 0, 1.5 * 3**0.5]]
    affine[:3, 3] = affine[:3, :3] @ start
    assert check("a.map", data, affine).unit == "angstrom"


def test_mrc_has_an_origin_and_may_be_compressed_or_big_endian(check, data):
    with mrcfile.new("a.MRC.gz", data.T.astype(">f4", order="C"), compression="gzip") as file:
        file.voxel_size, file.header.origin = (1, 2, 3), (7, 8, 9)
        file.set_extended_header(np.zeros(20, "u1"))
    check("a.MRC.gz", data, mc.Volume(data, (1, 2, 3), (7, 8, 9)).affine)


def cube(data, affine, orbitals=0, sign=1, number=" {:12.5E}"):
    rows = ["", "title", f"{-1 if orbitals else 1} {' '.join(map(str, affine[:3, 3]))}"]
    rows += [
        f"{sign * n} {x} {y} {z}"
        for n, (x, y, z) in zip(data.shape, affine[:3, :3].T, strict=False)
    ]
    rows += ["8 8.0 0 0 0", *([f"{orbitals} 1", "2"] if orbitals else [])]
    return "\n".join(rows + ["".join(map(number.format, row)) for row in data.reshape(-1, 7)])


def test_a_cube_keeps_its_unit_and_its_orbitals_apart(check, data, oblique):
    Path("a.cube").write_text(cube(data, oblique, sign=-1), newline="\r\n")
    assert check("a.cube", data, oblique).unit == "angstrom"
    Path("b.cube").write_text(cube(np.stack([-data, data], axis=3), oblique, orbitals=2))
    assert check("b.cube", data, oblique, timepoint=1).unit == "bohr"


def test_a_cube_may_have_fortrans_numbers(check, data, oblique):
    values = -1.0 - data
    values[0, 0, 0] = -1e-120
    text = cube(values, oblique, number="{:.5E}").replace("E-120", "-120").replace("E+", "D+")
    Path("a.cube").write_text(text)
    check("a.cube", values, oblique)


def test_numpy_files_follow_the_array_rule_unless_told(check, refused, data):
    np.save("c.npy", data)
    np.save("f.npy", np.asfortranarray(data))
    np.savez_compressed("one.npz", spacing=[1, 2], scan=data)
    np.savez("two.npz", mask=data > 9, scan=data)
    for name in ("c.npy", "f.npy", "one.npz"):
        check(name, data)
    check("c.npy", data.T, axes="zyx")
    check("two.npz", data, series="scan")
    refused("two.npz", "--series: mask, scan")


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_nothing_is_unpickled(refused):
    np.save("a.npy", np.full((2, 2, 2), Trap()))
    np.savez("a.npz", np.full((2, 2, 2), Trap()))
    refused("a.npy", "pickle")
    refused("a.npz", "pickle")
    assert not Path("unpickled").exists()


def test_raw_is_described_by_its_name_or_by_the_user(check, refused, data):
    for name in ("scan_5x6x7_int16.RAW", "scan.raw"):
        Path(name).write_bytes(data.tobytes("F"))
    Path("scan.dat").write_bytes(data.astype(">i2").tobytes("F"))
    check("scan_5x6x7_int16.RAW", data)
    check("scan.dat", data, shape=(5, 6, 7), dtype=">i2")
    refused("scan.raw", "--shape and --dtype")
    refused("scan.dat", "--shape and --dtype")
    refused("scan.raw", "holds 420 bytes, but 5x6x7 uint8 needs 210", shape=(5, 6, 7), dtype="u1")


@pytest.mark.parametrize("name", ["a.vti", "a.vtk"])
@pytest.mark.parametrize("as_text", [False, True])
def test_vtk_images_are_placed_and_never_padded(check, refused, data, name, as_text):
    image = vtkImageData()
    image.SetExtent(2, 6, 0, 5, 0, 6)
    image.SetSpacing(1, 2, 3)
    image.SetOrigin(4, 5, 6)
    affine = mc.Volume(data, (1, 2, 3), (6, 5, 6)).affine
    image.GetPointData().SetScalars(numpy_to_vtk(data.ravel("F"), deep=True))
    if name == "a.vti":
        image.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, 1)
        affine = np.array([[0, -2, 0, 4], [1, 0, 0, 7], [0, 0, 3, 6], [0, 0, 0, 1.0]])
        writer = vtkXMLImageDataWriter()
        writer.SetDataMode(0 if as_text else 2)
    else:
        writer = vtkStructuredPointsWriter()
        writer.SetFileType(1 if as_text else 2)
    writer.SetInputData(image)
    writer.SetFileName(name)
    writer.Write()
    check(name, data, affine)
    Path(name).write_bytes(Path(name).read_bytes()[:-200])
    refused(name, "cut short")


def test_a_missing_extra_names_its_install_command(refused, monkeypatch):
    monkeypatch.setitem(sys.modules, "vtkmodules.util.numpy_support", None)
    Path("a.vti").write_text("<VTKFile/>")
    refused("a.vti", r'pip install "\.\[vtk\]"')


@pytest.mark.parametrize(
    "suffix",
    [
        ".nii",
        ".nii.gz",
        ".nrrd",
        ".mrc",
        ".dcm",
        ".tif",
        ".mha",
        ".cube",
        ".npy",
        ".npz",
        ".vti",
        ".vtk",
        ".vtr",
        ".nc",
        ".dx",
        ".CHGCAR",
        ".companion.ome",
        ".png",
        ".doc",
    ],
)
@pytest.mark.parametrize(
    "content",
    [b"", b"<html>Not found</html>\n", noise((9, 9, 9)).tobytes()],
    ids=["empty", "text", "noise"],
)
def test_an_empty_or_mislabelled_file_is_named(refused, suffix, content):
    Path(f"a{suffix}").write_bytes(content)
    refused(f"a{suffix}", "Cannot read")


@pytest.mark.parametrize(("dtype", "factor"), [("u1", 1), ("u2", 300)])
def test_mrc_is_unsigned_where_its_range_says_so(check, data, dtype, factor):
    values = data.astype(dtype) * factor
    with mrcfile.new("a.mrc", np.ascontiguousarray(values.T).view(dtype.replace("u", "i"))) as file:
        file.header.dmin, file.header.dmax = values.min(), values.max()
    check("a.mrc", values)
    mrcfile.write("signed.mrc", (data.T - 100).astype("i1", order="C"))
    check("signed.mrc", data - 100)


@pytest.mark.parametrize("writer", [vtkXMLImageDataWriter, vtkStructuredPointsWriter])
def test_arrays_of_points_and_of_cells_can_each_be_chosen(check, info, data, writer):
    image, cells = vtkImageData(), data[1:, 1:, 1:]
    image.SetDimensions(data.shape)
    velocity = np.stack([0 * data, data, 0 * data], axis=3).reshape(-1, 3, order="F")
    for held, name, values in [
        (image.GetPointData(), "velocity", velocity),
        (image.GetCellData(), "density", cells.ravel("F")),
        (image.GetCellData(), "heat", -cells.ravel("F")),
    ]:
        (array := numpy_to_vtk(values, deep=True)).SetName(name)
        held.AddArray(array)
    name = "a.vti" if writer is vtkXMLImageDataWriter else "a.vtk"
    (writer := writer()).SetInputData(image)
    writer.SetFileName(name)
    writer.Write()
    check(name, cells, mc.Volume(data, origin=0.5).affine, series="density")
    check(name, data, series="velocity", channel=1)
    assert {"series velocity", "series density", "series heat"} <= info(name).keys()
    image.GetCellData().SetActiveScalars("heat")
    writer.Write()
    check(name, -cells, mc.Volume(data, origin=0.5).affine)


@pytest.mark.parametrize("name", ["a.stl", "a.OBJ", "a.glb"])
def test_a_mesh_is_no_volume(refused, name):
    mc.extract("sphere", resolution=6).save(name)
    refused(name, "it is a mesh")
