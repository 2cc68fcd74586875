"""What the pointer is on: a point of a slice, and the source's value there."""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Floats, coordinates, decimals_for
from mcubes_gpu.meshing.parts import label_name
from mcubes_gpu.rendering.drawables.slice import Slice
from mcubes_gpu.rendering.panes import Figure, Pane, Place
from mcubes_gpu.rendering.picture import Picture
from mcubes_gpu.rendering.slicing.cuts import Cut
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.sources.real_values import nearest_sample, value_at
from mcubes_gpu.viewer.state import ViewerState

Pixel = tuple[float, float]  # from the picture's top left


class Hit(NamedTuple):
    point: Floats
    cut: Cut


def pane_at(picture: Picture | None, size: tuple[int, int], pixel: Pixel) -> Pane | None:
    panes = picture.panes(size) if isinstance(picture, Figure) else ()
    return next((pane for pane in panes if _is_in(pane.cell, pixel)), None)


def hit_in_pane(picture: Picture, pane: Pane, pixel: Pixel) -> Hit:
    """Return the point of a pane's plane that is at a pixel, even if that is beyond the slice."""
    assert isinstance(picture, Figure)
    cut, (right, up, _) = picture.slices[pane.axis].values.cut, pane.camera.axes()
    x, y = np.subtract(pixel, pane.place[:2]) - np.array(pane.place.size) / 2
    point = np.mean(picture.grid.extent(), axis=0) + pane.pixel * (x * right - y * up)
    point[cut.axis] = cut.position
    return Hit(point, cut)


def hit_at(picture: Picture, target: RenderTarget, pixel: Pixel) -> Hit | None:
    """Return the point of a slice that is seen at a pixel of the target that it is drawn in."""
    if not _is_in(Place(0, 0, target.size), pixel):
        return None
    if pane := pane_at(picture, target.size, pixel):
        hit = hit_in_pane(picture, pane, pixel)
        return hit if hit.cut.holds(hit.point) else None
    if not (cuts := [one.cut for one in picture.drawables if isinstance(one, Slice)]):
        return None
    x, y = (2 * np.divide(pixel, target.size) - 1) * (1, -1)
    view, projection = picture.matrices(target.size)
    ends = np.array([(x, y, -1, 1), (x, y, 1, 1)]) @ np.linalg.inv(view @ projection)
    near, far = ends[:, :3] / ends[:, 3:]
    with np.errstate(all="ignore"):  # the ray may run along a plane
        shares = [(cut.position - near[cut.axis]) / (far - near)[cut.axis] for cut in cuts]
    for at in np.argsort(shares):
        if 0 <= shares[at] <= 1 and cuts[at].holds(point := near + shares[at] * (far - near)):
            return Hit(point, cuts[at]) if target.is_unlit_at(*pixel) else None
    return None


def described(state: ViewerState, hit: Hit) -> str:
    """Give the value at a point, where the point is, and for a volume the sample's index."""
    source, point, unit = state.source, hit.cut.as_sampled(hit.point), state.source.unit
    value = value_at(source, state.settings, lambda: state.device, point)
    words = "missing" if value != value else f"{value:.7g}" if value % 1 else f"{value:.16g}"
    if hit.cut.has_labels and value % 1 == 0:
        words += f": {name}" if (name := label_name(state.live.request, value)) else ""
    digits = decimals_for(np.ptp(source.grid.extent(), axis=0).max(), 4)
    words += f"\nat {coordinates(hit.point.round(digits) + 0, 12)} {unit or ''}".rstrip()
    if not source.has_resolution:
        words += f"\nsample {nearest_sample(state.live.whole_grid, point)}"
    return words


def _is_in(place: Place, pixel: Pixel) -> bool:
    x, y = pixel[0] - place.left, pixel[1] - place.top
    return 0 <= x < place.size[0] and 0 <= y < place.size[1]
