"""Peak memory beyond the array and each mesher's own mesh, in bytes a cell"""

import subprocess
import sys
from pathlib import Path

from tests.benchmarks import data, rivals
from tests.benchmarks.measure import table

# In a process of its own, warmed up on a corner of the array. Linux can reset the peak.
SCRIPT = """
import re, sys
from pathlib import Path
from tests.benchmarks import data, rivals

def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

mesher, array = sys.argv[1], data.sampled(sys.argv[2], int(sys.argv[3]))
make = rivals.installed().get(mesher, rivals.ours)
make(data.sampled(sys.argv[2], 16))(0.001)
Path("/proc/self/clear_refs").write_text("5")
before = kilobytes("VmRSS")
vertices, mesh_bytes = make(array)(0.001)
print((1024 * (kilobytes("VmHWM") - before) - mesh_bytes) / array.size, mesh_bytes / vertices)
"""


def run():
    if sys.platform != "linux":
        print("\nSkipped: this reads Linux's /proc.")
        return
    meshers = ["extract", *rivals.installed()]
    found = {
        f"{scene} {side}³": {name: _peak(name, scene, side) for name in meshers}
        for side in (256, 512)
        for scene in data.SCENES
    }
    rows = [{"Data": case, **{name: row[name][0] for name in row}} for case, row in found.items()]
    sizes = {name: size for name, (_, size) in found["gyroid 512³"].items()}
    table([*rows, {"Data": "*its mesh, in bytes a vertex*", **sizes}])


def _peak(*words):
    """Bytes a cell beyond the mesh, and the mesh's bytes a vertex."""
    command = [sys.executable, "-c", SCRIPT, *map(str, words)]
    return [*map(float, subprocess.check_output(command, cwd=Path(__file__).parents[2]).split())]
