"""Run benchmarks by name, or all of them: python -m tests.benchmarks [NAME ...]"""

import argparse
import importlib.util
import os

from mcubes_gpu.gl import headless

NAMES = (
    "peers",
    "layouts",
    "missing",
    "host",
    "stages",
    "skipping",
    "inputs",
    "memory",
    "small",
    "frames",
    "textures",
    "opengl41",
    "export",
    "finishing",
    "fidelity",
    "shape",
    "distances",
    "tensors",
    "pictures",
    "slices",
    "viewer",
    "blocks",
    "large",
)

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}, hardware")
names = parser.parse_args().names or NAMES
if unknown := set(names) - {*NAMES, "hardware"}:
    parser.error(f"no such benchmark: {', '.join(unknown)}")

with headless() as device:
    print(f"{device.capabilities.renderer}, {device.capabilities.version}, {os.cpu_count()} cores")
for name in names:
    if name == "tensors" and not importlib.util.find_spec("torch"):
        print("\ntensors is left out, as torch is not installed.")
        continue
    benchmark = importlib.import_module(f"tests.benchmarks.{name}")
    print(f"\n## {benchmark.__doc__.splitlines()[0]}")
    benchmark.run()
