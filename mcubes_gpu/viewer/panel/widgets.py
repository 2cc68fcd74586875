"""The panel's theme and shared widgets."""

import re
from collections.abc import Sequence

import numpy as np
from imgui_bundle import imgui

from mcubes_gpu.core import decimals_for, printable
from mcubes_gpu.geometry import Color
from mcubes_gpu.viewer import controls
from mcubes_gpu.viewer.session import Session

LABEL_WIDTH = 76
BACKGROUND = (0.14, 0.15, 0.18)
ACCENT = imgui.ImVec4(0.93, 0.64, 0.30, 1)
DIM = imgui.ImVec4(0.60, 0.63, 0.69, 1)
ALARM = imgui.ImVec4(1, 0.52, 0.48, 1)
WELL = imgui.ImVec4(0.085, 0.09, 0.11, 1)


def apply_theme() -> None:
    style = imgui.get_style()
    # Round corners would triple the triangles, which slows a software renderer.
    style.frame_rounding = style.grab_rounding = style.window_rounding = 0
    style.circle_tessellation_max_error = 0.5
    style.window_border_size, style.scrollbar_size = 0, 10
    style.frame_padding, style.item_spacing = imgui.ImVec2(6, 2), imgui.ImVec2(6, 4)
    colors = {
        "window_bg popup_bg title_bg": imgui.ImVec4(*BACKGROUND, 0.95),
        "frame_bg scrollbar_bg": WELL,
        "header title_bg_active": imgui.ImVec4(0.21, 0.23, 0.28, 1),
        "button frame_bg_hovered frame_bg_active": imgui.ImVec4(0.25, 0.28, 0.34, 1),
        "button_hovered header_hovered header_active": imgui.ImVec4(0.33, 0.37, 0.45, 1),
        "slider_grab button_active": imgui.ImVec4(0.62, 0.42, 0.20, 1),
        "slider_grab_active check_mark plot_lines plot_histogram": ACCENT,
        "text_disabled": DIM,
    }
    for names, color in colors.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), color)


def text(words: str, color: imgui.ImVec4 | None = None, width: float = 0) -> None:
    """Show wrapped text, never parsed as a format string or a label."""
    imgui.push_style_color(imgui.Col_.text, color or imgui.get_style_color_vec4(imgui.Col_.text))
    imgui.push_text_wrap_pos(width)
    shown = "\n".join(map(printable, words.split("\n")))
    imgui.text_unformatted(re.sub(r"[^\S\n]", " ", shown))  # the font lacks some kinds of space
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def key_buttons(session: Session, keys: dict[str, str]) -> None:
    """Begin a row with labelled buttons, each of which presses a key."""
    for label, key in keys.items():
        if imgui.button(label):
            controls.press(session, key)
        imgui.same_line()


def choice(caption: str, current: str, choices: Sequence[str]) -> str:
    if caption:
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(caption)
    for index, option in enumerate(choices):
        if caption or index:
            imgui.same_line()
        if imgui.radio_button(f"{option}##choice", option == current):
            current = option
    return current


def settled_slider(label: str, value: float, low: float, high: float, whole: bool) -> float | None:
    """Show a slider that returns its value only on release, for changes too slow to drag."""
    storage, key = imgui.get_state_storage(), imgui.get_id(label + " while held")
    shown = storage.get_float(key, -1)
    shown = value if shown < 0 else shown
    if whole:
        flags = imgui.SliderFlags_.logarithmic if low > 0 else 0
        shown = imgui.slider_int(label, int(shown), int(low), int(high), flags=flags)[1]
    else:
        shown = imgui.slider_float(label, shown, low, high, "%.1f")[1]
    storage.set_float(key, shown if imgui.is_item_active() else -1)
    return shown if imgui.is_item_deactivated_after_edit() else None


def typed_number(label: str, value: float | None) -> str | None:
    return typed_text(label, "" if value is None else f"{value:.8g}")


def typed_length(label: str, value: object, hint: str) -> str | None:
    """Show a text box for a number or a length, or for three."""
    parts = [] if value is None else np.ravel(np.array(value, dtype=object)).tolist()
    return typed_text(label, " ".join(str(one).removesuffix(".0") for one in parts), hint)


def typed_text(label: str, text: str, hint: str = "none") -> str | None:
    """Show a text box, and return its text when editing ends."""
    flags = imgui.InputTextFlags_.auto_select_all
    typed = imgui.input_text_with_hint(label, hint, printable(text), flags)[1]
    return typed if imgui.is_item_deactivated_after_edit() else None


def swatch(label: str, color: Color) -> Color | None:
    changed, picked = imgui.color_edit3(label, list(color), imgui.ColorEditFlags_.no_inputs)
    red, green, blue = (round(255 * channel) / 255 for channel in list(picked)[:3])
    return (red, green, blue) if changed else None


def length_slider(label: str, value: float, low: float, high: float) -> float:
    """Show a slider for a coordinate in the world, and return its value."""
    step = (high - low) / 1000  # no finer than a pixel can mean
    digits = max(0, decimals_for(step, 1))
    changed, moved = imgui.slider_float(label, value, low, high, f"%.{digits}f")
    if not changed:
        return value
    return low if moved < low + step else high if moved > high - step else round(moved, digits)
