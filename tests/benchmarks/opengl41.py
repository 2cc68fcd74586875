"""OpenGL 4.1 beside 4.3, in ms

A driver's version is fixed when it is loaded, so each has a process, and the two take turns.
"""

import contextlib
import dataclasses
import functools
import os
import statistics
import subprocess
import sys

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.capture.timing import TIME_STEP, time_frame
from mcubes_gpu.gl import shared_device
from mcubes_gpu.rendering.target import RenderTarget
from tests.benchmarks import data
from tests.benchmarks.measure import SAYS, in_turn, table
from tests.drivers import opengl41
from tests.surfaces import open_surface


def run():
    with _worker({}) as new, _worker(opengl41()) as old:
        rows = []
        while name := new("next"):
            assert old("next") == name
            assert old(0) == new(0), f"the two disagree on {name}"
            ms = in_turn({"4.3": new, "4.1": old})
            rows.append({"Work": name, **ms, "Ratio": ms["4.1"] / ms["4.3"]})
    table(rows)
    levels = [row["Ratio"] for row in rows if row["Work"].startswith("new level")]
    print(f"\nA new level: geometric mean {statistics.geometric_mean(levels):.3g}")


@contextlib.contextmanager
def _worker(environment):
    def ask(question):
        print(question, file=child.stdin, flush=True)
        return next(line for line in child.stdout if SAYS in line).partition(SAYS)[2].strip()

    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    words = [sys.executable, "-m", __name__]
    with subprocess.Popen(words, env=os.environ | environment, text=True, **pipes) as child:
        yield ask


def _jobs():
    """Names, and functions from a repeat's number to a number of triangles."""
    for name, array, level_at in data.cases([64, 256]):
        with mc.Isosurface(array) as surface:
            yield f"new level, {name}", functools.partial(_new_level, surface, level_at)
    device = shared_device()
    with open_surface(device, "cayley", resolution=256) as surface:
        target = device.call(lambda: RenderTarget(device, (1280, 720)))
        yield "frame, cayley 256³", lambda n: device.call(lambda: _frame(surface, target, n), True)
    array = data.sampled("cayley", 128)
    for sigma in (1, 4, 16):
        yield f"blur={sigma}, 128³", lambda _, s=sigma: len(mc.extract(array, 0, blur=s).faces)
    balls = mc.Particles(np.random.default_rng(0).normal(size=(100_000, 3)), 0.1)
    yield "100,000 particles, 128³", lambda _: len(mc.extract(balls).faces)


def _new_level(surface, level_at, repeat):
    surface.level = level_at(repeat)
    return len(surface.mesh().faces)


def _frame(surface, target, repeat):
    surface.settings = dataclasses.replace(surface.settings, time=repeat * TIME_STEP)
    return time_frame(surface, target, "histopyramid").triangles


if __name__ == "__main__":
    jobs = _jobs()
    for line in sys.stdin:
        if line.strip() == "next":
            answer, job = next(jobs, ("", None))
        else:
            answer = job(int(line))
        print(f"{SAYS}{answer}", flush=True)
