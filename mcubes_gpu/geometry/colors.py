"""Colour parsing and conversion, and the scale that maps values to colours."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Array, InputError, Mask, as_array, finite, suggestion, warn

Color = tuple[float, float, float]  # sRGB, from 0 to 1

NO_VALUE = (0.5, 0.5, 0.5)
OVERSHOOT = 0.01  # how far beyond 0 or 1 a channel may be, as a network's often is
DEFAULT_COLORMAP = "viridis"
_PALETTE = ("#E6B578", "#5C99E0", "#E0615C", "#73C27A", "#AD85D9", "#F2DB61", "#61C7CC", "#EB94C2")


@dataclass(frozen=True)
class ColorScale:
    table: bytes  # sRGB, in equal steps from `low` to `high`
    low: float
    high: float
    title: str = ""
    threshold: float | None = None  # a smaller value, or none, leaves the surface's own colour

    def applies_to(self, values: Array) -> Mask:
        if self.threshold is None:
            return np.ones(len(values), bool)
        return np.asarray(abs(values) >= self.threshold)

    def colors(self, values: Array) -> NDArray[np.uint8]:
        """Map values to (n, 3) sRGB bytes. Values are clamped to the range, and NaN is grey."""
        table = np.vstack([np.frombuffer(self.table, np.uint8).reshape(-1, 3), as_bytes(NO_VALUE)])
        steps = len(table) - 1
        low, high = self.low / 2, self.high / 2  # halved to avoid overflow
        shares = (np.clip(np.asarray(values, np.float64) / 2, low, high) - low) / (high - low)
        rows = np.nan_to_num(np.minimum(shares * steps, steps - 1), nan=steps)
        return table.take(rows.astype(np.intp), axis=0)


def maps_everything(scale: ColorScale | None) -> bool:
    """Say whether a field gives all of a surface's colours, so that its own is seen nowhere."""
    return scale is not None and scale.threshold is None


def color_table(colormap: Any) -> bytes:
    import matplotlib

    if not isinstance(colormap, matplotlib.colors.Colormap):
        names = {name.lower(): name for name in matplotlib.colormaps}
        if not isinstance(colormap, str) or colormap.lower() not in names:
            hint = suggestion(str(colormap), names) or " Try viridis or coolwarm."
            raise InputError(f"{colormap!r} is not one of matplotlib's colour maps.{hint}")
        exact = colormap in matplotlib.colormaps
        colormap = matplotlib.colormaps[colormap if exact else names[colormap.lower()]]
    return as_bytes(colormap(np.arange(colormap.N))[:, :3]).tobytes()


def nth_color(number: int) -> Color:
    return from_hex(_PALETTE[number % len(_PALETTE)])


def from_hex(text: str) -> Color:
    """Parse "#rrggbb" without matplotlib, which is slow to import."""
    red, green, blue = bytes.fromhex(text[1:])
    return red / 255, green / 255, blue / 255


DEFAULT_COLOR = nth_color(0)


def color_of(given: Any) -> Color:
    """Convert any colour that matplotlib takes. Three floats need no import of matplotlib."""
    is_triple = type(given) is tuple and len(given) == 3
    if is_triple and all(type(channel) is float and 0 <= channel <= 1 for channel in given):
        return cast(Color, given)
    from matplotlib.colors import CSS4_COLORS, to_rgba

    try:
        red, green, blue, alpha = map(float, to_rgba(given))
    except (TypeError, ValueError):
        raise InputError(
            f"{given!r} is no colour. Give a name, '#rrggbb', or three numbers from 0 to 1."
            f"{suggestion(given, CSS4_COLORS) if isinstance(given, str) else ''}"
        ) from None
    if alpha != 1:
        warn(f"The alpha of {given!r} is ignored. Give an opacity, or for a picture --transparent.")
    return red, green, blue


def vertex_rgb(given: Any, count: int) -> NDArray[np.float32]:
    """Convert a colour for each vertex to floats from 0 to 1.

    Whole numbers run to 255, unless they are all 0 or 1 and are not bytes.
    """
    rows = as_array("colors", given)
    rows = rows if rows.size else rows.reshape(0, 3)
    if rows.shape != (count, 3) or rows.dtype.kind not in "biuf":
        advice = " Leave out the alpha, with [:, :3]." if rows.shape == (count, 4) else ""
        advice = " For one colour, use styled." if rows.ndim == 0 or rows.shape == (3,) else advice
        raise InputError(
            f"colors must be red, green and blue for each vertex, shaped ({count}, 3), not "
            f"{rows.dtype} shaped {rows.shape}.{advice}"
        )
    low, high = float(rows.min(initial=1)), float(rows.max(initial=0))
    full = 255 if rows.dtype == np.uint8 or (rows.dtype.kind in "iu" and high > 1) else 1
    if not (low >= -OVERSHOOT and high <= full + OVERSHOOT):
        raise InputError(
            f"colors are floats from 0 to 1, or whole numbers from 0 to 255, but these "
            f"{rows.dtype} run from {rows.min():g} to {rows.max():g}. Scale them, or clip them."
        )
    if rows.dtype == np.float32 and low >= 0 and high <= 1:
        return rows
    return np.asarray((rows / full).clip(0, 1), np.float32)


def opacity_of(given: object) -> float:
    if not 0 <= (opacity := finite("An opacity", given)) <= 1:
        raise InputError(f"An opacity is from 0, for clear, to 1, for solid, not {given!r}.")
    return float(opacity)


def as_bytes(channels: ArrayLike) -> NDArray[np.uint8]:
    return np.rint(np.multiply(channels, 255)).astype(np.uint8)


def hex_color(channels: tuple[float, ...]) -> str:
    return "#" + as_bytes(channels).tobytes().hex().upper()


def from_linear(channels: Array) -> Array:
    """Convert linear RGB to sRGB."""
    return np.where(channels <= 0.0031308, 12.92 * channels, 1.055 * channels ** (1 / 2.4) - 0.055)


def linear(channels: ArrayLike) -> Array:
    """Convert sRGB to linear RGB."""
    srgb = np.asarray(channels, np.float64)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
