"""Putting the reason that a file could not be read into the end of a sentence."""

from pathlib import Path

from mcubes_gpu.core import Error, printable
from mcubes_gpu.core.errors import one_line


def reason_for(error: Exception, path: Path) -> str:
    if isinstance(error, MemoryError):
        return "it needs more memory than there is."
    if isinstance(error, EOFError):
        return "it is cut short."
    if isinstance(error, OSError) and error.strerror:
        other = error.filename and Path(error.filename) != path
        return f"{error.strerror}{f': {error.filename}' if other else ''}."
    if type(error) is Error:  # a missing extra
        return str(error)
    text = f"it lacks {error}" if isinstance(error, KeyError) else one_line(str(error))
    return (printable(text[:2000]) or "it is damaged").rstrip(".") + "."
