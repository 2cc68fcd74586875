"""Fonts, and the text of legends and captions."""

import functools
import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from mcubes_gpu.core import printable, warn
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.geometry import Color, hex_color

MIN_FONT_SIZE = 9
_SYMBOLS = {"angstrom": "Å", "um": "µm"}
_MAX_UNIT = 40  # characters


@functools.lru_cache(64)
def caption(text: str, em: int, ink: Color) -> Image.Image:
    image, pen = canvas(math.ceil(font_of(em).getlength(text)), 5 * em // 4, ink)
    pen.text((0, 0), text, hex_color(ink), font_of(em))
    return image


def length_text(length: float, unit: str | None) -> str:
    name = unit_named(unit) or ""
    return f"{number_text(length)} {_SYMBOLS.get(name, printable(name)[:_MAX_UNIT])}".strip()


def canvas(width: int, height: int, ink: Color) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (max(width, 1), max(height, 1)), hex_color((*ink, 0)))
    return image, ImageDraw.Draw(image)


def shortened(title: str, font: ImageFont.FreeTypeFont, room: int, most: int) -> str:
    title = " ".join(printable(title).split())
    for length in range(most, 0, -1):
        label = title if len(title) <= length else f"{title[: length - 1]}…"
        if font.getlength(label) <= room:
            break
    return label


def number_text(value: float) -> str:
    """Format a number without accumulated rounding error."""
    return f"{float(f'{value:.12g}') + 0:.12g}".replace("-", "−")


def font_size(size: tuple[int, int]) -> int:
    return max(MIN_FONT_SIZE, round(min(size) / 32))


@functools.lru_cache
def font_of(em: int, text: str = "") -> ImageFont.FreeTypeFont:
    """Return the usual font, or if that lacks a character of `text`, one that has them all."""
    return ImageFont.truetype(_font_file(text), em)


@functools.lru_cache
def _font_file(text: str) -> str:
    import matplotlib
    from matplotlib.ft2font import FT2Font

    def lacking(path: str) -> list[str]:
        font = FT2Font(path)
        return [
            one
            for one in dict.fromkeys(text)
            if not (one.isspace() or font.get_char_index(ord(one)))
        ]

    usual = str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))
    if text.isascii() or not (missing := lacking(usual)):
        return usual
    from matplotlib.font_manager import fontManager  # the first time, this lists all the fonts

    by_plainness = sorted(
        fontManager.ttflist, key=lambda one: (one.style != "normal", one.weight != 400)
    )
    for one in by_plainness:  # a font of last resort has only boxes
        if "last" not in one.name.lower() and Path(one.fname).exists() and not lacking(one.fname):
            return one.fname
    warn(
        f"No font on this computer has all of {''.join(missing[:20])}, so they are drawn as boxes."
    )
    return usual
