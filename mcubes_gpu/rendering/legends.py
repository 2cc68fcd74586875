"""Colour bars, the scale bar, names and captions, as small images that are laid over a picture."""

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
from mcubes_gpu.geometry.colors import as_bytes

MAX_COLOR_BARS = 3
_SYMBOLS = {"angstrom": "Å", "um": "µm"}
_MAX_UNIT, _MAX_NAME, _MAX_TITLE = 40, 60, 120  # characters
_MIN_FONT_SIZE = 9
_NAMES_SHARE = 0.4  # the most of a picture's width that the list of names takes
_SMALLEST_SHARE = 0.55  # of the usual size of lettering, for a long list
_SHORT_COLUMN = 12  # in font sizes: names are not shortened to less than this

Entries = tuple[tuple[str, Color | None], ...]  # names, with their colours


class Legend(NamedTuple):
    image: Image.Image  # RGBA
    left: int
    top: int
    side: str | None = None  # the side of the picture at which framing leaves room for it


def color_bars(scales: Sequence[ColorScale], size: tuple[int, int], ink: Color) -> list[Legend]:
    """Stack colour bars down the right side. Return none if there are too many to read."""
    if not 0 < len(scales) <= MAX_COLOR_BARS:
        return []
    (width, height), em = size, _font_size(size)
    each = min(height // len(scales), round(0.7 * height))
    images = [_color_bar(scale, each, em, ink) for scale in scales]
    left, top = width - em - max(one.width for one in images), (height - each * len(scales)) // 2
    return [Legend(image, left, top + each * n, "right") for n, image in enumerate(images)]


def scale_bar(pixel: float, unit: str | None, size: tuple[int, int], ink: Color) -> Legend:
    """Make a bar of a round length, at most a quarter of the width. `pixel` is a pixel's size."""
    most, em = pixel * size[0] / 4, _font_size(size)
    power = 10.0 ** math.floor(math.log10(most))
    length = max((step * power for step in (2, 5) if step * power <= most), default=power)
    image = _scale_bar(round(length / pixel), length_text(length, unit), em, ink)
    return Legend(image, em, size[1] - em - image.height, "bottom")


def list_of_names(entries: Entries, size: tuple[int, int], ink: Color) -> list[Legend]:
    """List names beside their colours down the left side, in as many columns as they need."""
    if not entries:
        return []
    image = _names(entries, size, ink)
    return [Legend(image, _font_size(size), (size[1] - image.height) // 2, "left")]


@functools.lru_cache(64)
def caption(text: str, em: int, ink: Color) -> Image.Image:
    image, pen = _canvas(math.ceil(_font(em).getlength(text)), 5 * em // 4, ink)
    pen.text((0, 0), text, hex_color(ink), _font(em))
    return image


def length_text(length: float, unit: str | None) -> str:
    name = unit_named(unit) or ""
    return f"{_number(length)} {_SYMBOLS.get(name, printable(name)[:_MAX_UNIT])}".strip()


def room_beside(legends: Sequence[Legend], size: tuple[int, int]) -> Floats:
    """Return the pixels that legends take up, as [[left, bottom], [right, top]]."""
    room = np.zeros((2, 2))
    for image, left, top, side in legends:
        if side == "left":
            room[0, 0] = left + image.width
        elif side == "bottom":
            room[0, 1] = size[1] - top
        elif side == "right":
            room[1, 0] = size[0] - left
    return room


@functools.lru_cache(8)
def _names(entries: Entries, size: tuple[int, int], ink: Color) -> Image.Image:
    """Use smaller lettering to save a column. If need be, shorten the names and then the list."""
    largest, widest = _font_size(size), _NAMES_SHARE * size[0]
    height = size[1] - 7 * largest  # this leaves room for a scale bar
    last_row = f"{len(entries):,} more"  # no such row is longer

    def columns_at(em: int) -> int:
        return -(-len(entries) // max(height // (3 * em // 2), 1))

    def width_at(em: int) -> float:
        names = [name[:_MAX_NAME] for name, _ in entries] + [last_row] * (columns_at(em) > 1)
        return 2.5 * em + max(map(_font(em).getlength, names))

    sizes = range(max(round(_SMALLEST_SHARE * largest), _MIN_FONT_SIZE), largest + 1)
    fitting = [em for em in sizes if columns_at(em) * width_at(em) <= widest]
    em = min(fitting, key=lambda em: (columns_at(em), -em), default=sizes[0])
    font, step, columns = _font(em), 3 * em // 2, columns_at(em)
    if not fitting:
        columns = min(columns, max(int(widest // min(width_at(em), _SHORT_COLUMN * em)), 1))
    if len(entries) > (room := columns * max(height // step, 1)):
        entries = (*entries[: room - 1], (f"{len(entries) - room + 1:,} more", None))
    width, rows = math.ceil(min(width_at(em), widest / columns)), -(-len(entries) // columns)
    image, pen = _canvas(columns * width, rows * step, ink)
    for number, (name, color) in enumerate(entries):
        x, y = number // rows * width, number % rows * step + step // 2
        if color is not None:
            swatch = (x, y - em // 2, x + em, y + em // 2)
            pen.rectangle(swatch, hex_color(color), hex_color((*ink, 0.5)))
        label = _shortened(name, font, width - step - em // 2, _MAX_NAME)
        pen.text((x + step, y), label, hex_color(ink), font, "lm")
    return image


@functools.lru_cache(8)
def _color_bar(scale: ColorScale, height: int, em: int, ink: Color) -> Image.Image:
    from matplotlib.ticker import MaxNLocator

    length, gap = max(height - 2 * em, 2), em // 2
    locator = MaxNLocator(min(max(length // (3 * em), 2), 6), steps=[1, 2, 2.5, 5, 10])
    ticks = np.asarray(locator.tick_values(scale.low, scale.high))
    if scale.threshold:  # it takes the place of the ticks that are under it or too near
        room = 1.2 * em * (scale.high - scale.low) / length
        ends = [scale.threshold * sign for sign in (1, -1)[: 1 + (2 * scale.threshold > room)]]
        ticks = np.append(ticks[abs(ticks) > scale.threshold + room], ends)
    shares = (ticks - scale.low) / (scale.high - scale.low)
    is_on_bar = abs(shares - 0.5) < 0.5 + 1e-6
    labels = _pad_decimals(list(map(_number, ticks[is_on_bar])))
    font, color = _font(em), hex_color(ink)
    width = em + gap + math.ceil(max(map(font.getlength, labels), default=0))
    image, pen = _canvas(width + (2 * em if scale.title else 0), height, ink)

    values = np.linspace(scale.high, scale.low, length)
    column = np.column_stack([scale.colors(values), as_bytes(scale.applies_to(values))])
    image.paste(Image.fromarray(column[:, None].repeat(em, axis=1)), (0, em))
    stroke = max(em // 16, 1)
    pen.rectangle((0, em - stroke, em, em + length + stroke - 1), outline=color, width=stroke)
    for share, label in zip(shares[is_on_bar], labels, strict=True):
        y = round(em + (1 - share) * (length - 1))
        pen.line((em, y, em + gap // 2, y), color, stroke)
        pen.text((em + gap, y), label, color, font, "lm")
    if scale.title:
        title, pen = _canvas(height, 3 * em // 2, ink)
        words = _shortened(scale.title, font, height, _MAX_TITLE)
        pen.text((height / 2, 0), words, color, font, "ma")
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


def _shortened(title: str, font: ImageFont.FreeTypeFont, room: int, most: int) -> str:
    title = " ".join(printable(title).split())
    for length in range(most, 0, -1):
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
    return max(_MIN_FONT_SIZE, round(min(size) / 32))


@functools.lru_cache
def _font(em: int) -> ImageFont.FreeTypeFont:
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), em)
