"""Colours, as users give them and as files hold them."""

from typing import Any

from mcubes_gpu.core.errors import InputError

Colour = tuple[float, float, float]  # sRGB, from 0 to 1


def colour_of(given: Any) -> Colour:
    from matplotlib.colors import to_rgb

    try:
        red, green, blue = map(float, to_rgb(given))
    except (TypeError, ValueError):
        raise InputError(
            f"{given!r} is no colour. Give a name, '#rrggbb', or three numbers from 0 to 1."
        ) from None
    return red, green, blue


def hex_colour(colour: Colour) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour).hex().upper()
