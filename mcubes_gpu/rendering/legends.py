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
    """Down the right side, one above another. Too many to read are all left out."""
    if not 0 < len(scales) <= MAX_COLOR_BARS:
        return []
    (width, height), em = size, _em(size)
    each = min(height // len(scales), round(0.7 * height))
    images = [_color_bar(scale, each, em, ink) for scale in scales]
    left, top = width - em - max(one.width for one in images), (height - each * len(scales)) // 2
    return [Legend(image, left, top + each * number) for number, image in enumerate(images)]


def scale_bar(pixel: float, unit: str | None, size: tuple[int, int], ink: Color) -> Legend:
    """At the lower left: a round length, of up to a quarter of the width. `pixel` is one's."""
    most, em = pixel * size[0] / 4, _em(size)
    power = 10.0 ** math.floor(math.log10(most))
    length = max((step * power for step in (2, 5) if step * power <= most), default=power)
    name = unit_named(unit) or ""
    words = f"{_number(length)} {_SYMBOLS.get(name, printable(name)[:_MAX_TITLE])}".strip()
    image = _scale_bar(round(length / pixel), words, em, ink)
    return Legend(image, em, size[1] - em - image.height)


def room_beside(legends: Sequence[Legend], size: tuple[int, int]) -> Floats:
    """The pixels that they take at the left and the bottom, and then at the right and the top."""
    room = np.zeros((2, 2))
    for _, left, top in legends:
        if left == _em(size):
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
    marks = list(zip(shares[is_on_bar], _alike(list(map(_number, ticks[is_on_bar]))), strict=True))
    font, color = _font(em), hex_color(ink)
    width = em + gap + math.ceil(max((font.getlength(words) for _, words in marks), default=0))
    image, pen = _sheet(width + (2 * em if scale.title else 0), height, ink)

    column = scale.colors(np.linspace(scale.high, scale.low, length))[:, None]
    image.paste(Image.fromarray(column.repeat(em, axis=1)), (0, em))
    stroke = max(em // 16, 1)
    pen.rectangle((0, em - stroke, em, em + length + stroke - 1), outline=color, width=stroke)
    for share, words in marks:
        y = round(em + (1 - share) * (length - 1))
        pen.line((em, y, em + gap // 2, y), color, stroke)
        pen.text((em + gap, y), words, color, font, "lm")
    if scale.title:
        title, pen = _sheet(height, 3 * em // 2, ink)
        pen.text((height / 2, 0), _shortened(scale.title, font, height), color, font, "ma")
        image.paste(title.rotate(90, expand=True), (width + gap, 0))
    return image


@functools.lru_cache(8)
def _scale_bar(length: int, words: str, em: int, ink: Color) -> Image.Image:
    font, thickness = _font(em), max(em // 4, 2)
    width, top = max(length, math.ceil(font.getlength(words))), 3 * em // 2
    image, pen = _sheet(width, top + thickness, ink)
    pen.text((width / 2, 0), words, hex_color(ink), font, "ma")
    left = (width - length) // 2
    pen.rectangle((left, top, left + max(length, 1) - 1, top + thickness), hex_color(ink))
    return image


def _sheet(width: int, height: int, ink: Color) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (max(width, 1), max(height, 1)), hex_color((*ink, 0)))
    return image, ImageDraw.Draw(image)


def _shortened(title: str, font: ImageFont.FreeTypeFont, room: int) -> str:
    title = " ".join(printable(title).split())
    for length in range(_MAX_TITLE, 0, -1):
        words = title if len(title) <= length else f"{title[: length - 1]}…"
        if font.getlength(words) <= room:
            break
    return words


def _number(value: float) -> str:
    """Without the noise of a sum of steps."""
    return f"{float(f'{value:.12g}') + 0:.12g}".replace("-", "−")


def _alike(numbers: list[str]) -> list[str]:
    """With as many decimals each, unless some have exponents."""
    parts = [number.partition(".") for number in numbers]
    decimals = max((len(after) for _, _, after in parts), default=0)
    if not decimals or any("e" in number for number in numbers):
        return numbers
    return [f"{before}.{after:0<{decimals}}" for before, _, after in parts]


def _em(size: tuple[int, int]) -> int:
    """The height of the lettering."""
    return max(9, round(min(size) / 32))


@functools.lru_cache
def _font(em: int) -> ImageFont.FreeTypeFont:
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), em)
