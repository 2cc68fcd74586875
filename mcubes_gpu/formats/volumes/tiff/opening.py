"""Opening a TIFF, or the right file of an OME-TIFF set, so that no lost page goes unnoticed."""

import contextlib
import logging
import re
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tifffile

from mcubes_gpu.core import missing_extra
from mcubes_gpu.formats.volumes.options import ReadOptions

from .ome import COMPANION, Element, Ome

_LOST_DATA = re.compile(r"page offset|corrupt|missing|zeroed|failed to re|invalid shape|not match")
# Micro-Manager often damages these notes. Its missing files are left to `check_slices`.
_HARMLESS = re.compile(r"read display settings|read comments|MMStack series is missing files")


@contextlib.contextmanager
def opened(path: Path, **overrides: Any) -> Iterator[tifffile.TiffFile]:
    with raising_lost_pages(), tifffile.TiffFile(path, **overrides) as tiff:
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


def check_slices(tiff: tifffile.TiffFile) -> None:
    """Raise if Micro-Manager planned more slices. Other timepoints and positions may be missing."""
    if (series := tiff.series[0]).kind != "mmstack":
        return
    summary = (tiff.micromanager_metadata or {}).get("Summary", {})
    if (slices := series.sizes.get("depth", 1)) < (planned := int(summary.get("Slices", 1))):
        raise ValueError(f"it is cut short, with {slices} of its {planned} slices")


class Entry(NamedTuple):
    """The file to open, tifffile's arguments for it, and its image if it is read alone."""

    file: Path
    overrides: Mapping[str, Any] = {}
    pixels: Element | None = None


def entry_of(path: Path, ome: Ome | None, options: ReadOptions) -> Entry:
    """Find the way into a set. A file that is one stack of it is read alone, if none is chosen."""
    if ome is None:
        return Entry(path)
    options.facts.files += (ome.home, *ome.files)
    if path.name.lower().endswith(COMPANION):
        return whole_set(ome)
    if ome.home == path and path not in ome.files[1:]:
        return Entry(path)
    if not ome.files:
        warn_of_lost_metadata(path, ome, options)
        return Entry(path, {}, ome.image(0))
    with opened(path, is_ome=False) as tiff:
        if tiff.is_mmstack:  # tifffile finds the other files by their names
            return Entry(path)
        pixels, pages = ome.image_in(path), len(tiff.pages)
    is_chosen = options.timepoint or options.series is not None or options.channel is not None
    if pixels is not None and 1 < pages == int(pixels.get("SizeZ", 0)) and not is_chosen:
        return Entry(path, {"is_ome": False}, pixels)
    return whole_set(ome)


def whole_set(ome: Ome) -> Entry:
    if not ome.files:
        raise ValueError("it names no TIFF files")
    return Entry(ome.home) if ome.home in ome.files else Entry(ome.files[0], {"omexml": ome.xml})


def warn_of_lost_metadata(path: Path, ome: Ome, options: ReadOptions) -> None:
    if not ome.images:
        options.warn_of_geometry(
            f"The sizes of {path.name} are in {ome.home.name}, which is missing, so it is measured "
            f"in samples. Put that file beside it, or give --spacing."
        )
