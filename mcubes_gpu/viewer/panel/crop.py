"""The crop box. It is outlined while it is dragged, and cuts once it is let go."""

import numpy as np
from imgui_bundle import imgui

from mcubes_gpu.core import Floats
from mcubes_gpu.rendering.lines import outline
from mcubes_gpu.rendering.style import Lines
from mcubes_gpu.viewer.session import Session

from . import widgets


class CropSection:
    def __init__(self) -> None:
        self._held: Floats | None = None

    def draw(self, session: Session) -> None:
        state = session.state
        whole, crop = np.array(state.live.whole_grid.extent()), state.options.source.crop
        box = whole if crop is None else np.clip([np.broadcast_to(end, 3) for end in crop], *whole)
        box = (box if self._held is None else self._held).copy()
        is_held = is_moved = is_settled = False
        imgui.push_item_width((imgui.get_content_region_avail().x - 24) / 2)
        for axis, name in enumerate("xyz"):
            for side, label in enumerate((f"##low {name}", f"{name}##high")):
                value = widgets.length_slider(label, box[side, axis], *whole[:, axis])
                is_moved, box[side, axis] = is_moved or value != box[side, axis], value
                is_held |= imgui.is_item_active()
                is_settled |= imgui.is_item_deactivated_after_edit()
                if side == 0:
                    imgui.same_line()
        imgui.pop_item_width()
        if is_moved:
            state.overlay(crop_outline=Lines(outline(box[0], box[1], state.overlays.ink)))
        if is_settled:
            state.opener.rebuild(
                crop=None if (box == whole).all() else np.sort(box, axis=0).tolist()
            )
        if not is_held:
            state.overlay(crop_outline=None)
        self._held = box if is_held else None
        if crop is None:
            widgets.text("In world coordinates.", widgets.DIM)
        elif imgui.button("Whole again"):
            state.opener.rebuild(crop=None)
