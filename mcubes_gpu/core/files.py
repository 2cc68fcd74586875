"""Writing files so that a failure harms nothing."""

import contextlib
import itertools
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from mcubes_gpu.core.errors import Error, InputError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    with _writing(path):
        try:
            with partial.open("x+b") as file:
                yield file
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def check_destination(path: Path, what: str = "", suffixes: Collection[str] = ()) -> None:
    """Fail now, not after long work, if `what` could not be written as the file `path`."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: {what}'s name ends in {', '.join(suffixes)}.")
    with _writing(path):
        if path.is_dir():
            raise Error(f"Cannot write {path}: it is a folder.")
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


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror or error}.") from error
