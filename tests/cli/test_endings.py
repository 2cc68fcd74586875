"""However a process is cut off, it ends with one line at most."""

import functools
import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it uses signals and limits")

# Cheap at its border, so that the slabs have grown by the time that it takes hours.
HEAVY = """#include "shapes.glsl"
float field(vec3 p) {
    float sum = 0.0;
    for (int i = 0; i < (p.x > -0.5 ? 16000 : 0); i++) sum += value_noise(p * float(i) + sum);
    return sum;
}"""
KILL = "os.kill(os.getpid(), 2)"
LAUNCH = "\nfrom mcubes_gpu.cli import main\nraise SystemExit(main())"


def ended(folder, prelude, *words, **settings):
    listening = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    done = subprocess.run(
        [sys.executable, "-c", prelude + LAUNCH, *words],
        **{"stdout": subprocess.DEVNULL, "preexec_fn": listening} | settings,
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        timeout=100,
    )
    return done.returncode, done.stderr


@pytest.mark.one_driver
@pytest.mark.parametrize("module", ["argparse", "numpy", "mcubes_gpu.gl", "PIL.Image"])
def test_ctrl_c_while_it_starts(tmp_path, module):
    hook = f"lambda event, said: (event, *said[:1]) == ('import', {module!r}) and {KILL}"
    found = ended(
        tmp_path, f"import os, sys; sys.addaudithook({hook})", "render", "sphere", "-o", "a.png"
    )
    assert found == (130, "mcubes-gpu: Interrupted.\n")


@pytest.mark.parametrize("words", [("export", "a.stl"), ("render", "a.png")])
def test_ctrl_c_in_a_slab_that_would_take_hours(tmp_path, words):
    (tmp_path / "a.glsl").write_text(HEAVY)
    timer = "import os, threading; threading.Timer(2.5, os.kill, [os.getpid(), 2]).start()"
    found = ended(tmp_path, timer, words[0], "a.glsl", "--resolution", "256", "-o", words[1])
    assert found == (130, "mcubes-gpu: Interrupted.\n")
    assert os.listdir(tmp_path) == ["a.glsl"]


def test_a_closed_pipe_is_no_error_to_tell_of(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    assert ended(tmp_path, "", "info", "sphere", stdout=writing) == (1, "")
    os.close(writing)


@pytest.mark.slow  # and under zink the limit would also kill lavapipe itself
@pytest.mark.parametrize("room", [10, 20_000])
def test_a_movie_that_does_not_fit_gets_one_line(tmp_path, monkeypatch, room):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would truncate .pyc files
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    no_bar = "import tqdm.std; tqdm.std.time = lambda: 0"  # however busy the machine is
    words = ["render", "gyroid", "--resolution", "16", "--frames", "70", "--size", "320x240"]
    found = ended(tmp_path, f"{limit}; {no_bar}", *words, "-o", "a.mp4")
    assert found == (1, "mcubes-gpu: Cannot write a.mp4: File too large.\n")
    assert not os.listdir(tmp_path)
