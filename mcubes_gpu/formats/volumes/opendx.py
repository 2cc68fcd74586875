"""OpenDX scalar grids, as APBS, VMD and MDAnalysis write them."""

import re
from pathlib import Path

from mcubes_gpu.formats.text import header_lines
from mcubes_gpu.geometry import Volume, affine_of

from .blocks import decompressed, encoding_of
from .fortran import all_numbers, as_block, leading_numbers
from .options import ReadOptions

_FOOTER = re.compile(rb"^[ \t]*(attribute|object|component|end\b|#)", re.IGNORECASE | re.MULTILINE)
_MAX_HEADER_LINES = 1000


def read(path: Path, options: ReadOptions) -> Volume:
    stated: dict[str, list[list[float]]] = {"counts": [], "origin": [], "delta": []}
    with decompressed(path, encoding_of(path)) as file:
        for _, whole in zip(range(_MAX_HEADER_LINES), header_lines(file), strict=False):
            line = whole.partition("#")[0].lower()
            if found := re.search(r"\b(counts|origin|delta)\s(.*)", line):
                stated[found[1]].append(leading_numbers(found[2].encode()))
            if re.search(r"\bdata\s+\S", line):
                _check_array(line)
                break
        text = file.read()
    counts, origin, steps = stated["counts"][:1], stated["origin"], stated["delta"]
    if [list(map(len, rows)) for rows in (counts, origin, steps)] != [[3], [3], [3, 3, 3]]:
        raise ValueError("it does not give a regular 3D grid: its counts, origin and three deltas")
    footer = _FOOTER.search(text)
    numbers = all_numbers(text[: footer.start() if footer else None])
    data = as_block(numbers, tuple(map(int, counts[0][::-1]))).T
    return options.volume(data, affine_of(steps, origin[0]), unit="angstrom")


def _check_array(line: str) -> None:
    if re.search(r"\b(binary|ieee)\b", line) or not re.search(r"\bdata\s+follows", line):
        raise ValueError("its values are binary or in another file, and only text is read")
    if re.search(r"\brank\s+[1-9]", line) and not re.search(r"\bshape\s+1\b", line):
        raise ValueError("it holds vectors, as the positions of an irregular grid are")
