"""The numbers in a scene's `// bounds` and `// range` comments, as people type them."""

import contextlib
import re
from collections.abc import Callable

from mcubes_gpu.core import InputError

LIKE_AN_ANNOTATION = {  # the word in a comment, and soon after it two numbers
    word: re.compile(rf"/[/*].*\b{word}\b\D{{0,8}}\d[\d.]*[^\d.]{{1,8}}\d", re.IGNORECASE)
    for word in ("bounds", "range")
}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_WITH_LETTERS = re.compile(rf"({_NUMBER})([^\W\d_]\w*|[°%])(.*)", re.IGNORECASE)
_BRACKETED = r"\((?:[^()]|\([^()]*\))*\)"
# Brackets belong to a value where they are a call's, or an operator stands beside them.
_VALUE = re.compile(rf"(?:(?<=[\w*/^]){_BRACKETED}|-?{_BRACKETED}(?=[*/^])|[^\s,;:()\[\]{{}}])+")


def annotation_numbers(
    comment: str, keyword: str, value_of: Callable[[str], float]
) -> list[float] | None:
    """None if there is no such note: a comment that merely opens with the word is prose.

    The list is empty where a value cannot be read. Prose may follow the values.
    """
    if not (note := re.match(rf"(?i)/+\s*{keyword}(?![a-z])\s*[:=]?\s*(.*)", comment)):
        return None
    text, numbers = _plain(note[1]).strip(), list[float]()
    for word in _VALUE.findall(text):
        try:
            numbers.append(_value(word, value_of))
        except InputError:
            if re.search(r"^[-+]?\.?\d|^\+$|\w[*^]|\d/|/\d", word):  # not prose
                numbers = []
            break
    is_meant = len(numbers) in (2, 6) or re.match(r"[-+.\d(\[]|pi\b", text, re.IGNORECASE)
    return numbers if is_meant else None


def _plain(text: str) -> str:
    text = re.sub(r"(?<=[\w)])[–—](?=[\w.(])|\.{2,}|…|\bto\b|\s[-–—]\s", " ", text)  # from, to
    text = re.sub(r"[−–—‐‑‒]", "-", text).replace("π", "pi")
    text = re.sub(
        r"\s*([*/^×·])\s*", r"\1", re.sub(r"\s/[/*].*|\*/|\bvec3(?=\()|^from\b", "", text)
    )
    return re.sub(r"(?:±|\+/?-)\s*(\S+)", r"-\1 \1", text)


def _value(word: str, value_of: Callable[[str], float]) -> float:
    """In 2pi the letters are a factor, and in 2mm a unit."""
    if re.fullmatch(rf"{_NUMBER}\.?", word, re.IGNORECASE):
        return float(word.removesuffix("."))
    if (parts := _WITH_LETTERS.fullmatch(word)) is None:
        return value_of(word)
    with contextlib.suppress(InputError):
        return value_of(word)
    try:
        value_of(parts[2])
    except InputError:
        return float(parts[1]) if parts[3] in ("", ".") else value_of(word)
    return value_of(f"{parts[1]}*{parts[2]}{parts[3]}")
