"""The modes side by side, and where a frame's time goes."""

import numpy as np
from imgui_bundle import imgui

from mcubes_gpu.capture.timing import STAGES
from mcubes_gpu.core import byte_size
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.viewer.session import Session


def draw(session: Session) -> None:
    state, stopwatch = session.state, session.display.stopwatch
    for mode in MODE_NAMES:
        if imgui.radio_button(mode, mode == state.style.mode):
            state.set_mode(mode)
        last = stopwatch.by_mode.get(mode)
        figure = "not timed yet" if last is None else f"{last:,.1f} ms"
        room = imgui.get_content_region_avail().x - imgui.calc_text_size(figure).x
        imgui.same_line(imgui.get_cursor_pos_x() + room)
        (imgui.text if mode == state.style.mode else imgui.text_disabled)(figure)

    frames = np.array(stopwatch.frames or [0], np.float32)
    top = float(frames.max())
    imgui.plot_lines(
        "##frames", frames, 0, f"frame time, 0 to {top:.4g} ms", 0, 2.2 * top, (-1, 32)
    )
    stages = (f"{name} {ms:.1f}" for name, ms in zip(STAGES, stopwatch.stages, strict=True))
    imgui.text_disabled(",  ".join(stages) + " ms")
    triangles = session.display.readings.all_triangles
    if state.scene.results is not None:
        triangles = sum(len(one.mesh.faces) for one in state.scene.finished)
    counted = "counting" if triangles is None else f"{triangles:,}"
    counted = "no" if state.shows_spheres else counted
    imgui.text_disabled(f"{counted} triangles,  {byte_size(state.scene.memory)} on the GPU")
