"""Peak memory beyond the array and the mesh, in bytes a cell"""

import subprocess
import sys
from pathlib import Path

from tests.benchmarks import data, rivals
from tests.benchmarks.measure import table

# In a process of its own, warmed up on a corner of the array. Linux can reset the peak.
SCRIPT = """
import re, sys
from pathlib import Path
import mcubes_gpu as mc
from tests.benchmarks import data, rivals

def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

mesher, array = sys.argv[1], data.sampled(sys.argv[2], int(sys.argv[3]))
make = rivals.installed().get(mesher, lambda a: lambda level: len(mc.extract(a, level).vertices))
make(data.sampled(sys.argv[2], 16))(0.001)
Path("/proc/self/clear_refs").write_text("5")
before = kilobytes("VmRSS")
mesh_bytes = 48 * make(array)(0.001)  # a position, a normal and two faces for each vertex
print((1024 * (kilobytes("VmHWM") - before) - mesh_bytes) / array.size)
"""


def run():
    if sys.platform != "linux":
        print("\nSkipped: this reads Linux's /proc.")
        return
    meshers = ["extract", *rivals.installed()]
    table(
        [
            {"Data": f"{scene} {side}³", **{name: _peak(name, scene, side) for name in meshers}}
            for side in (256, 512)
            for scene in data.SCENES
        ]
    )


def _peak(*words):
    command = [sys.executable, "-c", SCRIPT, *map(str, words)]
    return float(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
