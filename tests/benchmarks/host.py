"""What a GPU's driver is asked, and how long the host takes to ask it

Mesa poses as a GPU, and for frames as one that takes no time, so this needs no card.
"""

import json
import os
import subprocess
import sys

from mcubes_gpu.gl import headless
from tests.benchmarks.measure import in_turn, table
from tests.drivers import calls, hardware, instant

_FRAMES = 20  # that are timed together


def run():
    counts = _answer(instant, calls.__name__, "frames") | _answer(
        hardware, calls.__name__, "meshes"
    )
    table([{"At 512³": job, **kinds} for job, kinds in counts.items()])
    table(_answer(instant, __name__))


def _answer(driver, *words):
    words = [sys.executable, "-m", *words]
    return json.loads(subprocess.check_output(words, env=os.environ | driver()))


def _times(ctx, side):
    row = {"The host's time, ms": f"{side}³"}
    for name, frame in calls.frames(ctx, side):
        ms = in_turn({name: lambda _, frame=frame: [frame() for _ in range(_FRAMES)]}, 51)
        row[name] = ms[name] / _FRAMES
    return row


if __name__ == "__main__":
    with headless() as device:
        print(json.dumps([_times(device.ctx, side) for side in (64, 512)]))
