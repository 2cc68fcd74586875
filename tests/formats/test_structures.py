"""Atoms, from structure files and from the volumes of chemists."""

import gzip

import ase.build
import ase.io
import numpy as np
import pytest
from ase.units import Bohr

import mcubes_gpu as mc
from mcubes_gpu.formats import structures
from mcubes_gpu.formats.structures import AtomFile
from mcubes_gpu.geometry.atoms import import_gemmi

pytestmark = pytest.mark.one_driver
WATER = "3\nwater\nO 0 0 0.12\nH 0 0.76 -0.48\nH 0 -0.76 -0.48\n"
PLACES = [(0, 0, 0.12), (0, 0.76, -0.48), (0, -0.76, -0.48)]


@pytest.fixture
def read(tmp_path):
    def atoms(name, text=None, unit=None):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode())
        return AtomFile.of(tmp_path / name).atoms_in(unit)

    return atoms


def ethanol():
    molecule = ase.build.molecule("CH3CH2OH")
    molecule.cell = [(8, 0, 0), (1, 7, 0), (0.5, 1, 9)]
    molecule.center()
    return molecule


@pytest.mark.parametrize("name", ["a.xyz", "a.extxyz", "a.pdb", "a.cube", "POSCAR", "a.vasp"])
def test_each_format_gives_the_molecule_that_ase_wrote(read, tmp_path, name):
    molecule = ethanol()
    molecule.cell = np.diag([8, 7, 9]) if name == "a.pdb" else molecule.cell
    ase.io.write(tmp_path / name, molecule)
    atoms = read(name)
    np.testing.assert_array_equal(atoms.numbers, molecule.numbers)
    np.testing.assert_allclose(atoms.positions, molecule.positions, atol=1e-3)
    bonds = {tuple(sorted(pair)) for pair in atoms.numbers[atoms.bonds()].tolist()}
    assert len(atoms.bonds()) == 8 and bonds == {(1, 6), (1, 8), (6, 6), (6, 8)}


def pdb_line(number, name, altloc, x, element):
    return (
        f"ATOM  {number:5} {name:4}{altloc}SER A   1    {x:8.3f}{0:8.3f}{0:8.3f}  1.00  0.00"
        f"          {element:>2}\n"
    )


@pytest.mark.parametrize("name", ["a.pdb", "a.cif", "a.cif.gz", "pdb1abc.ent.gz"])
def test_one_of_each_atoms_alternative_places_is_drawn(read, tmp_path, name):
    rows = [
        (" CA", " ", 0, "C"),
        (" OG", "B", 1.4, "O"),
        (" OG", "C", -1.4, "O"),
        ("CA", " ", 6, "CA"),
    ]
    text = "".join(pdb_line(number, *row) for number, row in enumerate(rows, 1))
    if "cif" in name:
        text = import_gemmi().read_pdb_string(text).make_mmcif_document().as_string()
    (tmp_path / name).write_bytes((gzip.compress if name.endswith("gz") else bytes)(text.encode()))
    atoms = read(name)
    assert atoms.numbers.tolist() == [6, 8, 20] and atoms.positions[:, 0].tolist() == [0, 1.4, 6]


@pytest.mark.parametrize(
    "text",
    [
        WATER.replace("\n", "\r\n"),
        "\ufeff" + WATER + "\n\n",
        WATER.replace("water", ""),
        WATER.replace("O ", "8 ").replace("H ", "1 "),
        WATER.replace("O ", "OW ").replace("H ", "HW1 "),
        WATER.replace("O ", "o\t").replace("H ", "H12\t"),
        "3\n\n1 O 0 0 0.12 2\n2 H 0 0.76 -0.48 1\n3 H 0 -0.76 -0.48 1\n",
    ],
)
def test_an_xyz_file_may_be_written_in_many_ways(read, text):
    atoms = read("a.xyz", text)
    assert atoms.numbers.tolist() == [8, 1, 1]
    np.testing.assert_allclose(atoms.positions, PLACES)


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        ("CA CB HG1 CD1 NE2 SG HO NA CL FE", [6, 6, 1, 6, 7, 16, 1, 11, 17, 26]),
        ("CA HG1 O", [20, 80, 8]),
    ],
)
def test_names_are_a_force_fields_only_beside_one_that_is_no_element(read, names, numbers):
    lines = [f"{name} {3 * at} 0 0\n" for at, name in enumerate(names.split())]
    assert read("a.xyz", f"{len(lines)}\n\n{''.join(lines)}").numbers.tolist() == numbers


def test_a_chgcar_whose_atom_has_no_place_still_has_its_grid(tmp_path):
    text = "a\n1\n2 0 0\n0 2 0\n0 0 2\nH O\n1 1\nDirect\nNaN 0 0\n0 0 0\n\n2 2 2\n" + "1 " * 8
    (path := tmp_path / "CHGCAR").write_text(text)
    assert mc.Volume.load(path)._atoms.numbers.tolist() == [8]


