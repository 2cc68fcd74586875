"""Writing files so that a failure harms nothing."""

import contextlib
import itertools
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from mcubes_gpu.core.errors import Error, InputError

_unfinished: set[Path] = set()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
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
    """For a process that must end before its writers can."""
    for partial in list(_unfinished):
        with contextlib.suppress(OSError):
            partial.unlink()


def protect(inputs: Iterable[Path], output: Path) -> None:
    """Refuse to write over a file that is being read, under whatever name or link."""
    for given in inputs if os.path.exists(output) else ():
        if os.path.exists(given) and os.path.samefile(given, output):
            raise InputError(f"Cannot write {output}: it is the input. Choose another name.")


def check_destination(path: Path, what: str = "", suffixes: Collection[str] = ()) -> None:
    """Fail now, not after long work, if `what` could not be written as the file `path`."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: {what}'s name ends in {', '.join(suffixes)}.")
    with _writing(path):
        _check_replaceable(path)
        if not path.parent.is_dir():
            raise Error(f"Cannot write {path}: the folder {path.parent} does not exist.")
        tempfile.TemporaryFile(dir=path.parent).close()


def make_folder(folder: Path) -> None:
    """Make sure that `folder` exists and takes files."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def unused(path: Path) -> Path:
    """`path`, or the first of name-2, name-3 and so on that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(name for name in itertools.chain([path], numbered) if not os.path.lexists(name))


def _check_replaceable(path: Path) -> None:
    """Renaming onto a file needs no leave to write to it, so that is asked for here."""
    if not path.exists():
        return
    if not path.is_file():
        raise Error(
            f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'no plain file'}."
        )
    if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
        raise Error(f"Cannot write {path}: it is read-only.")


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror or error}.") from error
