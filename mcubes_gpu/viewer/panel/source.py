"""Choosing a source, and its own controls: resolution, parameters and time."""

import math
import os

from imgui_bundle import imgui

from mcubes_gpu.core import built_in_scenes
from mcubes_gpu.sources.base import Parameter
from mcubes_gpu.sources.threshold import clamp32
from mcubes_gpu.viewer.panel import widgets
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import State

_TIME_SPAN = 4 * math.pi  # the slider shows the stretch of this length that holds the present


class SourceSection:
    def __init__(self) -> None:
        self._typed = ""
        self._time_start = 0.0

    def draw(self, session: Session) -> None:
        state = session.state
        _scene_list(state)
        imgui.set_next_item_width(-1)
        entered, self._typed = imgui.input_text_with_hint(
            "##formula",
            "a formula such as x^2 + y^2 = a*z, or a path",
            self._typed,
            imgui.InputTextFlags_.enter_returns_true,
        )
        if entered and (typed := self._typed.strip().strip("\"'")):
            state.open(typed, keep_camera=not os.path.exists(typed))
        if state.source.has_resolution:
            now = max(state.loaded.whole_grid.shape)
            count = widgets.settled_slider("resolution", now, 8, 512, True)
            if count is not None:
                state.rebuild(resolution=int(count))
        for name, parameter in state.source.parameters.items():
            _parameter(state, name, parameter)
        if state.source.animated:
            self._time(state)
        elif state.playback.count > 1:
            _timepoint(state)

    def _time(self, state: State) -> None:
        now, start = state.settings.time, self._time_start
        changed, now = imgui.slider_float(
            "##time", clamp32(now), start, start + _TIME_SPAN, "time %.2f"
        )
        if changed:
            state.playing = False
            state.adjust(time=now)
        if not imgui.is_item_active():
            self._time_start = min(max(now // _TIME_SPAN * _TIME_SPAN, -1e30), 1e30)
        _play_button(state)


def _timepoint(state: State) -> None:
    last = state.playback.count - 1
    changed, wanted = imgui.slider_int(
        "##timepoint", state.playback.wanted, 0, last, "timepoint %d"
    )
    if changed:
        state.playing, state.playback.wanted = False, min(max(wanted, 0), last)
    _play_button(state)


def _play_button(state: State) -> None:
    imgui.same_line()
    if imgui.button("Pause###play" if state.playing else "Play###play", (-1, 0)):
        state.toggle_playing()


def _scene_list(state: State) -> None:
    name = state.source.name
    if imgui.begin_combo("scene", name if name in built_in_scenes() else "choose one"):
        for scene in built_in_scenes():
            if imgui.selectable(scene, scene == name)[0]:
                state.open(scene)
        imgui.end_combo()


def _parameter(state: State, name: str, parameter: Parameter) -> None:
    usual = 1.0 if parameter.default is None else parameter.default
    ends = parameter.range or (sorted((0, 2 * usual)) if usual else (-1, 1))
    low, high = (min(max(end, -1e37), 1e37) for end in ends)
    changed, value = imgui.slider_float(
        f"{name}##parameter", clamp32(state.settings.params[name]), low, high, "%.4g"
    )
    if changed:
        state.adjust(params={**state.settings.params, name: float(f"{value:.7g}")})
