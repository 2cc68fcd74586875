"""Pictures at 1280x720: two translucent levels against one opaque, in ms"""

import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcubes_gpu.capture.timing import TIME_STEP
from mcubes_gpu.gl import headless
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import Overlays, Style
from mcubes_gpu.rendering.target import RenderTarget
from tests.benchmarks.measure import in_turn, table, timed_process
from tests.pictures import save_beating
from tests.scans import VOLUMES
from tests.surfaces import open_scene

SIZE = (1280, 720)
# The opaque frame is of the first level, which is the outer.
CASES = [
    ("cayley", 128, (0, -0.1)),
    ("cayley", 256, (0, -0.1)),
    ("sphere", 32, (0, -0.2)),
    ("gyroid", 128, (0, -0.1)),
    (VOLUMES / "CT_pitch.nii.gz", None, (20, 150)),
    (VOLUMES / "spm152.nii.gz", None, (40, 50)),
]


def run():
    cases = [case for case in CASES if isinstance(case[0], str) or case[0].exists()]
    with (
        headless() as device,
        RenderTarget(device, SIZE) as moving,
        RenderTarget(device, SIZE, supersampled=True) as still,
    ):
        table([_translucency(device, {"moving": moving, "still": still}, *case) for case in cases])
        table([_default_scene(device, moving)])
    table([_movie(timepoints) for timepoints in (10, 160)])


def _movie(timepoints):
    with tempfile.TemporaryDirectory() as folder:
        scan, movie = Path(folder, "4d.nii.gz"), Path(folder, "a.gif")
        save_beating(scan, 35 + 10 * np.sin(np.arange(timepoints)), side=100)
        words = [
            "render",
            scan,
            "--level",
            0,
            "--animate",
            "time",
            "--size",
            "640x480",
            "-o",
            movie,
        ]
        seconds, peak = timed_process("-m", "mcubes_gpu", *words)
    return {"Timepoints of 100³": timepoints, "Seconds": seconds, "Peak MB": peak}


@contextlib.contextmanager
def _frames(device, source, resolution, surfaces):
    """Gives what draws frame `number`: a scene at a new time, or a scan from a new side.

    With it comes the number of triangles.
    """
    with open_scene(device, source, resolution=resolution, surfaces=surfaces) as scene:

        def frame(target, number, plain=False):
            live = replace(scene.request.options.live, time=number * TIME_STEP)
            scene.arrange(scene.request.changed(live=live))
            picture = scene.picture(Style(), Camera(number - 60), Overlays())
            if plain:
                target.begin()
                matrices = picture.camera.matrices(picture.grid.corners(), target.aspect)
                scene.surfaces[0].draw(*matrices, Style.mode)
            else:
                picture.draw(target)
            device.ctx.finish()

        yield frame, sum(surface.triangle_count() for surface in scene.surfaces)


def _translucency(device, targets, source, resolution, levels):
    row = {"Source": f"{source} {resolution}³" if resolution else source.name}
    with (
        _frames(device, source, resolution, levels[:1]) as (opaque, fewer),
        _frames(device, source, resolution, [(level, None, 0.4) for level in levels]) as (
            layered,
            more,
        ),
    ):
        row["Ratio, triangles"] = more / fewer
        for name, target in targets.items():
            ms = in_turn(
                {
                    "one": lambda number, target=target: opaque(target, number),
                    "two": lambda number, target=target: layered(target, number),
                },
                repeats=15,
            )
            row |= {f"Opaque, {name}": ms["one"], f"Ratio, {name}": ms["two"] / ms["one"]}
    return row


def _default_scene(device, target):
    with _frames(device, "cayley", None, [0]) as (frame, _):
        ms = in_turn(
            {
                "The default scene": lambda number: frame(target, 2 * number),
                "in capture's plain shading": lambda number: frame(target, 2 * number + 1, True),
            },
            repeats=200,
        )
    return {**ms, "Ratio": ms["The default scene"] / ms["in capture's plain shading"]}
