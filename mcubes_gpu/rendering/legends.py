"""The colour bar and the scale bar, as small images that are laid over a picture."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from mcubes_gpu.core import Floats, printable
from mcubes_gpu.geometry import Color, ColorScale, hex_color
from mcubes_gpu.geometry.colors import as_bytes
from mcubes_gpu.rendering.lettering import (
    canvas,
    font_of,
    font_size,
    length_text,
    number_text,
    shortened,
)

MAX_COLOR_BARS = 3
_MAX_TITLE = 120  # characters


class Legend(NamedTuple):
    image: Image.Image  # RGBA
    left: int
    top: int
    side: str | None = None  # the side of the picture at which framing leaves room for it


def color_bars(scales: Sequence[ColorScale], size: tuple[int, int], ink: Color) -> list[Legend]:
    """Stack colour bars down the right side. Return none if there are too many to read."""
    if not 0 < len(scales) <= MAX_COLOR_BARS:
        return []
    (width, height), em = size, font_size(size)
    each = min(height // len(scales), round(0.7 * height))
    images = [_color_bar(scale, each, em, ink) for scale in scales]
    left, top = width - em - max(one.width for one in images), (height - each * len(scales)) // 2
    return [Legend(image, left, top + each * n, "right") for n, image in enumerate(images)]


class Ruler(NamedTuple):
    """How a picture states lengths: in `unit`, and times `scale` if its meshes have been scaled."""

    unit: str | None
    scale: float = 1.0


def scale_bar(pixel: float, ruler: Ruler, size: tuple[int, int], ink: Color) -> Legend:
    """Make a bar of a round length, at most a quarter of the width. `pixel` is a pixel's size."""
    pixel *= ruler.scale
    most, em = pixel * size[0] / 4, font_size(size)
    power = 10.0 ** math.floor(math.log10(most))
    length = max((step * power for step in (2, 5) if step * power <= most), default=power)
    image = _scale_bar(round(length / pixel), length_text(length, ruler.unit), em, ink)
    return Legend(image, em, size[1] - em - image.height, "bottom")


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
def _color_bar(scale: ColorScale, height: int, em: int, ink: Color) -> Image.Image:
    from matplotlib.ticker import MaxNLocator

    length, gap = max(height - 2 * em, 2), em // 2
    locator = MaxNLocator(min(max(length // (3 * em), 2), 6), steps=[1, 2, 2.5, 5, 10])
    ticks = np.asarray(locator.tick_values(scale.low, scale.high))
    if scale.threshold and scale.applies_to(np.array([scale.low, scale.high])).any():
        # It takes the place of the ticks that are under it or too near.
        room = 1.2 * em * (scale.high - scale.low) / length
        ends = [scale.threshold * sign for sign in (1, -1)[: 1 + (2 * scale.threshold > room)]]
        ticks = np.append(ticks[abs(ticks) > scale.threshold + room], ends)
    shares = (ticks - scale.low) / (scale.high - scale.low)
    is_on_bar = abs(shares - 0.5) < 0.5 + 1e-6
    labels = _pad_decimals(list(map(number_text, ticks[is_on_bar])))
    font, color = font_of(em), hex_color(ink)
    width = em + gap + math.ceil(max(map(font.getlength, labels), default=0))
    image, pen = canvas(width + (2 * em if scale.title else 0), height, ink)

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
        title, pen = canvas(height, 3 * em // 2, ink)
        font = font_of(em, printable(scale.title))
        words = shortened(scale.title, font, height, _MAX_TITLE)
        pen.text((height / 2, 0), words, color, font, "ma")
        image.paste(title.rotate(90, expand=True), (width + gap, 0))
    return image


@functools.lru_cache(8)
def _scale_bar(length: int, label: str, em: int, ink: Color) -> Image.Image:
    font, thickness = font_of(em), max(em // 4, 2)
    width, top = max(length, math.ceil(font.getlength(label))), 3 * em // 2
    image, pen = canvas(width, top + thickness, ink)
    pen.text((width / 2, 0), label, hex_color(ink), font, "ma")
    left = (width - length) // 2
    pen.rectangle((left, top, left + max(length, 1) - 1, top + thickness), hex_color(ink))
    return image


def _pad_decimals(numbers: list[str]) -> list[str]:
    """Pad numbers to equally many decimals, unless any has an exponent."""
    parts = [number.partition(".") for number in numbers]
    decimals = max((len(after) for _, _, after in parts), default=0)
    if not decimals or any("e" in number for number in numbers):
        return numbers
    return [f"{before}.{after:0<{decimals}}" for before, _, after in parts]
