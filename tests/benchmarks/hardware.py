"""For a hardware GPU: the tests, then large grids, the other benchmarks, and a capture"""

import dataclasses
import importlib.util
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from mcubes_gpu import cli
from mcubes_gpu.gl.device import headless
from mcubes_gpu.rendering.target import Target
from tests.benchmarks import frames, peers, stages, textures
from tests.benchmarks.measure import in_turn, table
from tests.surfaces import open_surface


def run():
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-m", "pytest", "-q", *_needing_peers()], cwd=root, check=True)
    with headless() as device:
        side = 1024
        if device.capabilities.software:
            side = 256
            print("\nThis is a software renderer, so the grids are smaller.")
        table([_extraction(device, side)])
        table([_sphere(device, 512)])
        with Target(device, (1280, 720)) as target:
            table([{"Side": side // 2, **frames.race(device, target, "cayley", side // 2)}])
    stages.run()
    textures.run()
    peers.run(chart=False)
    with tempfile.TemporaryDirectory() as folder:
        assert cli.main(["capture", "--resolution", str(side // 2), "-o", folder]) == 0


def _needing_peers():
    """Flags that leave out the tests that compare with a peer, if it is not installed."""
    absent = [peer for peer in ("skimage", "vtkmodules") if not importlib.util.find_spec(peer)]
    return [
        f"--ignore={path}"
        for path in Path(__file__).parents[1].rglob("test_*.py")
        if any(f"\nfrom {peer}" in path.read_text(encoding="utf-8") for peer in absent)
    ]


def _extraction(device, side):
    """Counting and the indexed mesh, which stays on the device."""
    with open_surface(device, "cayley", resolution=side) as surface:
        mesh = surface.mesh()

        def extract(repeat):
            surface.settings = dataclasses.replace(surface.settings, level=(repeat + 2) / 1000)
            surface.build("indexed")

        floor = stages.floor(surface, 2 * mesh.vertices.nbytes + mesh.faces.nbytes)
        ms = in_turn(stages.finished(device, {"Extraction, ms": extract, "Floor, ms": floor}), 15)
    return {"Side": side, **ms, "Ratio": ms["Extraction, ms"] / ms["Floor, ms"]}


def _sphere(device, side):
    """To the indexed mesh on the device, in ms. isoext's authors give 5.4 dense and 1.9 sparse."""

    def extraction(surface, every_word=False, evaluating=False):
        def work(_):
            surface.settings = dataclasses.replace(surface.settings, level=next(levels) / 1e5)
            if evaluating:
                surface.samples.invalidate()
            surface.classifier.classify(surface.settings, every_word)
            surface.build("indexed")

        return work

    levels = itertools.count()
    with (
        open_surface(device, "sphere", resolution=side) as kept,
        open_surface(device, "sphere", resolution=side) as evaluated,
        open_surface(device, "sphere", resolution=side, lipschitz=1) as promised,
    ):
        contenders = {
            "Dense": extraction(kept, every_word=True),
            "Skipping blocks": extraction(kept),
            "Evaluated too": extraction(evaluated, evaluating=True),
            "With lipschitz=1": extraction(promised, evaluating=True),
        }
        return {"Sphere": f"{side}³", **in_turn(stages.finished(device, contenders), 15)}
