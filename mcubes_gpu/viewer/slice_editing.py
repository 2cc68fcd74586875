"""Showing, hiding and moving slices."""

from dataclasses import replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Floats, decimals_for
from mcubes_gpu.rendering.style import Plane
from mcubes_gpu.viewer.state import ViewerState

LAYOUTS = ("off", "planes", "panes")


def layout_of(state: ViewerState) -> str:
    slicing = state.style.slicing
    return "panes" if slicing.panes else "planes" if slicing.planes else "off"


def set_layout(state: ViewerState, layout: str) -> None:
    """Show no slices, or three as planes or as panes. Each comes back where it last was."""
    known = state.last_planes
    known.update({plane.axis: plane for plane in state.style.slicing.planes})
    planes = tuple(known.get(axis, Plane(axis)) for axis in range(3))
    change(state, planes=() if layout == "off" else planes, panes=layout == "panes")


def change(state: ViewerState, **changes: Any) -> None:
    """Change fields of `Slicing`. With no window, one is chosen for the values as they are now."""
    with state.reporting():
        style = replace(state.style, slicing=replace(state.style.slicing, **changes))
        state.style = state.scene.with_window(style)


def move(state: ViewerState, number: int, position: float) -> None:
    """Move one of the slices that are shown, but not out of the grid."""
    planes = list(state.style.slicing.shown)
    low, high = (end[planes[number].axis] for end in state.source.grid.extent())
    digits = decimals_for(high - low, 7)  # so that the command stays short
    rounded = round(float(np.clip(position, low, high)), digits) + 0.0
    planes[number] = planes[number]._replace(position=rounded)
    change(state, planes=tuple(planes))


def cross_at(state: ViewerState, point: Floats, axis: int) -> None:
    """Move the other two panes through a point of the pane across `axis`."""
    for other in {0, 1, 2} - {axis}:
        move(state, other, point[other])


def step(state: ViewerState, point: Floats, axis: int, layers: int) -> None:
    """Move a pane by so many layers of samples, counted where it has this point."""
    grid = state.source.grid
    across = int(abs(np.linalg.inv(grid.axes)[:, axis]).argmax())
    index = grid.to_indices(point[None])
    index[0, across] = np.rint(index[0, across]) + layers * np.sign(grid.axes[axis, across])
    move(state, axis, grid.to_world(index)[0, axis])


def drag_window(state: ViewerState, right: float, down: float) -> None:
    """Widen the window by a drag to the right, and darken it by one downward, as scanners do."""
    if (window := state.style.slicing.window) is not None:
        half = (window[1] - window[0]) / 2
        middle, half = window[0] + half + 2 * half * down, half * 4**right
        digits = decimals_for(abs(half), 4)
        change(state, window=(round(middle - half, digits), round(middle + half, digits)))
