"""A frame at 1280x720 with three slices, over the same frame with none"""

import functools
from dataclasses import replace

from mcubes_gpu.capture.timing import TIME_STEP
from mcubes_gpu.gl import headless
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import Overlays, Plane, Slicing, Style
from mcubes_gpu.rendering.target import RenderTarget
from tests.benchmarks.measure import in_turn, table
from tests.scans import VOLUMES
from tests.surfaces import open_scene

SIZE = (1280, 720)
CASES = [
    ("cayley", {}),
    ("cayley", {"resolution": 256}),
    ("sphere", {"resolution": 64}),
    ("flange", {"resolution": 256, "lipschitz": 1}),
    (VOLUMES / "stent.nrrd", {"level": 0.1}),
    (VOLUMES / "stent.nrrd", {"level": 0.1, "blur": 1}),
    (VOLUMES / "CT_pitch.nii.gz", {"level": 150}),
    (VOLUMES / "spm152.nii.gz", {"level": 40}),
    (VOLUMES / "benzene-homo.cube", {"level": 0.03}),
]
SLICINGS = {
    "None, ms": Slicing(),
    "Planes": Slicing(tuple(map(Plane, range(3)))),
    "Panes": Slicing(panes=True),
}


def run():
    cases = [case for case in CASES if isinstance(case[0], str) or case[0].exists()]
    with headless() as device:
        for name, supersampled in (("Moving", False), ("Antialiased", True)):
            # Each has a target of its own, which keeps what it has drawn, as a window's does.
            targets = {one: RenderTarget(device, SIZE, supersampled) for one in SLICINGS}
            table([_row(name, device, targets, *case) for case in cases])
            for target in targets.values():
                target.release()


def _row(heading, device, targets, source, options):
    """Each frame has a new level, a new camera and, if the source is animated, a new time."""
    with open_scene(device, source, **options) as scene:
        level, count = scene.parts[0].settings.level, iter(range(10**6))

        def frame(name, number):
            step = next(count)
            live = replace(scene.request.options.live, time=step * TIME_STEP)
            levels = LevelOptions(level + (level or 1) * 1e-4 * step)
            scene.arrange(scene.request.changed(live=live, levels=levels))
            scene.picture(styles[name], Camera(number - 60), Overlays(box=True)).draw(targets[name])
            device.ctx.finish()

        styles = {name: scene.with_window(Style(slicing=one)) for name, one in SLICINGS.items()}
        ms = in_turn({name: functools.partial(frame, name) for name in styles}, repeats=41)
    about = ", ".join([scene.world.name, *(f"{name} {value}" for name, value in options.items())])
    plain = ms.pop("None, ms")
    return {heading: about, "None, ms": plain, **{name: ms[name] / plain for name in ms}}
