"""A lenient parser for a scene's `// bounds` and `// range` annotations."""

import contextlib
import re
from collections.abc import Callable

from mcubes_gpu.core import InputError

LIKE_AN_ANNOTATION = {  # a comment with the keyword, soon followed by two numbers
    word: re.compile(rf"/[/*].*\b{word}\b\D{{0,8}}\d[\d.]*[^\d.]{{1,8}}\d", re.IGNORECASE)
    for word in ("bounds", "range")
}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_WITH_SUFFIX = re.compile(rf"({_NUMBER})([^\W\d_]\w*|[°%])(.*)", re.IGNORECASE)
_BRACKETED = r"\((?:[^()]|\([^()]*\))*\)"
# Brackets are part of a value if they belong to a call or touch an operator.
_VALUE = re.compile(rf"(?:(?<=[\w*/^]){_BRACKETED}|-?{_BRACKETED}(?=[*/^])|[^\s,;:()\[\]{{}}])+")


def annotation_numbers(
    comment: str, keyword: str, value_of: Callable[[str], float]
) -> list[float] | None:
    """Return an annotation's numbers, [] if one is malformed, or None if the comment is prose.

    Prose may also follow the numbers.
    """
    if not (found := re.match(rf"(?i)/+\s*{keyword}(?![a-z])\s*[:=]?\s*(.*)", comment)):
        return None
    text, numbers = _normalise(found[1]).strip(), list[float]()
    for word in _VALUE.findall(text):
        try:
            numbers.append(_value(word, value_of))
        except InputError:
            if re.search(r"^[-+]?\.?\d|^\+$|\w[*^]|\d/|/\d", word):  # not prose
                numbers = []
            break
    is_annotation = len(numbers) in (2, 6) or re.match(r"[-+.\d(\[]|pi\b", text, re.IGNORECASE)
    return numbers if is_annotation else None


def _normalise(text: str) -> str:
    text = re.sub(r"(?<=[\w)])[–—](?=[\w.(])|\.{2,}|…|\bto\b|\s[-–—]\s", " ", text)  # ranges
    text = re.sub(r"[−–—‐‑‒]", "-", text).replace("π", "pi")
    text = re.sub(
        r"\s*([*/^×·])\s*", r"\1", re.sub(r"\s/[/*].*|\*/|\bvec3(?=\()|^from\b", "", text)
    )
    return re.sub(r"(?:±|\+/?-)\s*(\S+)", r"-\1 \1", text)


def _value(word: str, value_of: Callable[[str], float]) -> float:
    """Evaluate one value. A suffix is a factor in 2pi, but an ignored unit in 2mm."""
    if re.fullmatch(rf"{_NUMBER}\.?", word, re.IGNORECASE):
        return float(word.removesuffix("."))
    if (parts := _WITH_SUFFIX.fullmatch(word)) is None:
        return value_of(word)
    with contextlib.suppress(InputError):
        return value_of(word)
    try:
        value_of(parts[2])
    except InputError:
        return float(parts[1]) if parts[3] in ("", ".") else value_of(word)
    return value_of(f"{parts[1]}*{parts[2]}{parts[3]}")
