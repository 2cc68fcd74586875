"""Checking a mesh file's bytes for trimesh, which would misread some and pass over others."""

import re

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_POINT = re.compile(" ".join([_NUMBER] * 3))
_INDEX = re.compile(r"-?\d+")
_STL_HEADER, _STL_TRIANGLE = 84, 50


def tidy_stl(data: bytes) -> bytes:
    count = int.from_bytes(data[_STL_HEADER - 4 : _STL_HEADER], "little")
    if count and len(data) >= (size := _STL_HEADER + _STL_TRIANGLE * count):
        if len(data) - size >= _STL_TRIANGLE and any(data[size:]):
            raise ValueError(f"it is longer than the {count:,} triangles that its header states")
        return data[:size]  # some programs pad the end
    if b"\0" in data and count:
        raise ValueError(f"it is cut short, or is no STL: its header states {count:,} triangles")
    lines, is_ended = ["solid"], True
    for number, (word, *rest) in _words(_text(data).lower()):
        if word == "vertex":
            lines.append(f"vertex {_point(rest, number)}")
        elif word == "endloop" and len(lines) % 3 != 1:
            raise ValueError(f"the facet that ends at line {number} is no triangle")
        is_ended = word == "endsolid" or (is_ended and word != "vertex")
    if not is_ended:
        raise EOFError
    return "\n".join([*lines, "endsolid"]).encode()


def tidy_obj(data: bytes) -> bytes:
    """Keep only positions and faces, and make every index count from the start of the file."""
    rows = _words(re.sub(r"\\[ \t]*(\r\n?|\n)", " ", re.sub("#[^\r\n]*", "", _text(data))))
    points, faces, total = list[str](), [], sum(words[0] == "v" for _, words in rows)
    for number, (word, *rest) in rows:
        if word == "v":
            points.append(f"v {_point(rest, number)}")
        elif word == "f":
            corners = [corner.partition("/")[0] for corner in rest]
            if len(corners) < 3 or not all(map(_INDEX.fullmatch, corners)):
                raise ValueError(f"line {number} needs three or more vertices' numbers")
            indices = [n + len(points) + 1 if n < 0 else n for n in map(int, corners)]
            if not 1 <= min(indices) <= max(indices) <= total:
                raise ValueError(f"line {number} has a vertex that is not in the file")
            faces.append(f"f {' '.join(map(str, indices))}")
    return "\n".join(points + faces).encode()


def tidy_ply(data: bytes) -> bytes:
    header, end, body = data.partition(b"end_header")
    lines = [" ".join(words) for _, words in _words(_text(header))]
    lines = [line for line in lines if not line.startswith(("comment", "obj_info"))]
    if "format ascii 1.0" in lines:
        if b"," in body:
            raise ValueError("it has commas, and its numbers need a point for their decimals")
        body = b"\n" + b"\n".join(line for line in body.splitlines() if line.strip())
    return "\n".join([*lines, ""]).encode() + end + body


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _words(text: str) -> list[tuple[int, list[str]]]:
    """Split each line that is not blank into words, and give it its number."""
    lines = enumerate(map(str.split, re.split(r"\r\n?|\n", text)), start=1)
    return [(number, words) for number, words in lines if words]


def _point(words: list[str], number: int) -> str:
    if not _POINT.fullmatch(point := " ".join(words[:3])):
        raise ValueError(f"line {number} needs three finite numbers, with a point for decimals")
    return point
