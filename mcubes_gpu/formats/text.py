"""Headers that are text, at the start of files that may not be."""

import re
from collections.abc import Iterator
from typing import IO


def header_lines(file: IO[bytes]) -> Iterator[str]:
    """Stripped. After each, `file.tell()` is where the next starts."""
    for line in file:
        yield check_line_ends(line).decode("utf-8-sig", "replace").strip()


def check_line_ends(line: bytes) -> bytes:
    if re.match(rb"([^\r\0]*\r){2}[^\r\n]", line):
        raise ValueError("its lines end in carriage returns alone. Save it with line feeds")
    return line
