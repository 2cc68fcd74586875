"""Atomic file writing, and checks on output paths."""

import contextlib
import itertools
import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from mcubes_gpu.core.errors import Error, InputError

_unfinished: set[Path] = set()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` only once it is complete."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    with _writing(path):
        _check_replaceable(path)
        _unfinished.add(partial)
        try:
            with partial.open("x+b") as file:
                yield file
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
            _unfinished.discard(partial)


def discard_unfinished() -> None:
    """Delete partial files, when the process must exit before its writers finish."""
    for partial in list(_unfinished):
        with contextlib.suppress(OSError):
            partial.unlink()


def protect(inputs: Iterable[Path], output: Path) -> None:
    """Refuse to overwrite an input file, under any name or link."""
    for given in inputs if os.path.exists(output) else ():
        if os.path.exists(given) and os.path.samefile(given, output):
            raise InputError(f"Cannot write {output}: it is the input. Choose another name.")


def check_destination(path: Path, what: str = "", suffixes: Collection[str] = ()) -> None:
    """Fail before any long work if `path` cannot be written, or has none of `suffixes`."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: {what}'s name ends in {', '.join(suffixes)}.")
    with _writing(path):
        _check_replaceable(path)
        if not path.parent.is_dir():
            is_file = path.parent.exists()
            raise OSError(
                f"{path.parent} is no folder"
                if is_file
                else f"the folder {path.parent} does not exist"
            )
        tempfile.TemporaryFile(dir=path.parent).close()


def make_folder(folder: Path) -> None:
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def unused(path: Path, may_replace: Callable[[Path], bool] = lambda _: False) -> Path:
    """Return the first of `path`, name-2, name-3 and so on that is free or may be replaced."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    names = itertools.chain([path], numbered)
    return next(name for name in names if not os.path.lexists(name) or may_replace(name))


def _check_replaceable(path: Path) -> None:
    """Check write permission, which renaming onto a file would bypass."""
    if not path.exists():
        return
    if not path.is_file():
        raise OSError(f"it is {'a folder' if path.is_dir() else 'no plain file'}")
    if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
        raise OSError("it is read-only")


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror or error}.") from error
