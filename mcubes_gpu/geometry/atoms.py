"""The atoms of a molecule or a crystal, and the bonds between them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Floats, Indices

_BOND_SLACK = 0.4  # angstroms beyond the sum of two covalent radii
_SHORTEST_BOND = 0.4  # nearer atoms are alternatives for one place


@dataclass(frozen=True, eq=False)
class Atoms:
    numbers: Indices  # atomic numbers, with 0 for an unknown element
    positions: Floats
    angstrom: float = 1.0  # its length in the positions' unit

    def within(self, low: Floats, high: Floats) -> "Atoms":
        kept = ((low <= self.positions) & (self.positions <= high)).all(axis=1)
        return replace(self, numbers=self.numbers[kept], positions=self.positions[kept])

    def moved(self, affine: Floats) -> "Atoms":
        growth = float(np.cbrt(abs(np.linalg.det(affine[:3, :3]))))
        positions = self.positions @ affine[:3, :3].T + affine[:3, 3]
        return Atoms(self.numbers, positions, self.angstrom * growth)

    def covalent_radii(self) -> Floats:
        gemmi = import_gemmi()
        numbers, places = np.unique(self.numbers, return_inverse=True)
        radii = np.array([gemmi.Element(int(number)).covalent_r for number in numbers])
        return np.asarray(self.angstrom * radii[places])

    def bonds(self) -> Indices:
        """Return the (n, 2) pairs of atoms that are near enough to be bonded."""
        from scipy.spatial import KDTree

        radii, slack = self.covalent_radii(), _BOND_SLACK * self.angstrom
        # Search only as far as each pair of elements needs, as one heavy atom may be among many.
        members = [np.flatnonzero(self.numbers == number) for number in np.unique(self.numbers)]
        trees, pairs = [KDTree(self.positions[own]) for own in members], [np.empty((0, 2), np.intp)]
        for a, b in zip(*np.triu_indices(len(members)), strict=True):
            reach = radii[members[a][0]] + radii[members[b][0]] + slack
            near = trees[a].sparse_distance_matrix(trees[b], reach, output_type="ndarray")
            is_bond = (near["v"] > _SHORTEST_BOND * self.angstrom) & (
                (near["i"] < near["j"]) | (a != b)
            )
            pairs.append(np.column_stack([members[a][near["i"]], members[b][near["j"]]])[is_bond])
        return np.concatenate(pairs)


def import_gemmi() -> Any:
    import gemmi

    gemmi.set_leak_warnings(False)  # or a thread that outlives the program prints pages of them
    return gemmi
