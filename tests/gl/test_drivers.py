"""One tour of every pass, as a GPU with 4.3 takes it, as a software renderer does, and on 4.1."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mcubes_gpu.core import SHADERS
from tests.drivers import MULTI_THREADED, hardware, opengl41
from tests.gl.test_shaders import assert_valid

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tours(device, tmp_path_factory):
    if "Mesa" not in device.capabilities.version:
        pytest.skip("only Mesa can pose as other drivers")

    def tour(environment):
        words = [sys.executable, "-m", "tests.drivers.tour", tmp_path_factory.mktemp("tour") / "t"]
        environment = os.environ | MULTI_THREADED | environment
        subprocess.run(words, env=environment, cwd=Path(__file__).parents[2], check=True)
        return pickle.loads(words[-1].read_bytes())

    return {"own": tour({}), "hardware": tour(hardware()), "4.1": tour(opengl41())}


def test_only_the_stand_in_for_a_mac_lacks_compute_shaders(tours):
    assert (tours["4.1"]["passes"], tours["4.1"]["null"]) == ("transform feedback", True)
    assert (tours["hardware"]["passes"], tours["hardware"]["null"]) == ("compute shaders", False)


@pytest.mark.parametrize("name", ["own", "4.1"])
def test_meshes_figures_and_pictures_are_the_same_bit_for_bit(tours, name):
    pairs = zip(tours[name]["results"], tours["hardware"]["results"], strict=True)
    for number, (found, expected) in enumerate(pairs):
        assert np.size(expected)
        np.testing.assert_array_equal(found, expected, f"result {number}")


def test_the_tours_run_every_pass(tours):
    seen = {file for tour in tours.values() for _, file, _ in tour["shaders"]}
    assert {p.relative_to(SHADERS).as_posix() for p in SHADERS.rglob("*.pass.glsl")} <= seen


def test_no_program_runs_with_a_texture_or_buffer_unbound(tours):
    assert [tour["unbound"] for tour in tours.values()] == [[], [], []]


def test_every_shader_that_ran_is_valid_glsl(tours, program):
    shaders = {(stage, text) for tour in tours.values() for stage, _, text in tour["shaders"]}
    for stage in {stage for stage, _ in shaders}:
        texts = [text for its_stage, text in shaders if its_stage == stage]
        assert_valid(program("glslangValidator"), stage, *texts)
