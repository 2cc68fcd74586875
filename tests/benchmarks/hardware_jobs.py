"""The jobs of the hardware benchmark: python -m tests.benchmarks.hardware_jobs JOB

Each yields the names and values of its figures as soon as it has them.
"""

import contextlib
import dataclasses
import functools
import importlib.util
import io
import itertools
import json
import statistics
import sys
import time

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.capture.timing import TIME_STEP, time_frame
from mcubes_gpu.checking.report import check_device
from mcubes_gpu.gl import headless
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.rendering.target import RenderTarget
from tests.benchmarks import data, rivals, stages
from tests.benchmarks.measure import SAYS, in_turn
from tests.surfaces import open_surface

_SECONDS = 3  # for the repeats of one comparison


def sphere(device, side):
    ctx, name = device.ctx, f"{side}³ sphere"
    texture = ctx.texture3d((side,) * 3, 1, data.sampled("sphere", side), dtype="f4")
    with mc.Isosurface(texture, 0, ctx, inside="below") as surface:

        def to_buffers(_):
            surface.update()
            surface.buffers()

        def new_level(repeat):
            surface.level = (repeat + 2) / 1e5
            surface.buffers()

        yield f"{name}, from a texture to buffers, ms", _time(device, to_buffers)
        yield f"{name}, a new level to buffers, ms", _time(device, new_level)
        yield "triangles", surface.buffers().face_count


def isoext(device, side):
    """From samples on the card to a mesh on the card, in turn with ours."""
    if not importlib.util.find_spec("isoext"):
        yield "isoext", "not installed"
        return
    import isoext
    import torch

    samples, grid = data.sampled("sphere", side), isoext.UniformGrid([side] * 3)
    grid.set_values(torch.from_numpy(samples).cuda())
    texture = device.ctx.texture3d((side,) * 3, 1, samples, dtype="f4")
    with mc.Isosurface(texture, 0, device.ctx, inside="below") as surface:
        contenders = {
            "ours": lambda _: (surface.update(), surface.buffers(), device.ctx.finish()),
            "isoext": lambda _: (isoext.marching_cubes(grid), torch.cuda.synchronize()),
        }
        ms = in_turn(contenders, 99, _SECONDS)
    yield f"{side}³ sphere, isoext, ms", ms["isoext"]
    yield "ours from a texture to buffers, over isoext", ms["ours"] / ms["isoext"]


def frames(device, side):
    """As `capture` times them."""
    medians = {}
    with (
        RenderTarget(device, (1280, 720)) as target,
        open_surface(device, "cayley", resolution=side) as surface,
    ):
        for mode in MODE_NAMES:
            timed, end = [], time.monotonic() + _SECONDS
            while len(timed) < 2 or (len(timed) < 100 and time.monotonic() < end):
                moment = len(timed) * TIME_STEP
                surface.settings = dataclasses.replace(surface.settings, time=moment)
                timed.append(time_frame(surface, target, mode))
            medians[mode] = statistics.median(frame.total_ms for frame in timed[1:])
            host = statistics.median(frame.host_ms for frame in timed[1:])
            yield f"{side}³ Cayley, {mode}, ms", medians[mode]
            yield f"{mode}, the host's share", host / medians[mode]
    yield "geometry-shader over histopyramid", medians["geometry-shader"] / medians["histopyramid"]


def large(device, side):
    """From samples on the device to a mesh there, beside a shader that only reads the samples."""
    levels, name = itertools.count(1), f"{2 * side}³ Cayley"
    with open_surface(device, "cayley", resolution=2 * side) as surface:

        def to_mesh(every_word, _):
            surface.settings = dataclasses.replace(surface.settings, level=next(levels) / 1e5)
            surface.classifier.classify(surface.settings, every_word, meshing=True)
            surface.build("indexed")

        dense = _time(device, functools.partial(to_mesh, True))
        reading = _time(device, stages.floor(surface, mesh_bytes=0))
        yield f"{name}, every sample to a mesh, ms", dense
        yield "reading it once, ms", reading
        yield "every sample to a mesh, over reading it", dense / reading
        yield "a new level to a mesh, ms", _time(device, functools.partial(to_mesh, False))


def arrays(device, side):
    """From NumPy to NumPy, beside Flying Edges where VTK is installed."""
    cases = [(f"sphere {n}³", data.sampled("sphere", n), lambda _: 0.0) for n in (side, 32)]
    for name, array, level_at in itertools.chain(cases, data.cases([])):
        contenders = {"ours": rivals.ours(array)}
        if rival := rivals.installed().get("Flying Edges"):
            contenders["Flying Edges"] = rival(array)
        level = level_at(0)
        ms = in_turn({n: lambda _, f=f, at=level: f(at) for n, f in contenders.items()}, 25, 1)
        yield f"{name}, ms", ms["ours"]
        if rival:
            yield f"{name}, over Flying Edges", ms["ours"] / ms["Flying Edges"]


def transfers(device, side):
    """In GB/s. The driver's own are plain calls on a buffer."""
    cube = data.sampled("sphere", side)
    own, other = (device.ctx.buffer(reserve=cube.nbytes) for _ in range(2))
    received = np.empty_like(cube)

    def speed(size, work):
        return size / 1e6 / _time(device, lambda _: work(), seconds=1)

    yield "the driver's upload, GB/s", speed(cube.nbytes, lambda: own.write(cube))
    yield (
        "the card's own copy, GB/s",
        speed(cube.nbytes, lambda: device.ctx.copy_buffer(other, own)),
    )
    yield "our readback, GB/s", speed(cube.nbytes, lambda: device.read(other, received))
    odd = cube[1:, 1:, 1:].copy()
    for name, array in {"C order": cube, "odd rows": odd, "Fortran order, odd rows": odd.T}.items():
        with open_surface(device, array, level=0) as surface:
            upload = functools.partial(surface.samples.upload, array)
            yield f"our upload, {name}, GB/s", speed(array.nbytes, upload)
    yield "the host's own copy, GB/s", speed(cube.nbytes, lambda: np.copyto(received, cube))


def check(device, side):
    """The figures mean nothing on a driver that gives wrong answers."""
    with contextlib.redirect_stdout(io.StringIO()):
        check_device(device)
    yield "mcubes-gpu info --check", "passed"


def _time(device, work, seconds=_SECONDS):
    """The median in ms, until the device has finished."""
    return in_turn(stages.finished(device, {"": work}), 99, seconds)[""]


if __name__ == "__main__":
    with headless() as opened:
        for figure in globals()[sys.argv[1]](opened, 256 if opened.capabilities.software else 512):
            print(SAYS + json.dumps(figure), flush=True)
