"""The OME-XML of a TIFF, which may be kept in another file and may describe a set of files."""

import contextlib
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from tifffile import TiffFile

from mcubes_gpu.core import Floats
from mcubes_gpu.formats.units import METRES, unit_named

Element = ElementTree.Element
COMPANION = ".companion.ome"


class Ome(NamedTuple):
    home: Path  # the file that holds the XML
    xml: str
    images: list[Element]  # each image's Pixels element
    files: list[Path]  # those that hold the images' planes, if the XML names them

    def image(self, number: int) -> Element | None:
        return self.images[number] if number < len(self.images) else None

    def image_in(self, file: Path) -> Element | None:
        listing = (pixels for pixels in self.images if file.name in _file_names(pixels))
        return next(listing, self.image(0))


def ome_of(path: Path) -> Ome | None:
    """Read the XML of a TIFF or a companion file. It may name another file that has the rest."""
    xml, root = _xml_in(path)
    if root is not None and (pointer := root.find("{*}BinaryOnly")) is not None:
        path = path.with_name(PureWindowsPath(pointer.get("MetadataFile", "")).name or path.name)
        xml, root = _xml_in(path) if path.is_file() else ("", None)
        if root is None:
            return Ome(path, "", [], [])
    if root is None:
        return None
    every = root.findall("{*}Image/{*}Pixels")
    # tifffile numbers only the images that have data.
    images = [one for one in every if one.find("{*}TiffData") is not None] or every
    names = dict.fromkeys(name for pixels in images for name in _file_names(pixels))
    return Ome(path, xml, images, [path.with_name(name) for name in names])


def channel_names(pixels: Element | None) -> list[str]:
    return [] if pixels is None else [one.get("Name", "") for one in pixels.findall("{*}Channel")]


def plane_heights(pixels: Element, chosen: Mapping[str, int]) -> Floats | None:
    """Return each plane's distance from the first in microns, if their positions are in order."""
    heights = np.full(int(pixels.get("SizeZ", 1)), np.nan)
    planes = [one for one in pixels.findall("{*}Plane") if one.get("PositionZ")]
    # Some programs give positions for one channel or timepoint only. The chosen ones come last.
    planes.sort(key=lambda one: [int(one.get(f"The{a}", 0)) == chosen.get(a, 0) for a in "TC"])
    for plane in planes:
        unit = METRES.get(unit_named(plane.get("PositionZUnit")) or "um", METRES["um"])
        if 0 <= (z := int(plane.get("TheZ", 0))) < len(heights):
            heights[z] = float(plane.attrib["PositionZ"]) * (unit / METRES["um"])
    steps = np.diff(heights)
    is_ordered = len(steps) and ((steps > 0).all() or (steps < 0).all())
    return abs(heights - heights[0]) if is_ordered else None


def _xml_in(path: Path) -> tuple[str, Element | None]:
    if path.suffix.lower() in (".ome", ".xml"):
        root = ElementTree.parse(path).getroot()
        return ElementTree.tostring(root, "unicode"), root
    with TiffFile(path) as tiff, contextlib.suppress(ElementTree.ParseError):
        return (xml := tiff.ome_metadata or ""), ElementTree.fromstring(xml)
    return "", None


def _file_names(pixels: Element) -> list[str]:
    names = (one.get("FileName", "") for one in pixels.findall("{*}TiffData/{*}UUID"))
    return [PureWindowsPath(name).name for name in names if name]
