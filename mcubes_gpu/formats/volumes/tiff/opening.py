"""Opening a TIFF, or the right file of an OME-TIFF set, so that no lost page goes unnoticed."""

import contextlib
import logging
import re
import threading
from collections.abc import Iterator
from pathlib import Path

import tifffile

from mcubes_gpu.core import missing_extra
from mcubes_gpu.formats.volumes.options import ReadOptions

from .ome import COMPANION, Element, Ome

_LOST_DATA = re.compile(r"page offset|corrupt|missing|zeroed|failed to re|invalid shape|not match")
# Micro-Manager often damages these notes. And its run may be stopped, or one position copied alone.
_HARMLESS = re.compile(r"read display settings|read comments|MMStack series is missing files")


@contextlib.contextmanager
def opened(path: Path, xml: str | None = None) -> Iterator[tifffile.TiffFile]:
    with raising_lost_pages(), tifffile.TiffFile(path, omexml=xml) as tiff:
        yield tiff


@contextlib.contextmanager
def raising_lost_pages() -> Iterator[None]:
    """Raise if pages are lost, which tifffile only logs and fills with zeros."""
    messages: list[str] = []
    thread = threading.get_ident()

    def capture(record: logging.LogRecord) -> bool:
        if record.thread == thread and not _HARMLESS.search(record.getMessage()):
            messages.append(record.getMessage())
        return record.thread != thread

    logging.getLogger("tifffile").addFilter(capture)
    try:
        yield
    except (ValueError, KeyError, ImportError) as error:
        if "imagecodecs" in str(error):
            raise missing_extra("a codec for its compression", "codecs") from error
        raise
    finally:
        logging.getLogger("tifffile").removeFilter(capture)
    if lost := next(filter(_LOST_DATA.search, messages), None):
        raise ValueError(f"it is cut short or damaged ({lost.split('> ')[-1]})")


def entry_of(
    path: Path, ome: Ome | None, options: ReadOptions
) -> tuple[Path, str | None, Element | None]:
    """Return the file to open and any XML to give it. For one stack of a set, also its image."""
    is_companion = path.name.lower().endswith(COMPANION)
    if ome is not None:
        options.facts.files += (ome.home, *ome.files)
    if ome is None or (ome.home == path and not is_companion):
        return path, None, None
    if not ome.files:
        if is_companion:
            raise ValueError("it names no TIFF files")
        warn_of_lost_metadata(path, ome, options)
        return path, None, ome.image(0)
    if not is_companion:
        with opened(path) as tiff:
            pixels = ome.image_in(path)
            if tiff.is_mmstack:  # tifffile finds the other files by their names
                return path, None, None
            if pixels is not None and 1 < len(tiff.pages) == int(pixels.get("SizeZ", 0)):
                return path, None, pixels
    return (ome.files[0], ome.xml, None) if ome.home not in ome.files else (ome.home, None, None)


def warn_of_lost_metadata(path: Path, ome: Ome, options: ReadOptions) -> None:
    if not ome.images:
        options.warn_of_geometry(
            f"The sizes of {path.name} are in {ome.home.name}, which is missing, so it is measured "
            f"in samples. Put that file beside it, or give --spacing."
        )
