"""Splitting a table's lines into fields."""

import csv
import re

COMMENT = re.compile(r"\s*(//|%|#(?!N/A|[A-Z/0]+[!?]|[0-9a-f]{6}\b))")  # not #DIV/0! or a colour


def delimiter_of(text: str) -> str | None:
    """Guess a line's delimiter, or None for whitespace. Tabs among plain numbers are whitespace."""
    marks = ";," if re.fullmatch(r"[-+.\deE\s]*", text) else ";,\t"
    present: list[str | None] = [mark for mark in marks if mark in text]
    for mark in [*present, None]:
        if sum(map(is_number, fields_of(text, mark))) >= 3:
            return mark
    return next(iter(present), None)


def fields_of(text: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [field.strip('"') for field in re.findall(r'"[^"]*"(?!\S)|\S+', text)]
    line = text.rstrip("\n")[:100_000]
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True
