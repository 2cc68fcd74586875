"""Choosing a source, and its own controls: resolution, parameters and time."""

import math
import os
from typing import Any

import numpy as np
from imgui_bundle import imgui

from mcubes_gpu.core import built_in_scenes, clamp32
from mcubes_gpu.fields.parameters import Parameter
from mcubes_gpu.sources.composite import MeshSource
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets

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
            state.opener.open(typed, keep_camera=not os.path.exists(typed))
        if not state.has_source:
            return
        if isinstance(state.source, MeshSource):
            changed, is_on = imgui.checkbox("remesh its distances", state.has_level)
            if changed:
                state.opener.set_remeshing(is_on)
        for name, given in state.live.request.parsed.sources.items():
            widgets.text(f"{name} is {given.name or given.argument or 'a function'}", widgets.DIM)
        if state.source.has_resolution and state.has_level:
            now = max(state.live.whole_grid.shape)
            count = widgets.settled_slider("resolution", now, 8, 512, True)
            if count is not None:
                state.opener.rebuild(resolution=int(count))
        for name, parameter in state.source.parameters.items():
            _parameter(state, name, parameter)
        if state.source.animated:
            self._time(state)
        elif state.has_timepoints:
            _timepoint(state)

    def _time(self, state: ViewerState) -> None:
        now, start = clamp32(state.settings.time), self._time_start
        changed, now = imgui.slider_float("##time", now, start, start + _TIME_SPAN, "time %.2f")
        if changed:
            state.playing = False
            state.adjust(time=now)
        if not imgui.is_item_active():
            self._time_start = min(max(now // _TIME_SPAN * _TIME_SPAN, -1e30), 1e30)
        _play_button(state)


def _timepoint(state: ViewerState) -> None:
    playback = state.opener.playback
    last = playback.count - 1
    changed, wanted = imgui.slider_int("##timepoint", playback.wanted, 0, last, "timepoint %d")
    if changed:
        state.playing, playback.wanted = False, min(max(wanted, 0), last)
    _play_button(state)


def _play_button(state: ViewerState) -> None:
    imgui.same_line()
    if imgui.button("Pause###play" if state.playing else "Play###play", (-1, 0)):
        state.playing = not state.playing


def _scene_list(state: ViewerState) -> None:
    name = state.scene.world.name
    if imgui.begin_combo("scene", name if name in built_in_scenes() else "choose one"):
        for scene in built_in_scenes():
            if imgui.selectable(scene, scene == name)[0]:
                state.opener.open(scene)
        imgui.end_combo()


def _parameter(state: ViewerState, name: str, parameter: Parameter) -> None:
    label, (low, high) = f"{name}##parameter", _slider_ends(parameter)
    value: Any = parameter.uniform(state.settings.params[name])
    if parameter.kind == "bool":
        changed, value = imgui.checkbox(label, value)
    elif parameter.kind == "int":
        changed, value = imgui.slider_int(label, value, math.floor(low), math.ceil(high))
    elif parameter.kind == "float":
        changed, value = imgui.slider_float(label, value, low, high, "%.4g")
        value = float(f"{value:.7g}")
    else:
        sliders = imgui.slider_float2 if parameter.kind == "vec2" else imgui.slider_float3
        changed, value = sliders(label, list(value), low, high, "%.3g")
        value = tuple(float(f"{one:.7g}") for one in value)
    if changed:
        state.adjust(params={**state.settings.params, name: value})


def _slider_ends(parameter: Parameter) -> tuple[float, float]:
    usual = np.ravel(1.0 if parameter.default is None else parameter.default).tolist()
    if parameter.kind == "int":
        ends = [min(0, 2 * usual[0]), max(10, 2 * usual[0])]
    elif usual[1:]:
        ends = [sign * max(1, *(2 * abs(one) for one in usual)) for sign in (-1, 1)]
    else:
        ends = sorted((0, 2 * usual[0])) if usual[0] else [-1, 1]
    most = 1e9 if parameter.kind == "int" else 1e37  # the most that a slider allows
    low, high = (min(max(end, -most), most) for end in parameter.range or ends)
    return low, high
