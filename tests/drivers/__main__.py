"""Run the GPU's tests on a stand-in driver: python -m tests.drivers NAME [words for pytest]"""

import collections
import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.drivers import DRIVERS, MULTI_THREADED, WORKER_DEFAULTS

ROOT = Path(__file__).parents[2]
# These use no GPU, or run only passes that other tests run.
LEFT_OUT = [
    "geometry",
    "flags",
    "formats",
    "tensors",
    "gl/test_shaders.py",
    "test_manual.py",
]
NONE_CHOSEN = 5  # pytest's status where -k leaves no test
WITHOUT_BARRIERS = """
import moderngl, mcubes_gpu
moderngl.Context.memory_barrier = lambda *_: None
mcubes_gpu.extract("sphere", resolution=16)
"""


def main(name, *words):
    threads = MULTI_THREADED if name == "hardware" else {}
    environment = WORKER_DEFAULTS | threads | os.environ | DRIVERS[name]()
    pytest = ["-m", "pytest", "-m", "not one_driver and not slow", *words]
    if name != "vulkan":
        return python([*pytest, *gpu_test_files()], environment).returncode

    with hazards(environment) as found:
        python(["-c", WITHOUT_BARRIERS], environment)
    if not found:
        return "Validation found no hazard even with the barriers removed, so it is not running."
    with hazards(environment) as found:
        status = run_by_folder(pytest, environment)
    print(*found[:10], f"{len(found)} synchronisation hazards", sep="\n")
    return status or int(bool(found))


def gpu_test_files():
    files = sorted(path.relative_to(ROOT / "tests") for path in ROOT.glob("tests/**/test_*.py"))
    return [Path("tests", file) for file in files if not any(map(file.is_relative_to, LEFT_OUT))]


def run_by_folder(pytest, environment):
    """Give each folder a process, as lavapipe leaks memory mappings until Linux refuses more."""
    folders, statuses = collections.defaultdict(list), set()
    for file in gpu_test_files():
        folders[file.parent].append(file)

    def run(files):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        return python([*pytest, "-n", "0", *files], environment, **output)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done in pool.map(run, sorted(folders.values(), key=len, reverse=True)):
            print(done.stdout, end="", flush=True)
            statuses.add(done.returncode)
    return int(statuses - {NONE_CHOSEN} != {0})


def python(words, environment, **settings):
    return subprocess.run([sys.executable, *words], env=environment, cwd=ROOT, **settings)


@contextlib.contextmanager
def hazards(environment):
    """Gather what the layer reports, in every process. Each would empty a file, so it is a pipe.

    The layer has other complaints, but of zink, not of us.
    """
    found = []

    def gather():
        with open(log, errors="replace") as lines:
            found.extend(line + next(lines, "") for line in lines if "SYNC-HAZARD" in line)

    with tempfile.TemporaryDirectory() as folder:
        os.mkfifo(log := Path(folder, "log"))
        environment["VK_KHRONOS_VALIDATION_LOG_FILENAME"] = str(log)
        (reader := threading.Thread(target=gather)).start()
        with open(log, "w"):  # so that it stays open between the processes
            yield found
        reader.join()


if __name__ == "__main__":
    if sys.argv[1:2] not in ([name] for name in DRIVERS):
        sys.exit(f"{__doc__}\nNAME is one of: {', '.join(DRIVERS)}")
    sys.exit(main(*sys.argv[1:]))
