"""The names of the chemical elements, as files spell them."""

import re
from collections.abc import Sequence

from mcubes_gpu.geometry.atoms import import_gemmi

_ORGANIC, _IONS = tuple("HCNOS"), ("NA", "CL")


def atomic_numbers(names: Sequence[str]) -> list[int]:
    """Read "C", "6", "CL", "Fe2+", "H12" or VASP's "Si_sv". An unknown element is 0.

    A force field's names, such as OW and CB, begin with their element. Beside such names, HG1 and
    CD1 are taken for hydrogen and carbon too, and not for mercury and cadmium.
    """
    gemmi = import_gemmi()

    def number_of(symbol: str | int) -> int:
        return int(gemmi.Element(symbol).atomic_number)

    letters = {name: re.split("[^A-Za-z]", name)[0] for name in dict.fromkeys(names)}
    organic = {word for word in letters.values() if word.isupper() and word.startswith(_ORGANIC)}
    is_force_field = any(not number_of(word[:2]) for word in organic)
    numbers = {}
    for name, word in letters.items():
        if re.fullmatch(r"\d{1,3}(\.0*)?", name):
            numbers[name] = number_of(int(float(name)))
        elif is_force_field and word in organic and word not in _IONS:
            numbers[name] = number_of(word[0])
        else:
            numbers[name] = number_of(word) if 0 < len(word) < 3 else 0
    return [numbers[name] for name in names]
