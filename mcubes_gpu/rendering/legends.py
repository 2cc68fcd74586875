"""The colour bar and the scale bar, as small images that are laid over a picture."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mcubes_gpu.core import Floats, printable
from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.geometry import Color, ColorScale, hex_color

MAX_COLOR_BARS = 3
_SYMBOLS = {"angstrom": "Å", "um": "µm"}
_MAX_TITLE = 40  # characters


class Legend(NamedTuple):
    image: Image.Image  # RGBA
    left: int
    top: int


def color_bars(scales: Sequence[ColorScale], size: tuple[int, int], ink: Color) -> list[Legend]:
    """Stack colour bars down the right side. Return none if there are too many to read."""
    if not 0 < len(scales) <= MAX_COLOR_BARS:
        return []
    (width, height), em = size, _font_size(size)
    each = min(height // len(scales), round(0.7 * height))
    images = [_color_bar(scale, each, em, ink) for scale in scales]
    left, top = width - em - max(one.width for one in images), (height - each * len(scales)) // 2
    return [Legend(image, left, top + each * number) for number, image in enumerate(images)]


def scale_bar(pixel: float, unit: str | None, size: tuple[int, int], ink: Color) -> Legend:
    """Make a bar of a round length, at most a quarter of the width. `pixel` is a pixel's size."""
    most, em = pixel * size[0] / 4, _font_size(size)
    power = 10.0 ** math.floor(math.log10(most))
    length = max((step * power for step in (2, 5) if step * power <= most), default=power)
    name = unit_named(unit) or ""
    label = f"{_number(length)} {_SYMBOLS.get(name, printable(name)[:_MAX_TITLE])}".strip()
    image = _scale_bar(round(length / pixel), label, em, ink)
    return Legend(image, em, size[1] - em - image.height)


def room_beside(legends: Sequence[Legend], size: tuple[int, int]) -> Floats:
    """Return the pixels that legends take up, as [[left, bottom], [right, top]]."""
    room = np.zeros((2, 2))
    for _, left, top in legends:
        if left == _font_size(size):
            room[0, 1] = size[1] - top
        else:
            room[1, 0] = size[0] - left
    return room


@functools.lru_cache(8)
def _color_bar(scale: ColorScale, height: int, em: int, ink: Color) -> Image.Image:
    from matplotlib.ticker import MaxNLocator

    length, gap = max(height - 2 * em, 2), em // 2
    locator = MaxNLocator(min(max(length // (3 * em), 2), 6), steps=[1, 2, 2.5, 5, 10])
    ticks = np.asarray(locator.tick_values(scale.low, scale.high))
    shares = (ticks - scale.low) / (scale.high - scale.low)
    is_on_bar = abs(shares - 0.5) < 0.5 + 1e-6
    labels = _pad_decimals(list(map(_number, ticks[is_on_bar])))
    font, color = _font(em), hex_color(ink)
    width = em + gap + math.ceil(max(map(font.getlength, labels), default=0))
    image, pen = _canvas(width + (2 * em if scale.title else 0), height, ink)

    column = scale.colors(np.linspace(scale.high, scale.low, length))[:, None]
    image.paste(Image.fromarray(column.repeat(em, axis=1)), (0, em))
    stroke = max(em // 16, 1)
    pen.rectangle((0, em - stroke, em, em + length + stroke - 1), outline=color, width=stroke)
    for share, label in zip(shares[is_on_bar], labels, strict=True):
        y = round(em + (1 - share) * (length - 1))
        pen.line((em, y, em + gap // 2, y), color, stroke)
        pen.text((em + gap, y), label, color, font, "lm")
    if scale.title:
        title, pen = _canvas(height, 3 * em // 2, ink)
        pen.text((height / 2, 0), _shortened(scale.title, font, height), color, font, "ma")
        image.paste(title.rotate(90, expand=True), (width + gap, 0))
    return image


@functools.lru_cache(8)
def _scale_bar(length: int, label: str, em: int, ink: Color) -> Image.Image:
    font, thickness = _font(em), max(em // 4, 2)
    width, top = max(length, math.ceil(font.getlength(label))), 3 * em // 2
    image, pen = _canvas(width, top + thickness, ink)
    pen.text((width / 2, 0), label, hex_color(ink), font, "ma")
    left = (width - length) // 2
    pen.rectangle((left, top, left + max(length, 1) - 1, top + thickness), hex_color(ink))
    return image


def _canvas(width: int, height: int, ink: Color) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (max(width, 1), max(height, 1)), hex_color((*ink, 0)))
    return image, ImageDraw.Draw(image)


def _shortened(title: str, font: ImageFont.FreeTypeFont, room: int) -> str:
    title = " ".join(printable(title).split())
    for length in range(_MAX_TITLE, 0, -1):
        label = title if len(title) <= length else f"{title[: length - 1]}…"
        if font.getlength(label) <= room:
            break
    return label


def _number(value: float) -> str:
    """Format a number without accumulated rounding error."""
    return f"{float(f'{value:.12g}') + 0:.12g}".replace("-", "−")


def _pad_decimals(numbers: list[str]) -> list[str]:
    """Pad numbers to equally many decimals, unless any has an exponent."""
    parts = [number.partition(".") for number in numbers]
    decimals = max((len(after) for _, _, after in parts), default=0)
    if not decimals or any("e" in number for number in numbers):
        return numbers
    return [f"{before}.{after:0<{decimals}}" for before, _, after in parts]


def _font_size(size: tuple[int, int]) -> int:
    return max(9, round(min(size) / 32))


@functools.lru_cache
def _font(em: int) -> ImageFont.FreeTypeFont:
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), em)
