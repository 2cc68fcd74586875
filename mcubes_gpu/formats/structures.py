"""Atoms from a file: XYZ, PDB or mmCIF, or those that a cube file or one of VASP's lists."""

import functools
import gzip
import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu.core import InputError, printable, some_of, warn
from mcubes_gpu.core.errors import one_line
from mcubes_gpu.formats.elements import atomic_numbers
from mcubes_gpu.formats.units import METRES, unit_named
from mcubes_gpu.geometry import Atoms
from mcubes_gpu.geometry.atoms import import_gemmi

MAX_ATOMS = 2_000_000
_NO_FILE = "none"


@dataclass(frozen=True)
class AtomFile:
    """The file that a user named, or "none" for no atoms. It is read once, when first wanted."""

    given: str

    @classmethod
    def of(cls, given: object) -> "AtomFile":
        if given is False or (isinstance(given, str) and given.lower() == _NO_FILE):
            return cls(_NO_FILE)
        if not isinstance(given, str | os.PathLike):
            raise InputError(f"atoms is the path of a file, or 'none', not {given!r}.")
        return cls(os.path.abspath(os.path.expanduser(given)))

    def __str__(self) -> str:
        return self.given

    def atoms_in(self, unit: str | None) -> Atoms | None:
        """Return the atoms in this unit of length, or in angstroms if there is none."""
        if self.given == _NO_FILE:
            return None
        length = METRES["angstrom"] / METRES.get(unit_named(unit) or "", METRES["angstrom"])
        own = self._atoms
        return Atoms(own.numbers, own.positions * (length / own.angstrom), length)

    @functools.cached_property
    def _atoms(self) -> Atoms:
        if not (path := Path(self.given)).exists():
            raise InputError(f"The file {path} does not exist.")
        try:
            atoms = _read(path)
            if not len(atoms.numbers):
                raise ValueError("it lists no atom with x, y and z")
            if not np.isfinite(atoms.positions).all():
                raise ValueError("the position of an atom is not a finite number")
        except InputError:
            raise
        except (OSError, RuntimeError, ValueError, IndexError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or one_line(str(error)) or "it is cut short"
            cause = printable(cause[:400]).rstrip(".")
            raise InputError(f"Cannot read the atoms of {path}: {cause}.") from error
        return atoms


def is_macromolecule(path: Path) -> bool:
    """Say whether the name is that of a PDB or an mmCIF file."""
    return bool(re.search(r"\.(pdb\d*|ent|cif|mmcif)(\.gz)?$", path.name, re.IGNORECASE))


def _read(path: Path) -> Atoms:
    name = path.name.lower().removesuffix(".gz")
    if is_macromolecule(path):
        return _macromolecule(path, is_cif=name.endswith("cif"))
    if path.suffix.lower() in (".xyz", ".extxyz"):
        return _xyz(path)
    from mcubes_gpu.formats.volumes import cube, vasp

    if name.removesuffix(".bz2").endswith((".cube", ".cub")):
        return cube.read_atoms(path)
    if vasp.names_a_structure(path):
        return vasp.read_atoms(path)
    raise ValueError("its name is not that of an .xyz, .pdb, .cif or .cube file, or a POSCAR")


def _macromolecule(path: Path, is_cif: bool) -> Atoms:
    gemmi = import_gemmi()
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        text = file.read()  # gemmi would drop an atom that follows a byte-order mark
    if not is_cif:
        structure = gemmi.read_pdb_string(text)
    else:
        blocks = gemmi.cif.read_string(text)
        structure = gemmi.make_structure_from_block(blocks[0]) if len(blocks) else gemmi.Structure()
    if is_cif and not len(structure) and "_atom_site_fract_x" in text:
        raise ValueError("it is a small molecule's CIF, and not an mmCIF. Save it as an XYZ file")
    if len(structure) > 1:
        warn(f"{path.name} holds {len(structure)} models, and the first is drawn.")
    _check_count(structure[0].count_atom_sites() if len(structure) else 0)
    # gemmi's own way to drop alternatives also drops atoms of one name, as small molecules have.
    sites, firsts = [], dict[tuple[str, str], str]()
    for site in structure[0].all() if len(structure) else ():
        atom, residue = site.atom, (site.chain.name, str(site.residue.seqid))
        if not atom.has_altloc() or firsts.setdefault(residue, atom.altloc) == atom.altloc:
            sites.append(atom)
    numbers = np.array([atom.element.atomic_number for atom in sites], np.intp)
    return Atoms(numbers, np.reshape([atom.pos.tolist() for atom in sites], (-1, 3)))


def _xyz(path: Path) -> Atoms:
    from mcubes_gpu.formats.particles import text

    symbols = text.elements(path, _check_count)
    rows = [batch.rows[:, :3] for batch in text.read(path, sized=False)]
    positions = np.concatenate([np.empty((0, 3)), *rows])
    numbers = atomic_numbers(symbols)
    pairs = zip(symbols, numbers, strict=True)
    if unknown := dict.fromkeys(symbol for symbol, known in pairs if not known):
        warn(f"These names in {path.name} are no elements, and are drawn as X: {some_of(unknown)}.")
    return Atoms(np.array(numbers, np.intp), positions)


def _check_count(count: int) -> None:
    if count > MAX_ATOMS:
        raise ValueError(f"it has {count:,} atoms, and the limit is {MAX_ATOMS:,}")