def test_a_pdb_file_may_be_saved_by_any_editor(read):
    text = pdb_line(1, " C", " ", 0, "C") + pdb_line(2, " O", " ", 1.2, "O")
    for saved in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "\r")):
        assert read("a.pdb", saved).numbers.tolist() == [6, 8]


def test_a_structure_takes_the_unit_of_what_it_is_drawn_with(read):
    for unit, length in [("bohr", 1 / Bohr), ("nm", 0.1), (None, 1), ("furlong", 1)]:
        atoms = read("a.xyz", WATER, unit)
        np.testing.assert_allclose(atoms.positions, length * np.array(PLACES), rtol=1e-6)
        assert len(atoms.bonds()) == 2


@pytest.mark.parametrize(
    ("head", "numbers"),
    [
        ("any\n2\n{cell}Si_sv/1a2b O\n1 1\nDirect\n-0.25 0 0\n1 0.5 1.5\n", [14, 8]),
        ("Si O\n2\n{cell}1 1\nSelective\nCartesian\n1.5 0 0 T T T\n0 1 1 F F F\n", [14, 8]),
        ("untitled\n-64\n{cell}1 1\nDirect\n0.75 0 0\n-0.0000001 0.5 0.5\n", [0, 0]),
    ],
)
def test_a_chgcars_atoms_lie_in_its_cell(tmp_path, head, numbers):
    text = head.format(cell="2 0 0\n0 2 0\n0 0 2\n") + "\n2 2 2\n1 2 3 4 5 6 7 8\n"
    (path := tmp_path / "CHGCAR").write_text(text)
    atoms = mc.Volume.load(path)._atoms
    assert atoms.numbers.tolist() == numbers
    np.testing.assert_allclose(atoms.positions, [(3, 0, 0), (0, 2, 2)], atol=1e-5)


def test_a_cubes_atoms_follow_its_crop_and_its_spacing(tmp_path):
    ase.io.write(path := tmp_path / "a.cube", molecule := ethanol(), data=np.ones((4, 4, 4)))
    volume = mc.Volume.load(path)
    np.testing.assert_allclose(volume._atoms.positions * Bohr, molecule.positions, atol=1e-4)
    halved = mc.Volume.load(path, spacing=volume.spacing / 2)._atoms
    np.testing.assert_allclose(halved.positions, volume._atoms.positions / 2)
    assert len(halved.bonds()) == 8
    kept = volume.crop(-99, (4.5 / Bohr, 99, 99))._atoms
    assert kept.numbers.tolist() == molecule.numbers[molecule.positions[:, 0] < 4.5].tolist()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.xyz", None, "does not exist"),
        ("a.xyz", "", "starts with its number of atoms"),
        ("a.xyz", "0 0 0\n1 1 1\n", "starts with its number of atoms"),
        ("a.xyz", "1\n\n0 0 0\n", "must have its element"),
        ("a.xyz", WATER.replace("3", "4", 1), "lacks 1 of its atoms"),
        ("a.xyz", WATER.replace("0.12", "nan"), "line 3"),
        ("a.xyz", "3000000\n\n", "the limit is 2,000,000"),
        ("a.pdb", "HEADER nothing\n", "no atom"),
        ("a.cif", "data_x\n_cell_length_a 3\n", "no atom"),
        ("a.cif", "", "no atom"),
        ("a.cif", "data_x\n_atom_site_fract_x 0.5\n", "a small molecule's CIF"),
        ("a.pdb.gz", "plain", "Not a gzipped file"),
        ("a.cif", "this is no CIF", "Cannot read the atoms"),
        ("a.cube", "a\nb\n2 0 0 0\n", "cut short"),
        ("a.mol2", "x", "not that of an .xyz"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(read, name, text, words):
    with pytest.raises(mc.Error, match=words):
        read(name, text)


def test_what_is_guessed_or_left_out_is_said(read, monkeypatch):
    with pytest.warns(UserWarning, match="drawn as X: Xx"):
        assert read("a.xyz", WATER.replace("O ", "Xx ")).numbers.tolist() == [0, 1, 1]
    models = "".join(f"MODEL {n}\n{pdb_line(1, ' C', ' ', n, 'C')}ENDMDL\n" for n in (1, 2))
    with pytest.warns(UserWarning, match="holds 2 models"):
        assert read("a.pdb", models).positions.tolist() == [[1, 0, 0]]
    monkeypatch.setattr(structures, "MAX_ATOMS", 0)
    with pytest.raises(mc.Error, match="the limit is 0"):
        read("b.pdb", pdb_line(1, " C", " ", 0, "C"))
