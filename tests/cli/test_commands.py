import subprocess
import sys
from pathlib import Path

import pytest

import mcubes_gpu as mc


def test_info_names_the_renderer_and_says_when_it_is_software(command, device):
    status, out, _ = command("info")
    assert status == 0
    assert device.ctx.info["GL_RENDERER"] in out
    assert ("software renderer" in out) == device.capabilities.software
    assert "715,827,882" in out


def test_info_describes_a_scene(command):
    assert "twist = 16 (0 to 32)" in command("info", "cayley")[1]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_with_no_display_the_bare_command_runs_a_capture_and_overwrites_nothing(command):
    Path("capture").mkdir()
    status, out, err = command()
    assert status == 0
    assert "no display" in err
    assert "speed-up" in out
    assert Path("capture-2/summary.json").is_file()
    status, _, err = command("gyroid")
    assert status == 1
    assert "no display" in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["capture", "-o", "out", "--res", "8"], "unrecognized"),
        (["capture", "-o", "out", "--frames", "0"], "at least 1"),
        (["capture", "-o", "out", "--size", "big"], "WIDTHxHEIGHT"),
        (["view", "--param", "twist"], "NAME=NUMBER"),
        (["gyriod"], "Did you mean gyroid"),
    ],
)
def test_a_slip_gets_one_line(command, words, message):
    status, _, err = command(*words)
    assert status != 0
    assert len(err.splitlines()) == 1
    assert message in err


@pytest.mark.parametrize("launcher", [["-m", "mcubes_gpu"], [Path(__file__).parents[2] / "run.py"]])
def test_each_launcher_is_the_command(launcher):
    out = subprocess.check_output([sys.executable, *launcher, "--version"], text=True)
    assert out == f"mcubes-gpu {mc.__version__}\n"
