"""Animated frames at 256³ and 1280x720, in ms"""

import dataclasses

import psutil

from mcubes_gpu.capture.timing import TIME_STEP, time_frame
from mcubes_gpu.gl import headless
from mcubes_gpu.rendering.target import RenderTarget
from tests.benchmarks import data, rivals
from tests.benchmarks.measure import in_turn, table
from tests.surfaces import open_surface

SIDE = 256


def run():
    with headless() as device, RenderTarget(device, (1280, 720)) as target:
        table([race(device, target, scene, SIDE) for scene in ("cayley", "gyroid")])
        table([_memory(device, target)])


def _frame(surface, target, mode, number):
    surface.settings = dataclasses.replace(surface.settings, time=number * TIME_STEP)
    return time_frame(surface, target, mode)


def race(device, target, scene, side):
    with open_surface(device, scene, resolution=side) as surface:
        contenders = {
            mode: lambda number, mode=mode: _frame(surface, target, mode, number)
            for mode in ("histopyramid", "geometry-shader")
        }
        if rival := rivals.installed().get("Flying Edges"):
            mesh = rival(data.sampled(scene, side))
            contenders["Flying Edges"] = lambda number: mesh(number / 1000)
        ms = in_turn(contenders, repeats=11)
        triangles = _frame(surface, target, "histopyramid", 0).triangles
    return {
        "Scene": scene,
        "Triangles": triangles,
        **ms,
        "Speed-up": ms["geometry-shader"] / ms["histopyramid"],
        "Frame / Flying Edges": rival and ms["histopyramid"] / ms["Flying Edges"],
    }


def _memory(device, target):
    with open_surface(device, "cayley", resolution=SIDE) as surface:
        surface.build("histopyramid")
        per_cell = (surface.memory - 4 * SIDE**3) / (SIDE - 1) ** 3
    resident = {}
    with open_surface(device, "cayley", resolution=64) as surface:
        for number in range(1, 1001):
            _frame(surface, target, "histopyramid", number)
            if number in (100, 500, 1000):
                resident[f"MB after {number} frames at 64³"] = (
                    psutil.Process().memory_info().rss / 1e6
                )
    return {"Bytes a cell beside the volume": per_cell, **resident}
