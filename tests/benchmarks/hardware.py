"""For a hardware GPU: the figures that matter most, within five minutes

Each job has a process of its own, so one that fails, crashes or hangs costs only its own figures.
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

from mcubes_gpu import __version__
from mcubes_gpu.gl import headless
from tests.benchmarks.measure import SAYS, table

# The jobs of hardware_jobs.py in order of importance, with the seconds that are kept for each.
JOBS = {
    "sphere": 35,
    "isoext": 35,
    "frames": 55,
    "large": 55,
    "arrays": 45,
    "transfers": 25,
    "check": 30,
}


def run(jobs=JOBS, module="tests.benchmarks.hardware_jobs"):
    with headless() as device:
        found = device.capabilities
        report = {"card": found.renderer, "driver": found.version, "software": found.software}
        report |= {"passes": device.passes_run_as, "sizes": vars(device.sizes)}
    report |= {"version": __version__, "figures": {}, "failures": {}}
    path = Path(f"hardware-{'-'.join(re.findall('[A-Za-z0-9]+', found.renderer))}.json")
    if found.software:
        print("\nThis is a software renderer, so the grids are smaller.")
    deadline = time.monotonic()
    for job, seconds in jobs.items():
        deadline += seconds  # a job may also use the time that those before it did not
        figures, failure = _run_job(module, job, deadline - time.monotonic())
        report["figures"][job] = figures
        if figures:
            table([{job.capitalize(): name, "": value} for name, value in figures.items()])
        if failure:
            report["failures"][job] = failure
            print(f"\n{job} failed: {failure}", flush=True)
        path.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
    print(f"\nThe figures are in {path}")
    if report["failures"]:
        sys.exit(f"These jobs failed: {', '.join(report['failures'])}.")


def _run_job(module, job, seconds):
    """The figures that it gave, and what went wrong, if anything did."""
    words, root = [sys.executable, "-m", module, job], Path(__file__).parents[2]
    try:
        done = subprocess.run(words, cwd=root, capture_output=True, timeout=seconds)
        last = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
        output, failure = done.stdout, None
        if done.returncode:
            failure = " ".join([f"Its status was {done.returncode}.", *last])
    except subprocess.TimeoutExpired as stopped:
        output, failure = stopped.stdout or b"", f"It was stopped after {seconds:.0f} seconds."
    lines = output.decode(errors="replace").splitlines()
    return dict(json.loads(line.partition(SAYS)[2]) for line in lines if SAYS in line), failure
