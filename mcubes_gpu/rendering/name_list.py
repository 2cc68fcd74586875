"""The legend that lists the surfaces' names beside their colours."""

import functools
import math

from PIL import Image

from mcubes_gpu.core import printable
from mcubes_gpu.geometry import Color, hex_color
from mcubes_gpu.rendering.legends import Legend
from mcubes_gpu.rendering.lettering import MIN_FONT_SIZE, canvas, font_of, font_size, shortened

_MAX_NAME = 60  # characters
_NAMES_SHARE = 0.4  # the most of a picture's width that the list of names takes
_SMALLEST_SHARE = 0.55  # of the usual size of lettering, for a long list
_SHORT_COLUMN = 12  # in font sizes: names are not shortened to less than this

Entries = tuple[tuple[str, Color | None], ...]  # names, with their colours


def list_of_names(entries: Entries, size: tuple[int, int], ink: Color) -> list[Legend]:
    """List names beside their colours down the left side, in as many columns as they need."""
    if not entries:
        return []
    image = _names(entries, size, ink)
    return [Legend(image, font_size(size), (size[1] - image.height) // 2, "left")]


@functools.lru_cache(8)
def _names(entries: Entries, size: tuple[int, int], ink: Color) -> Image.Image:
    """Use smaller lettering to save a column. If need be, shorten the names and then the list."""
    largest, widest = font_size(size), _NAMES_SHARE * size[0]
    height = size[1] - 7 * largest  # this leaves room for a scale bar
    text = printable("".join(name for name, _ in entries))
    last_row = f"{len(entries):,} more"  # no such row is longer

    def columns_at(em: int) -> int:
        return -(-len(entries) // max(height // (3 * em // 2), 1))

    def width_at(em: int) -> float:
        names = [name[:_MAX_NAME] for name, _ in entries] + [last_row] * (columns_at(em) > 1)
        return 2.5 * em + max(map(font_of(em, text).getlength, names))

    sizes = range(max(round(_SMALLEST_SHARE * largest), MIN_FONT_SIZE), largest + 1)
    fitting = [em for em in sizes if columns_at(em) * width_at(em) <= widest]
    em = min(fitting, key=lambda em: (columns_at(em), -em), default=sizes[0])
    font, step, columns = font_of(em, text), 3 * em // 2, columns_at(em)
    if not fitting:
        columns = min(columns, max(int(widest // min(width_at(em), _SHORT_COLUMN * em)), 1))
    if len(entries) > (room := columns * max(height // step, 1)):
        entries = (*entries[: room - 1], (f"{len(entries) - room + 1:,} more", None))
    width, rows = math.ceil(min(width_at(em), widest / columns)), -(-len(entries) // columns)
    image, pen = canvas(columns * width, rows * step, ink)
    for number, (name, color) in enumerate(entries):
        x, y = number // rows * width, number % rows * step + step // 2
        if color is not None:
            swatch = (x, y - em // 2, x + em, y + em // 2)
            pen.rectangle(swatch, hex_color(color), hex_color((*ink, 0.5)))
        label = shortened(name, font, width - step - em // 2, _MAX_NAME)
        pen.text((x + step, y), label, hex_color(ink), font, "lm")
    return image
