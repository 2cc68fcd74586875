"""An output's name, which may hold {label}, {name} or {timepoint} to stand for a file each."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

from mcubes_gpu.core import InputError, check_destination, make_folder, printable, protect, warn

_FIELD = re.compile(r"\{(label|name|timepoint)(?::([^{}]*))?\}")
_PADDING = re.compile(r"(0[1-9])?d?")
_NOT_IN_A_NAME = re.compile(r'[/\\:*?"<>|]|^[-.~ ]|[. ]$')  # on any system
_DEVICES = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE
)
_MAX_NAME_BYTES = 120


def fields_of(path: Path | None) -> set[str]:
    return {found[1] for found in _FIELD.finditer(str(path or ""))}


def is_for_each_surface(path: Path | None) -> bool:
    return bool(fields_of(path) & {"label", "name"})


def check_output(path: Path, what: str, suffixes: Collection[str]) -> None:
    """Fail before any long work. The folders of a name with fields are made when needed."""
    if not fields_of(path):
        return check_destination(path, what, suffixes)
    for found in _FIELD.finditer(str(path)):
        if found[2] is not None and (found[1] == "name" or not _PADDING.fullmatch(found[2])):
            raise InputError(
                f"{found[0]} is no field. They are {{name}}, {{label}} and {{timepoint}}, and a "
                f"number may be padded, as in {{timepoint:03}}."
            )
    if path.suffix.lower() not in suffixes:
        check_destination(path, what, suffixes)
    nearest = next(folder for folder in path.absolute().parents if os.path.lexists(folder))
    check_destination(nearest / path.name)


class FileNames:
    """The files of one command. Each stays in its folder, and no two are the same."""

    def __init__(
        self, pattern: Path, inputs: Iterable[Path] = (), may_replace: bool = True
    ) -> None:
        self._pattern, self._inputs, self._may_replace = pattern, tuple(inputs), may_replace
        self._names: dict[tuple[float | None, str], str] = {}  # the same at every timepoint
        self._taken_names: set[str] = set()
        self._taken_paths: set[str] = set()
        if not fields_of(pattern):
            self._check_unclaimed(pattern)  # before any long work

    def path_for(self, timepoint: int = 0, label: float | None = None, name: str = "") -> Path:
        """Return a new file's path, once its folder exists."""
        path = self._pattern
        if fields_of(path):
            values = {"timepoint": timepoint, "label": label, "name": self._safe(label, name)}
            filled = Path(_FIELD.sub(lambda one: _spelled(values[one[1]], one[2]), str(path)))
            path = filled.with_stem(
                _unique(filled.stem, self._taken_paths, "", f"{filled.parent}/")
            )
            if path != filled:
                warn(f"Two files would be named {filled}, so the second is {path.name}.")
            make_folder(path.parent)
        self._check_unclaimed(path)
        return path

    def _check_unclaimed(self, path: Path) -> None:
        protect(self._inputs, path)
        if not self._may_replace and os.path.lexists(path):
            raise InputError(f"{path} exists already.")

    def _safe(self, label: float | None, name: str) -> str:
        if (label, name) not in self._names:
            short = printable(name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
            plain = _NOT_IN_A_NAME.sub("_", short) or "surface"
            plain = f"_{plain}" if _DEVICES.fullmatch(plain) else plain
            mark = "" if label is None else f"-{_spelled(label, '')}"
            is_numbered = "label" in fields_of(self._pattern)  # then names may repeat
            self._names[label, name] = (
                plain if is_numbered else _unique(plain, self._taken_names, mark)
            )
        return self._names[label, name]


def _unique(word: str, taken: set[str], mark: str, folder: str = "") -> str:
    """Add `mark`, and then a number, to a word that is taken. Many disks ignore letter case."""
    other, count = word, 1
    while (key := unicodedata.normalize("NFD", (folder + other).upper().casefold())) in taken:
        count += bool(other != word or not mark)
        other = word + mark + (f"-{count}" if count > 1 else "")
    taken.add(key)
    return other


def _spelled(value: object, padding: str | None) -> str:
    if isinstance(value, float) and value % 1:
        return repr(value)
    return format(int(value), padding or "") if isinstance(value, int | float) else str(value)
