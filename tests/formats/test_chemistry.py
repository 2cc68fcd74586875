"""VASP's and APBS's files, as ASE and GridDataFormats read them, and the variants of a cube."""

import bz2
import gzip
import re
from pathlib import Path

import ase
import gridData
import mrcfile
import numpy as np
import pytest
from ase.calculators.vasp import VaspChargeDensity

import mcubes_gpu as mc
from tests.formats.shapes import assert_ellipsoid, ellipsoid

CELL = np.array([[5, 0, 0], [-2.5, 4.3, 0], [1, 0.5, 7]])
VOLUME = abs(np.linalg.det(CELL))


@pytest.fixture
def in_cell(data):
    affine = np.eye(4)
    affine[:3, :3] = CELL.T / data.shape
    return affine


def write_chgcar(name, *grids, kind="chgcar"):
    written = VaspChargeDensity(None)
    written.atoms = [ase.Atoms("OH2", np.eye(3), cell=CELL, pbc=True)]
    written.chg, written.chgdiff = [grids[0]], list(grids[1:])
    written.aug = written.augdiff = "augmentation occupancies   1   2\n  0.5E+00 -0.1E-01\n"
    written.write(name, format=kind)
    return Path(name).read_text()


@pytest.mark.parametrize("name", ["CHGCAR", "CHGCARdiff", "si.chgcar", "PARCHG.0001.ALLK", "CHG"])
def test_a_chgcar_is_a_density_in_a_skew_cell(check, data, in_cell, name):
    write_chgcar(name, data.astype(float), -0.5 * data, kind="chg" if name == "CHG" else "chgcar")
    read = VaspChargeDensity(name)
    assert check(name, read.chg[0], in_cell).unit == "angstrom"
    check(name, read.chgdiff[0], in_cell, channel="magnetization")
    np.testing.assert_allclose(mc.Volume.load(name).data, data, rtol=1e-4)


def test_a_locpot_is_not_divided_and_may_have_a_line_between_its_spins(check, data, in_cell):
    text = write_chgcar("CHGCAR", data / VOLUME, -data / VOLUME)
    text = re.sub(r"augmentation.*\n.*\n", " 1.0 1.0 1.0\n", text, count=1).split("augment")[0]
    Path("LOCPOT.gz").write_bytes(gzip.compress(text.encode()))
    check("LOCPOT.gz", data, in_cell)
    check("LOCPOT.gz", -data, in_cell, channel=1)


@pytest.mark.parametrize(
    ("old", "new", "factors"),
    [
        (r"\n *1\.0+\n", "\n 2.0\n", 2),
        (r"\n *1\.0+\n", f"\n {-8 * VOLUME}\n", 2),
        (r"\n *1\.0+\n", "\n 1 2 3 ! each of x, y and z\n", (1, 2, 3)),
        (r"\n *O +H *\n", "\n", 1),
        (r"\nDirect", "\nSelective dynamics\nCartesian", 1),
        (r"\n", "\r\n", 1),
    ],
)
def test_a_structure_may_be_written_in_any_of_vasps_ways(check, data, in_cell, old, new, factors):
    text, count = re.subn(old, new, write_chgcar("CHGCAR", data / VOLUME))
    assert count
    Path("LOCPOT_chg1").write_text(text, newline="")
    in_cell[:3] *= np.reshape(factors, (-1, 1))
    check("LOCPOT_chg1", data, in_cell)


def test_a_chgcar_that_is_cut_short_or_overflows_is_refused(refused, data):
    text = write_chgcar("CHGCAR", data.astype(float)).split("augment")[0]
    Path("CHGCAR").write_text(text[:-100])
    refused("CHGCAR", r"holds \d+ numbers, but 5x6x7 float64 needs 210")
    Path("CHGCAR").write_text(text[:-18] + "*" * 17)
    refused("CHGCAR", "not all float64 numbers")
    Path("CHGCAR").write_text(text + text)
    refused("CHGCAR", "several steps of a run")
    Path("CHGCAR").write_text(text[:300])
    refused("CHGCAR", "cut short|atom")


def test_a_dx_file_is_as_griddataformats_has_it(check, refused, data, oblique):
    gridData.Grid(data.astype(float), origin=(4, -5, 6), delta=(0.5, 1, 2)).export("a.dx")
    read = gridData.Grid("a.dx")
    affine = mc.Volume(data, read.delta, read.origin).affine
    assert check("a.dx", read.grid, affine).unit == "angstrom"
    text, steps = Path("a.dx").read_text(), iter(oblique[:3, :3].T)
    skew = re.sub("delta .*", lambda _: "delta {} {} {}".format(*next(steps)), text)
    Path("b.dx.bz2").write_bytes(bz2.compress(skew.encode()))
    affine[:3, :3] = oblique[:3, :3]
    check("b.dx.bz2", data, affine)
    for changed, cause in [
        (text[: len(text) // 2], "needs 210"),
        (text.replace("data follows", "binary data follows"), "binary"),
        (text.replace("rank 0", "rank 1 shape 3"), "vectors"),
        (text.replace("origin", "start"), "counts, origin and three deltas"),
    ]:
        Path("a.dx").write_text(changed)
        refused("a.dx", cause)


def write_cube(atoms, orbitals, *fields):
    rows = ["", "", f"{atoms} 0 0 0", "28 1 0 0", "24 0 1 0", "16 0 0 1", "8 8 0 0 0", orbitals]
    values = np.stack([field.T for field in fields], axis=3)
    Path("a.cube").write_text("\n".join([*rows, *(f"{one:.5E}" for one in values.ravel())]))


@pytest.mark.parametrize(("atoms", "orbitals"), [(1, "1 1"), (-1, "1 7"), (-1, ""), (1, "")])
def test_a_cubes_list_of_orbitals_and_its_sign_for_it_need_not_agree(atoms, orbitals):
    write_cube(atoms, orbitals, ellipsoid())
    assert_ellipsoid("a.cube")


def test_an_orbital_is_chosen_by_its_number_or_by_its_place(refused):
    write_cube(-1, "3 20 21\n22", ellipsoid() + 1, ellipsoid(), ellipsoid() - 1)
    for channel in (21, "21", "mo21", 1):
        assert_ellipsoid(mc.Volume.load("a.cube", channel=channel))
    refused("a.cube", "no channel 23.*mo20.*mo21.*mo22", channel=23)
    write_cube(-1, "2 1 2", ellipsoid() + 1, ellipsoid())
    with pytest.warns(UserWarning, match="gives orbital 2. For orbital 1, give --channel mo1"):
        assert_ellipsoid(mc.Volume.load("a.cube", channel=1))


@pytest.mark.parametrize("least", [-0.3, 0.0])
def test_packed_bytes_span_a_maps_range_and_may_be_compressed(least):
    values = np.clip(0.5 + 2 * ellipsoid(), least, 2.5) * 80
    packed = np.rint((values - 80 * least) / (200 - 80 * least) * 255 - 128).astype("i1")
    with mrcfile.new("a.map", packed) as file:
        file.voxel_size, file.header.dmin, file.header.dmax = 1, 80 * least, 200
    raw = bytearray(Path("a.map").read_bytes())
    raw[156:164] = np.array([-128, 127], "<i4").tobytes()
    Path("a.map.bz2").write_bytes(bz2.compress(raw))
    assert_ellipsoid("a.map.bz2", 40)
