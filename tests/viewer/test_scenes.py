"""Shadertoy shaders and parameters of every kind, in the viewer."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh

from mcubes_gpu.viewer import export

TOY = "float map(vec3 p) { return length(p - vec3(0, 0, 6)) - 1.; }"
SCENE = """uniform vec3 centre; uniform int tenths = 1; uniform bool twice;
float field(vec3 p) { return length(p - centre) - float(tenths) * (twice ? 0.2 : 0.1); }"""


def test_a_shader_with_no_surface_says_what_to_try(start):
    assert "Try --bounds" in start(TOY, resolution=16).state.message.text
    session = start(TOY, resolution=16, bounds=(-8, 8))
    assert session.state.message is None
    session.state.opener.open(TOY)
    session.settle()
    assert "Try --bounds" in session.state.message.text


def test_the_way_up_follows_the_source_until_it_is_chosen(start):
    def up_of(source):
        state.opener.open(source)
        session.settle()
        return state.camera.up

    state = (session := start(TOY, resolution=8)).state
    assert state.camera.up == "y"
    assert "--up" not in export.command_line(state)
    state.camera = replace(state.camera, up="z")
    assert "--up z" in export.command_line(state)
    assert [up_of("sphere"), up_of(TOY), up_of("sphere")] == ["z", "y", "z"]
    state.camera = replace(state.camera, up="x")
    assert up_of(TOY) == "x"


def test_the_copied_command_carries_a_string_and_its_parameters(start, command):
    state = start(SCENE, resolution=33).state
    state.adjust(params={"centre": (-0.25, 0, 0.125), "tenths": 3, "twice": True})
    assert command(*shlex.split(export.command_line(state, "export"))[1:])[0] == 0
    expected = np.add((-0.25, 0, 0.125), [[-0.6], [0.6]])
    np.testing.assert_allclose(trimesh.load("scene.stl").bounds, expected, atol=1e-3)


def test_a_saved_parameter_of_another_kind_starts_afresh(start, watching):
    (path := Path("ball.glsl")).write_text(SCENE)
    state = (session := start(path, resolution=8)).state
    state.adjust(params={"centre": (1, 0, 0), "tenths": 3})
    assert watching.wait(30)
    path.write_text(SCENE.replace("vec3 centre", "float centre = 0.5"))
    session.until(lambda: state.source.parameters["centre"].kind == "float")
    assert state.settings.params == {"centre": 0.5, "tenths": 3, "twice": False}
