"""The names of the chemical elements, as files spell them."""

import re

from mcubes_gpu.geometry.atoms import import_gemmi


def atomic_number(symbol: str) -> int:
    """Read "C", "6", "CL", "Fe2+", "H12" or VASP's "Si_sv". An unknown element is 0."""
    gemmi = import_gemmi()
    if re.fullmatch(r"\d{1,3}(\.0*)?", symbol):
        return int(gemmi.Element(int(float(symbol))).atomic_number)
    letters = re.split("[^A-Za-z]", symbol)[0]
    # A force field's names, such as OW and HB1, begin with their element.
    tries = [letters[:2], letters[:1]] if len(letters) < 3 or letters.isupper() else []
    return next(filter(None, (gemmi.Element(one).atomic_number for one in tries)), 0)
