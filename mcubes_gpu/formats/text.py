"""Text headers at the start of files that may be binary."""

import re
from collections.abc import Iterator
from typing import IO


def header_lines(file: IO[bytes]) -> Iterator[str]:
    """Yield stripped lines, leaving `file.tell()` at the start of the next."""
    for line in file:
        yield check_line_ends(line).decode("utf-8-sig", "replace").strip()


def check_line_ends(line: bytes) -> bytes:
    if re.match(rb"([^\r\0]*\r){2}[^\r\n]", line):
        raise ValueError("its lines end in carriage returns alone. Save it with line feeds")
    return line
